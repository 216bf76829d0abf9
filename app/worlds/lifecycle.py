"""Making, replacing, exporting and deleting a whole world."""

from collections.abc import Iterable, Iterator

from pydantic import BaseModel
from sqlalchemy import Connection

from worldlink.app.errors import StatusError, quoted
from worldlink.app.schemas.jobs import Kind
from worldlink.app.schemas.worlds import NAME
from worldlink.app.settings import Settings
from worldlink.app.store import blobs, documents, jobs, models, worlds
from worldlink.app.store.database import Database
from worldlink.app.store.jobs import JobRow
from worldlink.app.store.tables import new_id
from worldlink.app.store.worlds import WorldRow
from worldlink.app.worlds.editing import read_contents
from worldlink.app.worlds.storage import Storage
from worldlink.index.document import LabelledDocument
from worldlink.index.errors import InputError
from worldlink.index.formats import Columns, write_export

# How long an upload outlives a process that dies before it has made the job.
_UPLOAD_HOLD_SECONDS = 600


class Upload(BaseModel):
    """What a job is told about its upload. Stored with the job, so add only optional fields."""

    filename: str | None = None
    """None for entities sent as JSON, which are stored as a generation is."""
    columns: Columns | None = None
    entity_count: int | None = None
    force: bool = False


def submit_dictionary(
    settings: Settings,
    database: Database,
    name: str,
    pieces: Iterable[bytes],
    upload: Upload,
    *,
    replace: bool = False,
    dry_run: bool = False,
) -> JobRow:
    """Once this returns, the job survives anything that the store survives. A refusal leaves nothing."""
    with database.read() as connection:
        if not replace and (name or not dry_run):
            _check_new_name(connection, name)
        jobs.check_room(connection, settings.job_queue)
    blob_id = new_id()
    try:
        writer = blobs.BlobWriter(database, blob_id, _UPLOAD_HOLD_SECONDS)
        for piece in pieces:
            writer.write(piece)
        writer.flush()
        with database.write() as connection:
            if replace:
                world: WorldRow | None = worlds.get(connection, name, lock=True)
            else:
                world = None if dry_run else worlds.reserve(connection, name)
            kind: Kind = "dry_run" if dry_run else "replace" if replace else "onboard"
            return jobs.submit(connection, kind, world, blob_id, upload.model_dump(mode="json"))
    except InputError, StatusError:  # In an outage the hold runs out instead.
        blobs.remove(database, blob_id)
        raise


def _check_new_name(connection: Connection, name: str) -> None:
    if not NAME.fullmatch(name):
        raise InputError(
            "invalid_name",
            f"{quoted(name)} cannot name a world. Send a `name` of 1 to 63 lower-case letters, digits, - and _, "
            "starting with a letter or a digit.",
        )
    if worlds.id_of(connection, name):
        raise worlds.name_taken(name)


def delete_world(database: Database, name: str) -> None:
    """Atomic. What was stored for it is then unused, and goes with the next `Storage.remove_unused`."""
    with database.write() as connection:
        world_id = worlds.id_of(connection, name)
        world = worlds.lock(connection, world_id) if world_id else None
        if world is None:
            raise worlds.not_found(name)
        worlds.discard(connection, world)
        jobs.forget_world(connection, world.id)
        models.forget_world(connection, world.id)


def export_world(storage: Storage, name: str) -> Iterator[bytes]:
    world, contents = read_contents(storage, name)
    return write_export(contents.starting_at(0), _documents(storage.database, world))


def _documents(database: Database, world: WorldRow) -> Iterator[LabelledDocument]:
    # No transaction waits for a slow client. A document that changes meanwhile comes again, and the later one wins.
    place = documents.START
    while True:
        with database.snapshot() as connection:
            if worlds.id_of(connection, world.name) != world.id:
                raise worlds.not_found(world.name)
            some, place = documents.following(connection, world.id, place)
        if not some:
            return
        yield from some
