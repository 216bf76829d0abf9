"""A dictionary in the store: a generation, which is a blob of JSON Lines, and the log of edits since."""

from collections.abc import Collection, Iterator, Mapping

from pydantic import JsonValue
from sqlalchemy import Connection, delete, func, insert, select

from worldlink.app import limits
from worldlink.app.errors import quoted
from worldlink.app.store import blobs
from worldlink.app.store.database import Database
from worldlink.app.store.tables import batches, digest, edits
from worldlink.app.store.worlds import WorldRow
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError

Edits = Mapping[str, Entity | None]
"""By id, in the order of each id's first edit. None deletes."""

_IN_ORDER = (edits.c.revision, edits.c.position)


def encode(entity: Entity) -> str:
    """One line of JSON, which is sure to be readable again."""
    if _is_deeper(entity.metadata, limits.METADATA_DEPTH):
        detail = f"The metadata of {quoted(entity.id)} is nested over {limits.METADATA_DEPTH} levels deep. Flatten it."
        raise InputError("too_deep", detail)
    return entity.model_dump_json(exclude_defaults=True)


def line(entity: Entity) -> bytes:
    return f"{encode(entity)}\n".encode()


def _is_deeper(value: JsonValue, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)


def read_generation(database: Database, blob_id: str) -> Iterator[Entity]:
    for chunk in blobs.read(database, blob_id):
        yield from map(Entity.model_validate_json, chunk.splitlines())


def log_edits(connection: Connection, world: WorldRow, changes: Edits) -> None:
    """Appends them at the world's revision."""
    rows = [
        {"position": position, "key": digest(entity_id), "entity_id": entity_id, "entity": entity and encode(entity)}
        for position, (entity_id, entity) in enumerate(changes.items())
    ]
    for batch in batches(rows):
        connection.execute(insert(edits).values(world_id=world.id, revision=world.revision), batch)


def read_edits(connection: Connection, world_id: str, *, after: int, through: int) -> Edits:
    query = select(edits.c.entity_id, edits.c.entity).filter_by(world_id=world_id).order_by(*_IN_ORDER)
    rows = connection.execute(query.where(edits.c.revision > after, edits.c.revision <= through))
    return {entity_id: entity and Entity.model_validate_json(entity) for entity_id, entity in rows}


def last_edits(connection: Connection, world_id: str, entity_ids: Collection[str]) -> Edits:
    """The last edit of each of these ids that has one."""
    query = select(edits.c.entity_id, edits.c.entity).filter_by(world_id=world_id).order_by(*_IN_ORDER)
    found = {}
    for keys in batches([digest(entity_id) for entity_id in entity_ids]):
        found.update(connection.execute(query.where(edits.c.key.in_(keys))).tuples().all())
    return {entity_id: entity and Entity.model_validate_json(entity) for entity_id, entity in found.items()}


def count_edits(connection: Connection, world_id: str) -> int:
    return connection.execute(select(func.count()).where(edits.c.world_id == world_id)).scalar_one()


def drop_edits(connection: Connection, world_id: str, *, through: int) -> None:
    connection.execute(delete(edits).where(edits.c.world_id == world_id, edits.c.revision <= through))
