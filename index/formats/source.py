"""A file's bytes, which a reader may go through more than once, and the lines of its text."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO

from worldlink.index.errors import InputError
from worldlink.index.formats.limits import MAX_RECORD_CHARACTERS, MB, past_limit

HEAD_BYTES = 256 * 1024


@dataclass(frozen=True)
class Source:
    name: str
    """As the user knows it. It settles only what the contents leave open."""
    open: Callable[[], AbstractContextManager[IO[bytes]]]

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

    @contextmanager
    def text(self, encoding: str | None = None) -> Iterator[IO[str]]:
        with self.open() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding or self.unicode_encoding)
            except UnicodeError as error:
                raise self._undecodable(encoding, error) from None

    def lines(self, encoding: str | None = None) -> Iterator[str]:
        with self.text(encoding) as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS), ""), 1):
                if len(line) == MAX_RECORD_CHARACTERS:
                    raise past_limit(
                        f"Line {number} is over {MAX_RECORD_CHARACTERS // MB} MB. Put one entity on a line."
                    )
                yield line

    def _undecodable(self, encoding: str | None, error: UnicodeError) -> InputError:
        place = "The file"
        if isinstance(error, UnicodeDecodeError):
            before = error.object[max(0, error.start - 40) : error.start].decode(error.encoding, "replace")
            place = f"The text after {before!r}"
        remedy = ', or name its encoding in `columns`, as in {"encoding": "cp1252"}' if encoding else ""
        return InputError("invalid_file", f"{place} is not {encoding or 'UTF-8'}. Save the file as UTF-8{remedy}.")
