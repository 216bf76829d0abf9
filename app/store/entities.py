"""A dictionary in the store: a generation, which is a blob of JSON Lines, and the log of edits since."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection, delete, func, insert, select

from worldlink.app import limits
from worldlink.app.errors import quoted
from worldlink.app.store import blobs
from worldlink.app.store.database import Database
from worldlink.app.store.tables import batches, digest, edits
from worldlink.app.store.worlds import WorldRow
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats.json_values import is_deeper

Changes = Mapping[str, Entity | None]
"""By id. None deletes."""

_LOG = select(edits.c.entity_id, edits.c.entity)
_IN_ORDER = (edits.c.revision, edits.c.position)


@dataclass(frozen=True)
class Edits:
    """A part of the log, replayed."""

    latest: Changes
    """In the order in which the entities were added."""
    deleted: Set[str]
    """Ids that lost their place in the dictionary, even if they came back."""

    @classmethod
    def replay(cls, rows: Iterable[tuple[str, str | None]]) -> Self:
        latest: dict[str, Entity | None] = {}
        deleted = set()
        for entity_id, stored in rows:
            if latest.get(entity_id) is None:
                latest.pop(entity_id, None)
            latest[entity_id] = None if stored is None else Entity.model_validate_json(stored)
            if stored is None:
                deleted.add(entity_id)
        return cls(latest, deleted)


def encode(entity: Entity) -> str:
    """One line of JSON, which is sure to be readable again."""
    if is_deeper(entity.metadata, limits.METADATA_DEPTH):
        detail = f"The metadata of {quoted(entity.id)} is nested over {limits.METADATA_DEPTH} levels deep. Flatten it."
        raise InputError("too_deep", detail)
    return entity.model_dump_json(exclude_defaults=True)


def line(entity: Entity) -> bytes:
    return f"{encode(entity)}\n".encode()


def read_generation(database: Database, blob_id: str) -> Iterator[Entity]:
    for chunk in blobs.read(database, blob_id):
        yield from map(Entity.model_validate_json, chunk.splitlines())


def log_edits(connection: Connection, world: WorldRow, changes: Changes) -> None:
    """Appends them at the world's revision."""
    rows = [
        {"position": position, "key": digest(entity_id), "entity_id": entity_id, "entity": entity and encode(entity)}
        for position, (entity_id, entity) in enumerate(changes.items())
    ]
    for batch in batches(rows):
        connection.execute(insert(edits).values(world_id=world.id, revision=world.revision), batch)


def read_edits(connection: Connection, world_id: str, *, after: int, through: int) -> Edits:
    query = _LOG.where(edits.c.world_id == world_id, edits.c.revision > after, edits.c.revision <= through)
    return Edits.replay(connection.execute(query.order_by(*_IN_ORDER)))


def edits_of(connection: Connection, world_id: str, entity_ids: Collection[str]) -> Edits:
    # By key first, or SQLite reads the world's whole log to save itself a sort.
    query = _LOG.where(edits.c.world_id == world_id).order_by(edits.c.key, *_IN_ORDER)
    keys = batches([digest(entity_id) for entity_id in entity_ids])
    return Edits.replay(row for some in keys for row in connection.execute(query.where(edits.c.key.in_(some))))


def count_edits(connection: Connection, world_id: str) -> int:
    return connection.execute(select(func.count()).where(edits.c.world_id == world_id)).scalar_one()


def drop_edits(connection: Connection, world_id: str, *, through: int) -> None:
    connection.execute(delete(edits).where(edits.c.world_id == world_id, edits.c.revision <= through))
