"""Asking for an adaptation, and choosing among its models."""

from collections.abc import Callable

from worldlink.app.schemas.models import AdaptRequest
from worldlink.app.store import jobs, models, worlds
from worldlink.app.store.database import Database
from worldlink.app.store.jobs import JobRow
from worldlink.app.store.worlds import BASE_MODEL, WorldRow
from worldlink.app.worlds.storage import Storage
from worldlink.index.errors import InputError


def submit_adaptation(storage: Storage, name: str, request: AdaptRequest) -> JobRow:
    with storage.database.write() as connection:
        world = worlds.get(connection, name, lock=True)
        request.to_recipe().check(bool(request.source_worlds))
        if name in request.source_worlds:
            raise InputError("invalid_request", "A world cannot be its own source. Take it out of `source_worlds`.")
        # By id: a name may pass to another world before the job begins.
        sources = sorted({worlds.get(connection, source).id for source in request.source_worlds})
        jobs.check_room(connection, storage.settings.job_queue)
        return jobs.submit(connection, "adapt", world, parameters={"request": request.model_dump(), "sources": sources})


def switch_model(database: Database, name: str, model_id: str, load: Callable[[str], object]) -> WorldRow:
    """A model that does not `load` is refused here, and not at the next link."""
    if model_id != BASE_MODEL:
        with database.read() as connection:
            models.get(connection, worlds.get(connection, name), model_id)
        load(model_id)
    with database.write() as connection:
        world = worlds.get(connection, name, lock=True)
        if model_id != BASE_MODEL:
            models.get(connection, world, model_id)
        return world if world.model == model_id else worlds.revise(connection, world, model=model_id)


def delete_model(database: Database, name: str, model_id: str) -> None:
    with database.write() as connection:
        world = worlds.get(connection, name, lock=True)
        models.remove(connection, models.get(connection, world, model_id))
        if world.model == model_id:
            worlds.revise(connection, world, model=BASE_MODEL)
