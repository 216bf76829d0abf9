"""A job's upload, read as entities and documents."""

from collections.abc import Iterator
from itertools import batched
from typing import Any

from worldlink.app.jobs.attempt import Attempt
from worldlink.app.store import blobs, entities
from worldlink.app.worlds.lifecycle import Upload
from worldlink.index.document import LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.formats import Columns, Reading, ReadReport, read_dictionary

_DOCUMENTS_AT_ONCE = 500


class Source:
    """Exhaust `entities()`, then `documents()`. `remembered` is how the world's last file was read."""

    def __init__(self, attempt: Attempt, remembered: dict[str, Any] | None = None) -> None:
        self.upload = Upload.model_validate(attempt.job.parameters)
        self._attempt = attempt
        self._reading = None if self.upload.filename is None else self._open_file(remembered)

    @property
    def report(self) -> ReadReport | None:
        return self._reading.report if self._reading else None

    @property
    def columns(self) -> dict[str, Any] | None:
        """How the world's next file is to be read."""
        columns = self._reading.to_remember if self._reading else None
        return columns.model_dump(mode="json") if columns else None

    def entities(self) -> Iterator[Entity]:
        if self._reading:
            read = self._reading.entities()
        else:
            read = entities.read_generation(self._attempt.storage.database, self._attempt.job.upload)
        return self._attempt.counting("reading", read, self.upload.entity_count)

    def documents(self) -> Iterator[list[LabelledDocument]]:
        """In batches, each for one transaction."""
        read = self._attempt.counting("labels", self._reading.documents() if self._reading else ())
        return map(list, batched(read, _DOCUMENTS_AT_ONCE, strict=False))

    def _open_file(self, remembered: dict[str, Any] | None) -> Reading:
        attempt = self._attempt
        path = attempt.scratch / "upload"
        with path.open("wb") as file:
            file.writelines(attempt.counting("fetching", blobs.read(attempt.storage.database, attempt.job.upload)))
        last_time = Columns.model_validate(remembered) if remembered else None
        return read_dictionary(path, filename=self.upload.filename, columns=self.upload.columns, remembered=last_time)
