"""Immutable byte streams of any size: uploads, generations and models. Each chunk has its own transaction."""

from collections.abc import Iterator

from sqlalchemy import Connection, delete, insert, select, update

from worldlink.app.store.database import Database
from worldlink.app.store.tables import Now, blobs, chunks
from worldlink.index.errors import UnavailableError

CHUNK_BYTES = 2**20


class BlobGoneError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("world_changed", "The dictionary was replaced or deleted while it was being read. Retry.")


class BlobWriter:
    """A piece is never split between chunks. A blob that nothing refers to is swept `hold_seconds` after a write."""

    def __init__(self, database: Database, blob_id: str, hold_seconds: float = 0) -> None:
        self._database = database
        self._hold_seconds = hold_seconds
        self._id = blob_id
        self._buffer = bytearray()
        self._count = 0

    def write(self, piece: bytes) -> None:
        self._buffer += piece
        if len(self._buffer) >= CHUNK_BYTES:
            self.flush()

    def flush(self) -> None:
        """Call this after the last piece."""
        header = {"chunk_count": self._count + 1, "held_until": Now() + self._hold_seconds}
        with self._database.write() as connection:
            if self._count == 0:
                connection.execute(insert(blobs).values(id=self._id, **header))
            elif not connection.execute(update(blobs).where(blobs.c.id == self._id).values(header)).rowcount:
                raise BlobGoneError
            connection.execute(insert(chunks), {"blob_id": self._id, "number": self._count, "data": self._buffer})
        self._count += 1
        self._buffer = bytearray()


def release(connection: Connection, blob_id: str) -> None:
    connection.execute(update(blobs).where(blobs.c.id == blob_id).values(held_until=0))


def read(database: Database, blob_id: str) -> Iterator[bytes]:
    """Yields the chunks, or raises rather than end early."""
    with database.read() as connection:
        count = connection.scalar(select(blobs.c.chunk_count).where(blobs.c.id == blob_id))
    if count is None:
        raise BlobGoneError
    for number in range(count):
        with database.read() as connection:
            data = connection.scalar(select(chunks.c.data).filter_by(blob_id=blob_id, number=number))
        if data is None:
            raise BlobGoneError
        yield data


def remove(database: Database, blob_id: str) -> None:
    # From the end, so that SQLite can shorten its file without moving this blob's other pages.
    last = select(chunks.c.number).filter_by(blob_id=blob_id).order_by(chunks.c.number.desc()).limit(16)
    while True:
        with database.write() as connection:
            some = delete(chunks).where(chunks.c.blob_id == blob_id, chunks.c.number.in_(last))
            if connection.execute(some).rowcount < 16:
                connection.execute(delete(blobs).where(blobs.c.id == blob_id))
                return
