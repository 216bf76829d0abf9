"""From a path to the files in it: through folders, gzip, bzip2, xz and zip. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from worldlink.index.errors import InputError
from worldlink.index.formats import limits
from worldlink.index.formats.source import Source

COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
# zipfile raises RuntimeError for a password or an unknown method, and ValueError for an offset outside the file.
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, ValueError)


def sources_in(path: Path, name: str, resources: ExitStack) -> list[Source]:
    """The files in `path`, in the order of their names. They can be read until `resources` is closed."""
    if path.is_dir():
        files = {file.relative_to(path).as_posix(): file for file in sorted(path.rglob("*")) if file.is_file()}
        files = {name: file for name, file in files.items() if not _is_hidden(name)}
    else:
        files = {name: path}
    unpacker = _Unpacker(sum(file.stat().st_size for file in files.values()), resources)
    return [found for name, file in files.items() for found in unpacker.unpack(Source.of_file(file, name))]


class _Unpacker:
    def __init__(self, packed_bytes: int, resources: ExitStack) -> None:
        self._max_bytes = limits.UNPACKED_ALLOWANCE + limits.MAX_PACKING_RATIO * packed_bytes
        self._resources = resources
        self._unpacked_bytes = 0
        self._files = 0

    def unpack(self, source: Source, depth: int = 0) -> Iterator[Source]:
        with source.open() as stream:
            magic = stream.read(16)
        decompress = next((opener for pattern, opener in COMPRESSIONS.items() if re.match(pattern, magic)), None)
        if not decompress and not magic.startswith(ZIP):
            yield source
            return
        if depth == limits.MAX_ARCHIVE_DEPTH:
            raise limits.past_limit(f"{source.name} is packed more than {depth} times over. Pack it once.")
        inside = [self._decompressed(source, decompress)] if decompress else self._members(source)
        if inside is None:
            yield source
        for inner in inside or ():
            yield from self.unpack(inner, depth + 1)

    def _decompressed(self, source: Source, decompress: Callable[[IO[bytes]], IO[bytes]]) -> Source:
        @contextmanager
        def open_inner() -> Iterator[IO[bytes]]:
            with source.open() as packed, self._metered(source.name, partial(decompress, packed), counter) as stream:
                yield stream

        counter = _Counter(self)
        return Source(re.sub(r"(?i)\.(gz|gzip|bz2|xz)$", "", source.name), open_inner)

    def _members(self, source: Source) -> list[Source] | None:
        """None for a workbook, which is a zip too, and is held to the same limits."""
        stream = self._resources.enter_context(source.open())
        with _reporting_damage(source.name):
            archive = zipfile.ZipFile(stream)
        members = sorted(archive.infolist(), key=lambda member: member.filename)
        self._files += len(members)
        if self._files > limits.MAX_ARCHIVE_FILES:
            raise limits.past_limit(f"{source.name} holds over {limits.MAX_ARCHIVE_FILES:,} files. Join them.")
        # zipfile stops at a member's stated size, so the statement can be trusted.
        self.count(sum(member.file_size for member in members))
        if WORKBOOK_PARTS.intersection(archive.namelist()):
            return None
        return [
            Source(member.filename, partial(self._metered, member.filename, partial(archive.open, member), None))
            for member in members
            if not member.filename.endswith("/") and not _is_hidden(member.filename)
        ]

    @contextmanager
    def _metered(self, name: str, opener: Callable[[], IO[bytes]], counter: _Counter | None) -> Iterator[IO[bytes]]:
        with _reporting_damage(name):
            stream = opener()
        with stream:
            yield io.BufferedReader(_Unpacked(name, stream, counter), 64 * 1024)

    def count(self, unpacked_bytes: int) -> None:
        self._unpacked_bytes += unpacked_bytes
        if self._unpacked_bytes > self._max_bytes:
            raise limits.past_limit(
                f"The file unpacks to over {self._max_bytes // limits.MB:,} MB, more than "
                f"{limits.MAX_PACKING_RATIO} times its size. If it really is a dictionary, send it unpacked."
            )


class _Counter:
    """Counts each byte of a stream once, however many times the stream is read."""

    def __init__(self, unpacker: _Unpacker) -> None:
        self._unpacker = unpacker
        self._furthest = 0

    def reach(self, position: int) -> None:
        if position > self._furthest:
            self._unpacker.count(position - self._furthest)
            self._furthest = position


class _Unpacked(io.RawIOBase):
    """A stream whose damage and whose excess are InputErrors, whichever library is reading it."""

    def __init__(self, name: str, stream: IO[bytes], counter: _Counter | None) -> None:
        self._name = name
        self._stream = stream
        self._counter = counter

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._stream.tell()

    def readinto(self, buffer: Any) -> int:
        with _reporting_damage(self._name):
            data = self._stream.read(len(buffer))
        if self._counter:
            self._counter.reach(self.tell())
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        # Finding the end means unpacking all the way there, which must count too.
        while whence == io.SEEK_END and self.read(limits.MB):
            pass
        with _reporting_damage(self._name):
            return self._stream.seek(offset, whence)


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        detail = f"{name} cannot be unpacked: {error}. Pack it again, with no password, or send it unpacked."
        raise InputError("invalid_file", detail) from error


def _is_hidden(name: str) -> bool:
    """What file managers and office programs leave beside the user's files."""
    return any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in PurePosixPath(name).parts)
