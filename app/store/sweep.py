"""Deletes what nothing refers to any more, in short transactions. Any process may sweep at any time."""

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, select, tuple_, update

from worldlink.app.store import blobs as blob_store
from worldlink.app.store.database import Database
from worldlink.app.store.jobs import IS_ACTIVE
from worldlink.app.store.tables import Now, blobs, documents, edits, jobs, models, readings, worlds

_KEEP_JOBS_SECONDS = 7 * 24 * 3600
_ROWS_AT_ONCE = 2000


def generations_in_use(connection: Connection) -> dict[str, set[str]]:
    """By world's name: its current generation, and those being built."""
    current = select(worlds.c.name, worlds.c.generation).where(worlds.c.generation.is_not(None))
    coming = select(func.coalesce(jobs.c.world, ""), jobs.c.attempt).where(jobs.c.status == "running")
    in_use: dict[str, set[str]] = {}
    for name, generation in connection.execute(current.union_all(coming)):  # One statement, so one moment.
        in_use.setdefault(name, set()).add(generation)
    return in_use


def sweep_unused(database: Database) -> None:
    """Deleted worlds and models, superseded generations and the uploads of ended jobs."""
    unused_blobs = select(blobs.c.id).where(
        blobs.c.held_until < Now(),
        ~exists().where(worlds.c.generation == blobs.c.id),
        ~exists().where(models.c.blob == blobs.c.id),
        ~exists().where(IS_ACTIVE, (jobs.c.upload == blobs.c.id) | (jobs.c.attempt == blobs.c.id)),
    )
    with database.read() as connection:
        blob_ids = connection.scalars(unused_blobs).all()
        world_ids = connection.scalars(select(worlds.c.id).where(worlds.c.name.is_(None))).all()
    for blob_id in blob_ids:
        blob_store.remove(database, blob_id)
    for world_id in world_ids:
        for table in (edits, documents):
            _delete_rows(database, table, table.c.world_id == world_id)
        with database.write() as connection:
            connection.execute(delete(worlds).where(worlds.c.id == world_id))
    if world_ids:
        database.erase_log()


def sweep_history(database: Database) -> None:
    """Old jobs, and removed documents. A process that had not yet seen a removal then reads all the labels again."""
    last_removal = select(documents.c.world_id, func.max(documents.c.removed)).where(documents.c.removed.is_not(None))
    with database.read() as connection:
        removals = connection.execute(last_removal.group_by(documents.c.world_id)).all()
    for world_id, revision in removals:
        with database.write() as connection:
            behind = update(worlds).where(worlds.c.id == world_id, worlds.c.swept_revision < revision)
            connection.execute(behind.values(swept_revision=revision))
        _delete_rows(database, documents, (documents.c.world_id == world_id) & (documents.c.removed <= revision))
    _delete_rows(database, jobs, jobs.c.ended_at < Now() - _KEEP_JOBS_SECONDS)
    has_job, has_model = (exists().where(table.c.id == readings.c.job_id) for table in (jobs, models))
    _delete_rows(database, readings, ~has_job & ~has_model)


def _delete_rows(database: Database, table: Table, condition: ColumnElement[bool]) -> None:
    some = select(*table.primary_key).where(condition).limit(_ROWS_AT_ONCE)
    while True:
        with database.write() as connection:
            if connection.execute(delete(table).where(tuple_(*table.primary_key).in_(some))).rowcount < _ROWS_AT_ONCE:
                return
