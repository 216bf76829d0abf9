"""A world's adapted models, and which documents each adaptation read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, exists, insert, select, update

from worldlink.app.errors import StatusError, quoted
from worldlink.app.store.tables import Now, models, readings
from worldlink.app.store.worlds import WorldRow


@dataclass(frozen=True, slots=True)
class ModelRow:
    id: str
    """That of the job that made it."""
    world_id: str
    blob: str
    outcome: dict[str, Any]
    created_at: float
    read_deleted_documents: bool


_is_marked = exists().where(readings.c.job_id == models.c.id, readings.c.is_marked).label("read_deleted_documents")
_ALL = select(models, _is_marked).order_by(models.c.created_at.desc())


def add(connection: Connection, world: WorldRow, model_id: str, blob: str, outcome: dict[str, Any]) -> ModelRow:
    values = {"id": model_id, "world_id": world.id, "blob": blob, "outcome": outcome, "created_at": Now()}
    connection.execute(insert(models).values(values))
    return get(connection, world, model_id)


def get(connection: Connection, world: WorldRow, model_id: str) -> ModelRow:
    query = _ALL.where(models.c.world_id == world.id, models.c.id == model_id)
    if not model_id.isalnum() or (row := connection.execute(query).first()) is None:
        detail = f"The world has no adapted model {quoted(model_id)}. GET /worlds/{world.name}/models lists them."
        raise StatusError(404, "model_not_found", detail)
    return ModelRow(**row._mapping)


def of_world(connection: Connection, world: WorldRow) -> list[ModelRow]:
    """The newest first."""
    return [ModelRow(**row._mapping) for row in connection.execute(_ALL.where(models.c.world_id == world.id))]


def blob_of(connection: Connection, model_id: str) -> str | None:
    return connection.scalar(select(models.c.blob).where(models.c.id == model_id))


def remove(connection: Connection, model: ModelRow) -> None:
    connection.execute(delete(models).where(models.c.id == model.id))


def forget_world(connection: Connection, world_id: str) -> None:
    connection.execute(delete(models).where(models.c.world_id == world_id))
    mark_readers(connection, world_id, 0)


def begin_reading(connection: Connection, job_id: str, world: WorldRow) -> int:
    """The revision whose documents the job may read, in every attempt. The world must be locked."""
    reading = {"job_id": job_id, "world_id": world.id}
    if (revision := connection.scalar(select(readings.c.revision).filter_by(**reading))) is not None:
        return revision
    connection.execute(insert(readings).values(revision=world.revision, is_marked=False, **reading))
    return world.revision


def mark_readers(connection: Connection, world_id: str, *stored_since: int) -> None:
    """Texts that were stored at these revisions have been deleted."""
    if stored_since:
        of_world = update(readings).where(readings.c.world_id == world_id)
        connection.execute(of_world.where(readings.c.revision >= min(stored_since)).values(is_marked=True))


def all_ids(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(models.c.id)).all()
