"""A world's row: its name, its current generation and its revision."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, exc, insert, select, update

from worldlink.app.errors import StatusError, quoted
from worldlink.app.schemas.worlds import NAME
from worldlink.app.store.tables import Now, new_id, worlds

BASE_MODEL = "base"


@dataclass(frozen=True, slots=True)
class WorldRow:
    id: str
    """Never reused, unlike a name."""
    name: str
    generation: str
    revision: int
    swept_revision: int
    entity_count: int
    document_count: int
    label_count: int
    file_columns: dict[str, Any] | None
    model: str
    created_at: float
    updated_at: float


_BY_NAME = select(worlds).where(worlds.c.name == bindparam("name"))
_IS_READY = worlds.c.name.is_not(None) & worlds.c.generation.is_not(None)


def get(connection: Connection, name: str, *, lock: bool = False) -> WorldRow:
    query = _BY_NAME.with_for_update() if lock else _BY_NAME
    row = connection.execute(query, {"name": name}).first() if NAME.fullmatch(name) else None
    if row is None:
        raise not_found(name)
    if row.generation is None:
        detail = f"The world {quoted(name)} is still being onboarded. Wait for its job: GET /jobs?world={name}."
        raise StatusError(404, "world_not_ready", detail)
    return WorldRow(**row._mapping)


def not_found(name: str) -> StatusError:
    return StatusError(404, "world_not_found", f"There is no world named {quoted(name)}. GET /worlds lists them.")


def lock(connection: Connection, world_id: str) -> WorldRow | None:
    """The world even while it is being onboarded, or None if it has been deleted."""
    query = select(worlds).where(worlds.c.id == world_id, worlds.c.name.is_not(None))
    row = connection.execute(query.with_for_update()).first()
    return None if row is None else WorldRow(**row._mapping)


def id_of(connection: Connection, name: str) -> str | None:
    """Also finds a world that is being onboarded."""
    return connection.scalar(select(worlds.c.id).where(worlds.c.name == name)) if NAME.fullmatch(name) else None


def ready(connection: Connection) -> list[WorldRow]:
    return [
        WorldRow(**row._mapping) for row in connection.execute(select(worlds).where(_IS_READY).order_by(worlds.c.name))
    ]


def name_taken(name: str) -> StatusError:
    detail = (
        f"There is already a world named {quoted(name)}. Choose another name, "
        f"or replace its dictionary with PUT /worlds/{name}/entities."
    )
    return StatusError(409, "world_exists", detail)


def reserve(connection: Connection, name: str) -> WorldRow:
    """Takes the name for a world that nobody sees until it has a generation."""
    zeros = dict.fromkeys(["revision", "swept_revision", "entity_count", "document_count", "label_count"], 0)
    values = {"id": new_id(), "name": name, "model": BASE_MODEL, "created_at": Now(), "updated_at": Now(), **zeros}
    try:
        return WorldRow(**connection.execute(insert(worlds).values(values).returning(worlds)).one()._mapping)
    except exc.IntegrityError:
        raise name_taken(name) from None


def change(connection: Connection, world: WorldRow, **values: Any) -> WorldRow:
    """Sets columns of a locked world."""
    statement = update(worlds).where(worlds.c.id == world.id).values(values)
    return WorldRow(**connection.execute(statement.returning(worlds)).one()._mapping)


def revise(connection: Connection, world: WorldRow, **values: Any) -> WorldRow:
    """A change that users can see. The lock on the world makes revisions commit in order."""
    return change(connection, world, revision=world.revision + 1, updated_at=Now(), **values)


def discard(connection: Connection, world: WorldRow) -> None:
    """Frees the name at once, and leaves the rest to the sweep."""
    change(connection, world, name=None, generation=None)
