"""The records of a JSON document, streamed, in the shapes that dictionaries take."""

import re
from collections.abc import Iterator
from typing import IO, Any

import ijson
import orjson

from worldlink.index.errors import InputError
from worldlink.index.formats.column_names import Tier, meaning_of
from worldlink.index.formats.json_values import too_deep
from worldlink.index.formats.limits import MAX_JSON_DEPTH, MAX_RECORD_CHARACTERS, MB, past_limit
from worldlink.index.formats.source import Source


def json_records(source: Source) -> Iterator[Any]:
    """The items of a list, or of an object's "entities"; else see `_records_in`. Documents may follow one another."""
    if not source.opening:
        return
    with source.text() as text:
        parser = _Parser(text)
        try:
            for event, value in parser.events:
                if event == "start_array":
                    yield from parser.items(depth=1)
                elif event == "start_map":
                    yield from parser.records_of_object()
                else:
                    raise InputError(
                        "invalid_file", f"The file holds the value {value!r:.40}. Send a list of entities."
                    )
        except (ijson.JSONError, orjson.JSONDecodeError, UnicodeError, ArithmeticError, SystemError) as error:
            if isinstance(error, UnicodeError) and parser.is_reading:
                raise
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            cause = re.sub(r"^\w+ error: ", "", cause.partition("\n")[0]).rstrip(".")
            raise InputError("invalid_file", f"Line {parser.line} is not JSON: {cause}. Mend it there.") from None


class _Parser:
    """Builds values from ijson's events, since its own builder would nest without limit."""

    def __init__(self, text: IO[str]) -> None:
        self.line = 1
        self.is_reading = False
        self._text = text
        self._at_line_start = False
        self._since_event = 0
        self.events = ijson.basic_parse(self, multiple_values=True, allow_comments=True)

    def read(self, size: int) -> bytes:
        """A line at a time, because ijson does not say where an error is."""
        self.is_reading = True
        piece = self._text.readline(size and MB)
        self.is_reading = False
        self.line += self._at_line_start and bool(piece)
        self._at_line_start = piece.endswith("\n") if piece else self._at_line_start
        self._since_event += len(piece)
        if self._since_event > MAX_RECORD_CHARACTERS:
            raise past_limit(
                f"The value at line {self.line} is over {MAX_RECORD_CHARACTERS // MB} MB. Send JSON Lines."
            )
        return piece.encode()

    def items(self, depth: int) -> Iterator[Any]:
        for event, value in self.events:
            if event == "end_array":
                return
            self._since_event = 0
            yield self._value((event, value), depth)

    def records_of_object(self) -> Iterator[Any]:
        members, streamed = {}, False
        for event, key in self.events:
            if event == "end_map":
                break
            event, value = next(self.events)
            self._since_event = 0
            if key == "entities" and event == "start_array":
                streamed = True
                yield from self.items(depth=2)
            else:
                members[key] = self._value((event, value), 1)
        if not streamed:
            yield from _records_in(members)

    def _value(self, opening: tuple[str, Any], depth: int) -> Any:
        event, value = opening
        if event == "number":
            return value if isinstance(value, int) else orjson.loads(str(value))
        if event not in ("start_map", "start_array"):
            return value
        if depth >= MAX_JSON_DEPTH:
            raise too_deep(self.line)
        if event == "start_array":
            items = iter(self.events.__next__, ("end_array", None))
            return [self._value(item, depth + 1) for item in items]
        keys = iter(self.events.__next__, ("end_map", None))
        return {key: self._value(next(self.events), depth + 1) for _, key in keys}


def _records_in(members: dict[str, Any]) -> list[Any]:
    """An object is a wrapper around a list of entities, or one entity, or a map from names or ids to entities."""
    tables = [value for key, value in members.items() if _is_table(value) and _role(key) != "aliases"]
    if tables:
        return [record for table in tables if _has_title(table[0]) for record in table] or max(tables, key=len)
    named = sum(_role(key) is not None for key in members)
    if named and (len(members) <= 2 or named > 1 or "title" in members) and len(members) < 10 * named:
        return [members]
    if len(members) == 1 and isinstance(inner := next(iter(members.values())), dict) and not _has_description(inner):
        return _records_in(inner) if not _has_title(inner) or any(map(_is_table, inner.values())) else _entries(members)
    return _entries(members)


def _entries(members: dict[str, Any]) -> list[Any]:
    def record(key: str, value: Any) -> dict[str, Any]:
        if isinstance(value, dict):
            return {"id" if _has_title(value) else "title": key, **value}
        if isinstance(value, str) and re.fullmatch(r"[A-Za-z_:.-]*\d[\d.]*", key):
            return {"id": key, "title": value}
        return {"title": key, "aliases" if isinstance(value, list) else "description": value}

    return [record(key, value) for key, value in members.items()]


def _role(key: str) -> str | None:
    meaning = meaning_of(key)
    return meaning.role if meaning and meaning.tier != Tier.POSSIBLE else None


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _has_title(record: dict[str, Any]) -> bool:
    return any(_role(key) == "title" and isinstance(value, str) for key, value in record.items())


def _has_description(record: dict[str, Any]) -> bool:
    return not any(map(_is_table, record.values())) and any(_role(key) == "description" for key in record)
