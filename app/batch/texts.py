"""Text and JSON Lines."""

import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from worldlink.app import limits
from worldlink.app.batch.formats import InputFormat
from worldlink.app.batch.records import Record, whole_name, with_mentions
from worldlink.app.schemas.spans import OffsetUnit
from worldlink.index.errors import InputError
from worldlink.index.formats.archives import ZIP
from worldlink.index.formats.json_values import parse_line
from worldlink.index.formats.source import Source

_MARK = re.compile(r"\[\[([^\[\]\n]+)\]\]")
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_WHOLE_JSON = re.compile(r'\[\s*\{\s*"|\{[^\S\n]*\n\s*"')
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NOT_PLAIN_TEXT = re.compile(r"(?is)%PDF-|\{\\rtf|<\?xml|<!doctype|<html|.{0,2000}?[\x01-\x08]")
_TABLES = (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Texts:
    format: InputFormat
    encoding: str | None
    unit: OffsetUnit
    say: Callable[[str], None]

    def of_file(self, source: Source) -> Iterator[Record]:
        chosen = _format_of(source) if self.format == "auto" else self.format
        encoding = self.encoding or (source.unicode_encoding if chosen == "jsonl" else source.detect_encoding())
        if not (self.encoding or encoding.startswith("utf")):
            self.say(f"Took {source.name} for {encoding}. If letters look wrong, give --encoding.")
        if chosen == "text":
            # Line ends stay as they are, so that offsets count in the file.
            with source.open() as stream, io.TextIOWrapper(stream, encoding, "surrogateescape", newline="") as file:
                text = file.read(limits.TEXT_CHARACTERS + 1)
            if len(text) <= limits.TEXT_CHARACTERS:
                yield Record(source.name, text, partial(self._document, text, 1, "text"))
                return
            self.say(f"{source.name} has over {limits.TEXT_CHARACTERS:,} characters, so each line is a document.")
        with source.open() as stream:
            yield from self._lines(source.name, stream, encoding, chosen)

    def of_pipe(self, name: str, stream: IO[bytes]) -> Iterator[Record]:
        """Line by line, since its end may be far off."""
        # A second buffer around a pipe would wait until it is full.
        buffered: Any = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
        yield from self._lines(name, buffered, self.encoding or json.detect_encoding(buffered.peek(4)), self.format)

    def _lines(self, name: str, stream: IO[bytes], encoding: str, chosen: InputFormat) -> Iterator[Record]:
        # A stray byte then spoils its own line, which is set aside, and not the file.
        lines = io.TextIOWrapper(stream, encoding, "surrogateescape")
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            line = line.removesuffix("\n")
            own = _format_of_line(line) if chosen == "auto" else chosen
            chosen = "jsonl" if own == "jsonl" else chosen
            parse = partial(self._document, line, number, own)
            yield Record(f"{name}:{number}", line, parse, shows_text=own == "marked", is_name=own == "names")
        lines.detach()

    def _document(self, raw: str, number: int, chosen: InputFormat) -> Any:
        if _STRAY_BYTE.search(raw):
            raise InputError("invalid_file", "It has bytes that are not text. Name its encoding with --encoding.")
        if chosen == "jsonl":
            if not isinstance(fields := parse_line(raw, number), dict):
                raise InputError("invalid_file", 'The line is no JSON object. Write it as {"text": "…"}.')
            return fields
        if chosen == "names":
            return whole_name(raw.strip(), self.unit)
        if chosen == "marked":
            # Each earlier mark took four characters that the text no longer has.
            places = [(mark.start() - 4 * n, mark.end() - 4 * (n + 1)) for n, mark in enumerate(_MARK.finditer(raw))]
            return with_mentions(_MARK.sub(r"\1", raw), places, self.unit)
        return {"text": raw}


def _format_of(source: Source) -> InputFormat:
    if source.suffix in _TABLES or source.head.startswith(ZIP):
        remedy = "Give --name-column if a cell is one mention, or --text-column if it is text to scan."
        raise InputError("column_required", f"It is a table. {remedy}")
    if _NOT_PLAIN_TEXT.match(source.opening):
        raise InputError("unsupported_format", "It is not plain text. Save its text as .txt.")
    if _WHOLE_JSON.match(source.opening):
        raise InputError("unsupported_format", "It is JSON, not JSON Lines. Put one whole object on each line.")
    if source.suffix in (".jsonl", ".ndjson", ".json") or _JSON_OBJECT.match(source.opening):
        return "jsonl"
    return "marked" if _MARK.search(source.opening) else "text"


def _format_of_line(line: str) -> InputFormat:
    return "jsonl" if _JSON_OBJECT.match(line) else "marked" if _MARK.search(line) else "lines"
