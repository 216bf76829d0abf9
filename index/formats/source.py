"""A file's bytes, which a reader may go through more than once, and the lines of its text."""

import codecs
import io
import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

from worldlink.index.errors import InputError
from worldlink.index.formats.limits import MAX_RECORD_CHARACTERS, MB, past_limit

HEAD_BYTES = 256 * 1024


def is_file_encoding(name: str) -> bool:
    """Python's codecs also hold escapes and the like, which can decode to lone surrogates."""
    try:
        return "a".encode(name).decode(name) == "a" and not re.search(
            "escape|utf-7|punycode|idna", codecs.lookup(name).name
        )
    except LookupError, ValueError:
        return False


@dataclass(frozen=True)
class Source:
    name: str
    """As the user knows it. It settles only what the contents leave open."""
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    @classmethod
    def of_file(cls, path: Path, name: str) -> Source:
        return cls(name, lambda: path.open("rb"))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @property
    def unicode_encoding(self) -> str:
        """Which of UTF-8, 16 and 32 it is, for the formats that allow no other."""
        return json.detect_encoding(self.head)

    @property
    def opening(self) -> str:
        """The first characters, as far as telling formats apart needs them."""
        return self.head.decode(self.unicode_encoding, "replace").lstrip("\ufeff \t\r\n")

    def detect_encoding(self) -> str:
        """For the formats that allow any. The first letter beyond ASCII may be far down, so such lines are sought."""
        import chardet

        if self.unicode_encoding != "utf-8":
            return self.unicode_encoding
        with self.open() as stream:
            # Plain lines tell the language, and the language tells the code pages apart.
            sample = stream.read(1024) + stream.readline(MB)
            while len(sample) < HEAD_BYTES and (block := stream.read(HEAD_BYTES) + stream.readline(MB)):
                if not block.isascii():
                    sample += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
        if sample.isascii():
            return "utf-8"
        usual = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(sample, encoding_era=usual, max_bytes=len(sample) + 1, prefer_superset=True)
        return (found["encoding"] or "utf-8").lower()

    @contextmanager
    def text(self, encoding: str | None = None) -> Iterator[IO[str]]:
        with self.open() as stream:
            try:
                with io.TextIOWrapper(stream, encoding or self.unicode_encoding) as text:
                    yield text
            except UnicodeError as error:
                raise self._undecodable(encoding, error) from None

    def lines(self, encoding: str | None = None) -> Generator[str]:
        with self.text(encoding) as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS), ""), 1):
                if len(line) == MAX_RECORD_CHARACTERS:
                    raise past_limit(f"Line {number} is over {MAX_RECORD_CHARACTERS // MB} MB. Split it.")
                yield line

    def _undecodable(self, encoding: str | None, error: UnicodeError) -> InputError:
        place = "The file"
        if isinstance(error, UnicodeDecodeError):
            before = error.object[max(0, error.start - 40) : error.start].decode(error.encoding, "replace")
            place = f"The text after {before!r}"
        remedy = ', or name its encoding in `columns`, as in {"encoding": "cp1252"}' if encoding else ""
        return InputError("invalid_file", f"{place} is not {encoding or 'UTF-8'}. Save the file as UTF-8{remedy}.")
