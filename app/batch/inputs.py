"""The lines of the files to link, each as a document of the API."""

import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from pydantic import ValidationError

from worldlink.app.batch.input_format import MARK, InputFormat, format_of
from worldlink.app.schemas.link import BatchDocument
from worldlink.app.schemas.validation import explain
from worldlink.index.errors import InputError
from worldlink.index.formats.archives import sources_in
from worldlink.index.formats.json_values import parse_line
from worldlink.index.formats.source import Source

LINES_THAT_TELL_THE_FORMAT = 200
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    text: str
    format: InputFormat

    @property
    def place(self) -> str:
        return f"{self.file}:{self.number}"

    def document(self) -> BatchDocument:
        if _STRAY_BYTE.search(self.text):
            raise InputError("invalid_file", "The line is not UTF-8. Name the file's encoding with --encoding.")
        try:
            return BatchDocument.model_validate(self._fields())
        except ValidationError as error:
            raise explain(error.errors(include_input=False)) from None

    def _fields(self) -> Any:
        if self.format == "jsonl":
            return parse_line(self.text, self.number)
        if self.format == "names":
            return {"text": self.text.strip(), "mentions": [{"start": 0, "end": len(self.text.strip())}]}
        # Each earlier mark took four characters that the text no longer has.
        marks = enumerate(MARK.finditer(self.text))
        mentions = [{"start": mark.start() - 4 * n, "end": mark.end() - 4 * (n + 1)} for n, mark in marks]
        return {"text": MARK.sub(r"\1", self.text), "mentions": mentions}


@dataclass(frozen=True)
class Inputs:
    paths: Sequence[Path]
    format: InputFormat = "auto"
    encoding: str | None = None

    def lines(self) -> Iterator[Line]:
        """Those that are not blank."""
        for path in self.paths:
            with ExitStack() as resources:
                for source in _sources(path, resources):
                    with source.open() as stream:
                        yield from self._lines_of(source.name, stream)

    def count(self) -> int | None:
        """Unknown for a pipe, which can be read only once."""
        return None if any(map(_is_pipe, self.paths)) else sum(1 for _ in self.lines())

    def _lines_of(self, name: str, stream: IO[bytes]) -> Iterator[Line]:
        # A second buffer around a pipe would wait until it is full.
        buffered: Any = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
        # A stray byte then spoils its own line, which is set aside, and not the file.
        text = io.TextIOWrapper(buffered, self.encoding or json.detect_encoding(buffered.peek(4)), "surrogateescape")
        lines = ((number, line.removesuffix("\n")) for number, line in enumerate(text, 1) if not line.isspace())
        first = list(islice(lines, LINES_THAT_TELL_THE_FORMAT if self.format == "auto" else 0))
        chosen = format_of(name, [line for _, line in first]) if self.format == "auto" else self.format
        for number, line in chain(first, lines):
            late_mark = self.format == "auto" and chosen == "names" and MARK.search(line)
            chosen = "marked" if late_mark else chosen
            yield Line(name, number, line, chosen)
        text.detach()


def _is_pipe(path: Path) -> bool:
    return path == Path("-") or not (path.is_file() or path.is_dir())


def _sources(path: Path, resources: ExitStack) -> list[Source]:
    if path == Path("-"):
        return [Source("stdin", lambda: nullcontext(sys.stdin.buffer))]
    name = str(path).encode(errors="replace").decode()
    if _is_pipe(path):
        return [Source.of_file(path, name)]
    sources = sources_in(path, name, resources)
    return [Source(f"{name}/{source.name}", source.open) for source in sources] if path.is_dir() else sources
