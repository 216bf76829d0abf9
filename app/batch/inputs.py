"""From the paths that the user gave to records."""

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from worldlink.app.batch.records import Record
from worldlink.app.batch.tables import Tables
from worldlink.app.batch.texts import Texts
from worldlink.index.errors import InputError
from worldlink.index.formats.archives import sources_in
from worldlink.index.formats.source import Source

STDIN = Path("-")


class _File(NamedTuple):
    name: str
    records: Callable[[], Iterator[Record]]
    is_among_others: bool = False
    """It came with a folder or an archive, so the user has not vouched for it."""
    is_pipe: bool = False


class Inputs:
    """Can be read until `resources` is closed."""

    def __init__(self, paths: Sequence[Path], reader: Texts | Tables, resources: ExitStack) -> None:
        self._reader, self._resources = reader, resources
        self.files = [file for path in paths for file in self._files_in(path)]

    def records(self) -> Iterator[Record]:
        for file in self.files:
            try:
                yield from file.records()
            except UnicodeError:
                detail = f"{file.name}: It is not in the encoding that it was read in. Name another with --encoding."
                raise InputError("invalid_file", detail) from None
            except InputError as error:
                if not file.is_among_others:
                    raise InputError(error.code, f"{file.name}: {error.detail}") from None
                yield Record.unreadable(file.name, error)

    def count(self) -> int | None:
        """Unknown for a pipe, which can be read only once."""
        return None if any(file.is_pipe for file in self.files) else sum(1 for _ in self.records())

    def _files_in(self, path: Path) -> list[_File]:
        name = "stdin" if path == STDIN else _printable(str(path))
        if path == STDIN or not (path.is_file() or path.is_dir()):
            stream = sys.stdin.buffer if path == STDIN else self._resources.enter_context(path.open("rb"))
            if isinstance(self._reader, Texts):
                return [_File(name, partial(self._reader.of_pipe, name, stream), is_pipe=True)]
            path = self._spooled(stream)
        sources = sources_in(path, name, self._resources)
        if not sources:
            raise InputError("invalid_file", f"{name} holds no files. Check the path.")
        if path.is_dir():
            sources = [replace(source, name=_printable(f"{name}/{source.name}")) for source in sources]
        return [_File(source.name, partial(self._read, source), len(sources) > 1) for source in sources]

    def _read(self, source: Source) -> Iterator[Record]:
        return self._reader.of_file(replace(source))  # A copy, or a folder's files would all keep their cached heads.

    def _spooled(self, stream: IO[bytes]) -> Path:
        """A table is read more than once."""
        path = Path(self._resources.enter_context(TemporaryDirectory()), "table")
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return path


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
