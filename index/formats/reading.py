"""One reading of a dictionary: unpack, tell the format, stream the entities, check their ids, and report."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from worldlink.index.document import LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats.archives import sources_in
from worldlink.index.formats.column_names import Tier, meaning_of
from worldlink.index.formats.columns import LIST_ROLES, Columns
from worldlink.index.formats.detection import ZESHEL_MENTIONS, format_of, reader_for
from worldlink.index.formats.reader import Reader, naming_the_file
from worldlink.index.formats.report import SHOWN, ReadReport
from worldlink.index.formats.source import Source
from worldlink.index.formats.unique_ids import Placed, distinct

# What comes along in an archive, and would pass for a list of names.
_PAPERWORK = re.compile(r"(?i)(^|/)(readme|licen[cs]e|copying|notice|changelog|citation)(\.\w+)?$|\.(md|rst|ya?ml|py)$")


def read_dictionary(
    path: Path, *, filename: str | None = None, columns: Columns | None = None, remembered: Columns | None = None
) -> Reading:
    """Prepares to read a file or a folder. `filename` is its name for the user, where `path` is a temporary one.

    `remembered` is the `to_remember` of an earlier reading. It stands in for `columns` if this file has them too.
    """
    return Reading(path, filename or path.name, columns, remembered)


class Reading:
    """Exhaust `entities()`, then `documents()`; `report` is then complete. Both raise InputError for a bad file."""

    def __init__(self, path: Path, name: str, columns: Columns | None, remembered: Columns | None) -> None:
        self.report = ReadReport()
        self._path = path
        self._name = name
        self._columns = columns
        self._remembered = None if columns else remembered
        self._readers: list[Reader] = []
        self._resources = ExitStack()

    @property
    def to_remember(self) -> Columns | None:
        """The columns chosen. A role that this file merely had no column for is left open, as the next may bring one.

        Not the id: labels and stored links name the ids that the entities have now.
        """
        chosen, asked = self.report.columns, self._columns or self._remembered or Columns()
        if chosen is None:
            return None
        unfilled = [role for role in (*LIST_ROLES, "url") if not chosen.given(role) and asked.given(role) != []]
        return chosen.model_copy(update=dict.fromkeys(unfilled))

    def entities(self) -> Iterator[Entity]:
        with ExitStack() as on_failure:
            on_failure.push(self._resources)
            for entity in self._as_remembered():
                if self.report.entity_count < SHOWN:
                    self.report.first_entities.append(_abridged(entity))
                self.report.entity_count += 1
                yield entity
            on_failure.pop_all()
        self._note_unused_id()

    def documents(self) -> Iterator[LabelledDocument]:
        with self._resources:
            for document in chain.from_iterable(reader.documents() for reader in self._readers):
                self.report.document_count += 1
                self.report.label_count += len(document.labels)
                yield document

    def _as_remembered(self) -> Iterator[Entity]:
        entities = distinct(self._placed(self._columns or self._remembered or Columns()), self.report)
        try:
            return chain([next(entities)], entities)
        except InputError as error:
            if error.code != "unknown_column" or not self._remembered:
                raise
        self.report = ReadReport(notes=["The file lacks a column read last time, so its columns were chosen afresh."])
        return distinct(self._placed(Columns()), self.report)

    def _note_unused_id(self) -> None:
        if not (self._remembered and self.report.columns and self.report.columns.id == ""):
            return
        for name in self.report.available_columns:
            if (meaning := meaning_of(name)) and meaning[:2] == ("id", Tier.SURE):
                self.report.note(f"The titles are the ids, as last time. To use {name!r}, give `id` in `columns`.")

    def _placed(self, columns: Columns) -> Iterator[Placed]:
        formats = self._formats(sources_in(self._path, self._name, self._resources))
        self._readers = self._readers_for(formats, columns)
        if len(self._readers) == 1:
            yield from self._readers[0].entities()
            return
        for reader in self._readers:
            with naming_the_file(reader.source):
                for placed in reader.entities():
                    yield placed._replace(place=f"{placed.place} of {reader.source.name}")
        # What was chosen for one of several files may not suit the others.
        self.report.columns = None if columns == Columns() else columns

    def _formats(self, sources: list[Source]) -> dict[Source, str]:
        formats = {}
        for source in sources:
            try:
                if len(sources) > 1 and _PAPERWORK.search(source.name):
                    self.report.skip("is a file that holds no dictionary", source.name)
                else:
                    formats[source] = format_of(source)
            except InputError as error:
                if len(sources) == 1 or error.code != "unsupported_format":
                    raise
                self.report.skip("is a file in a format that is not read", source.name)
        return formats

    def _readers_for(self, formats: dict[Source, str], columns: Columns) -> list[Reader]:
        if mentions := [source for source, name in formats.items() if name == ZESHEL_MENTIONS]:
            from worldlink.index.formats.zeshel import ZeshelReader

            documents = [source for source, name in formats.items() if name in ("json", "jsonl")]
            if not documents:
                detail = f"{mentions[0].name} holds ZESHEL's mentions. Send a zip of both documents/ and mentions/."
                raise InputError("invalid_file", detail)
            self.report.format = "zeshel"
            return [ZeshelReader(mentions[0], columns, self.report, self._resources, documents, mentions)]
        self.report.format = ", ".join(dict.fromkeys(formats.values()))
        return [reader_for(name)(source, columns, self.report, self._resources) for source, name in formats.items()]


def _abridged(entity: Entity) -> Entity:
    """A wiki's article would swamp the report."""
    description = entity.description if len(entity.description) <= 500 else f"{entity.description[:499]}…"
    return entity.model_copy(update={"description": description})
