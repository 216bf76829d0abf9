"""One reading of a dictionary: unpack, tell the format, stream the entities, check their ids, and report."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from worldlink.index.document import LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats.archives import sources_in
from worldlink.index.formats.columns import Columns
from worldlink.index.formats.detection import format_of, reader_for
from worldlink.index.formats.reader import Reader
from worldlink.index.formats.report import SHOWN, ReadReport
from worldlink.index.formats.unique_ids import Placed, distinct


def read_dictionary(
    path: Path, *, filename: str | None = None, columns: Columns | None = None, remembered: Columns | None = None
) -> "Reading":
    """Prepares to read a file or a folder. `filename` is its name for the user, where `path` is a temporary one.

    `remembered` is the `report.columns` of an earlier reading. It stands in for `columns` if this file has them too.
    """
    return Reading(path, filename or path.name, columns, remembered)


class Reading:
    """Exhaust `entities()`, then `documents()`; `report` is then complete. Both raise InputError for a bad file."""

    def __init__(self, path: Path, name: str, columns: Columns | None, remembered: Columns | None) -> None:
        self.report = ReadReport()
        self._path = path
        self._name = name
        self._columns = columns
        self._remembered = remembered

    def entities(self) -> Iterator[Entity]:
        for entity in self._as_remembered():
            if self.report.entity_count < SHOWN:
                self.report.first_entities.append(entity)
            self.report.entity_count += 1
            yield entity

    def documents(self) -> Iterator[LabelledDocument]:
        with self._resources:
            for document in chain.from_iterable(reader.documents() for reader in self._readers):
                self.report.document_count += 1
                self.report.label_count += len(document.labels)
                yield document

    def _as_remembered(self) -> Iterator[Entity]:
        entities = self._read(self._columns or self._remembered or Columns())
        try:
            return chain([next(entities)], entities)
        except InputError as error:
            if error.code != "unknown_column" or self._columns or not self._remembered:
                raise
        self.report.note("The file lacks a column that was read last time, so its columns were chosen afresh.")
        return self._read(Columns())

    def _read(self, columns: Columns) -> Iterator[Entity]:
        self._resources = ExitStack()
        self._readers: list[Reader] = []
        for source in sources_in(self._path, self._name, self._resources):
            self.report.format = format_of(source)
            self._readers.append(reader_for(self.report.format)(source, columns, self.report))
        placed: Iterator[Placed] = chain.from_iterable(reader.entities() for reader in self._readers)
        return distinct(placed, self.report)
