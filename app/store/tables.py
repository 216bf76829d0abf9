"""The schema, for both databases. A change here needs a migration.

Users' strings are stored only inside JSON, and indexed only by digest: PostgreSQL takes no NUL in text and no long key.
"""

import hashlib
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

metadata = MetaData(
    naming_convention={
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
Id = String(32)
Json = JSON(none_as_null=True)

worlds = Table(
    "worlds",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", String(63), unique=True),  # Null once deleted, until its rows have been swept.
    Column("generation", Id),  # The blob that holds its entities. Null until it is onboarded.
    Column("revision", BigInteger, nullable=False),
    Column("swept_revision", BigInteger, nullable=False),  # Documents removed up to here have left no trace.
    Column("entity_count", BigInteger, nullable=False),
    Column("document_count", BigInteger, nullable=False),
    Column("label_count", BigInteger, nullable=False),
    Column("file_columns", Json),
    Column("model", Id, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
)


def _log(name: str, *columns: Column[Any]) -> Table:
    """Rows in the order of a world's revisions. `key` is the digest of an id."""
    return Table(
        name,
        metadata,
        Column("world_id", ForeignKey("worlds.id"), primary_key=True),
        Column("revision", BigInteger, primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("key", Id, nullable=False),
        *columns,
        Index(None, "world_id", "key"),
    )


edits = _log(
    "edits",
    Column("entity_id", Json, nullable=False),
    Column("entity", Text),  # Null deletes.
)

documents = _log(
    "documents",
    Column("removed", BigInteger),  # The revision that deleted or superseded it.
    Column("document", Text, nullable=False),
    Column("text_since", BigInteger, nullable=False),  # The revision that stored its text. Labels may have come later.
)
_is_removed = documents.c.removed.is_not(None)
Index(None, documents.c.world_id, documents.c.removed, sqlite_where=_is_removed, postgresql_where=_is_removed)

jobs = Table(
    "jobs",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Id, nullable=False, unique=True),
    Column("kind", String(32), nullable=False),
    Column("lane", String(32), nullable=False),
    Column("status", String(16), nullable=False, index=True),
    Column("world", String(63)),
    Column("world_id", Id, index=True),
    Column("revision", BigInteger),  # The world's, when the job was submitted.
    Column("upload", Id),
    Column("parameters", Json, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("attempt", Id),  # Held by the one worker that may end the job. Also names the generation that it builds.
    Column("not_before", Double, nullable=False),  # The end of that worker's lease, or of a pause between attempts.
    Column("progress", Json),
    Column("result", Json),
    Column("error", Json),
    Column("created_at", Double, nullable=False),
    Column("ended_at", Double),
)

models = Table(
    "models",
    metadata,
    Column("id", Id, primary_key=True),
    Column("world_id", ForeignKey("worlds.id"), nullable=False, index=True),
    Column("blob", Id, nullable=False),
    Column("outcome", Json, nullable=False),
    Column("created_at", Double, nullable=False),
)

readings = Table(
    "readings",
    metadata,
    Column("world_id", Id, primary_key=True),
    Column("job_id", Id, primary_key=True, index=True),  # An adaptation, and later its model.
    Column("revision", BigInteger, nullable=False),  # It read the texts that the world had then.
    Column("is_marked", Boolean, nullable=False),  # One of them has been deleted.
)

blobs = Table(
    "blobs",
    metadata,
    Column("id", Id, primary_key=True),
    Column("chunk_count", Integer, nullable=False),
    Column("held_until", Double, nullable=False),  # After this, it stays only if a world, model or job refers to it.
)

chunks = Table(
    "chunks",
    metadata,
    Column("blob_id", ForeignKey("blobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)


class Now(FunctionElement[float]):
    """Unix time by the database's clock, so that leases do not depend on the clocks of replicas."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgresql_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"


def new_id() -> str:
    return uuid.uuid4().hex


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def batches[T](items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Slices that keep one statement well within the database's timeout and its limit on parameters."""
    return (items[start : start + 500] for start in range(0, len(items), 500))
