"""A whole world as one file of JSON Lines, which every later release can read.

    {"worldlink_export": 1}
    {"entity": {"id": "Q17", "title": "Mercury (element)"}}
    {"document": {"id": "d1", "text": "…", "mentions": [{"start": 21, "end": 28, "entity_id": "Q17"}]}}
    {"end": {"entities": 1, "documents": 1}}

The last line is what tells a whole export from a download that stopped between two lines.
"""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import orjson
from pydantic import BaseModel, ValidationError

from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats.json_values import invalid_record, json_lines
from worldlink.index.formats.reader import Reader
from worldlink.index.formats.unique_ids import Placed

VERSION = 1
CHUNK_BYTES = 64 * 1024


def write_export(entities: Iterable[Entity], documents: Iterable[LabelledDocument]) -> Iterator[bytes]:
    """Streams the export in chunks of whole lines. `documents` is not touched until `entities` is exhausted."""
    chunk = io.BytesIO()
    for line in _lines(entities, documents):
        chunk.write(line + b"\n")
        if chunk.tell() >= CHUNK_BYTES:
            yield chunk.getvalue()
            chunk = io.BytesIO()
    yield chunk.getvalue()


def _lines(entities: Iterable[Entity], documents: Iterable[LabelledDocument]) -> Iterator[bytes]:
    counts = {"entities": 0, "documents": 0}
    yield orjson.dumps({"worldlink_export": VERSION})
    for entity in entities:
        counts["entities"] += 1
        yield b'{"entity":%s}' % entity.model_dump_json(exclude_defaults=True).encode()
    for document in documents:
        counts["documents"] += 1
        record = _Document(id=document.id, text=document.text, mentions=list(document.labels))
        yield b'{"document":%s}' % record.model_dump_json(exclude_defaults=True).encode()
    yield orjson.dumps({"end": counts})


class _Document(BaseModel):
    id: str
    text: str
    mentions: list[Label] = []


class ExportReader(Reader):
    def entities(self) -> Iterator[Placed]:
        for place, record in self._records():
            if "document" in record:
                _document(record["document"], place)  # So that a bad one is found before any has been stored.
            if "entity" in record:
                try:
                    yield Placed(Entity.model_validate(record["entity"]), place)
                except ValidationError as error:
                    raise invalid_record(place, error) from None

    def documents(self) -> Iterator[LabelledDocument]:
        return (_document(record["document"], place) for place, record in self._records() if "document" in record)

    def _records(self) -> Iterator[tuple[str, Any]]:
        lines = json_lines(self.source)
        _, header = next(lines)
        if (version := header["worldlink_export"]) != VERSION:
            raise InputError(
                "unsupported_format",
                f"The export has version {version!r}, and this release reads version {VERSION}. Upgrade worldlink.",
            )
        ended = False
        for place, record in lines:
            if ended or not isinstance(record, dict) or not record.keys() & {"entity", "document", "end"}:
                raise _damaged(f"The export's {place} is not one of its entities or documents.")
            ended = "end" in record
            yield place, record
        if not ended:
            raise _damaged("The export lacks its last line, so it was cut short.")


def _document(fields: Any, place: str) -> LabelledDocument:
    try:
        document = _Document.model_validate(fields)
    except ValidationError as error:
        raise invalid_record(place, error) from None
    if not all(0 <= label.start < label.end <= len(document.text) for label in document.mentions):
        raise _damaged(f"A mention on {place} lies outside its text.")
    return LabelledDocument(document.id, document.text, document.mentions)


def _damaged(cause: str) -> InputError:
    return InputError("invalid_file", f"{cause} Export the world again.")
