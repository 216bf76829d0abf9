"""Adaptation, and a world's adapted models."""

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from worldlink.app.api.routes.jobs import STARTS_A_JOB, Wait, job_response
from worldlink.app.api.routing import TheService, WorldName, router
from worldlink.app.schedule import try_chore
from worldlink.app.schemas.models import AdaptedModel, AdaptRequest, ModelChoice, ModelList
from worldlink.app.schemas.worlds import WorldInfo
from worldlink.app.store import models, worlds
from worldlink.app.worlds import adapting

writing = router("Models", "write")
ROUTERS = (writing,)


@writing.post("/worlds/{name}/adapt", **STARTS_A_JOB)
async def adapt(
    name: WorldName, request: Request, service: TheService, body: AdaptRequest | None = None, wait: Wait = False
) -> Response:
    """Trains a model on the world's dictionary, documents and labels. Linking goes on meanwhile."""
    job = await run_in_threadpool(adapting.submit_adaptation, service.storage, name, body or AdaptRequest())
    return await job_response(request, service, job, wait)


@writing.get("/worlds/{name}/models")
def list_models(name: WorldName, service: TheService) -> ModelList:
    with service.database.snapshot() as connection:
        world = worlds.get(connection, name)
        return ModelList(model=world.model, models=list(map(AdaptedModel.of, models.of_world(connection, world))))


@writing.put("/worlds/{name}/model")
def switch_model(name: WorldName, body: ModelChoice, service: TheService) -> WorldInfo:
    """To one of the world's models, or back to `base`. The next link uses it."""
    return WorldInfo.model_validate(adapting.switch_model(service.database, name, body.id, service.linkers.get))


@writing.delete("/worlds/{name}/models/{id}", status_code=204)
def delete_model(name: WorldName, id: str, service: TheService) -> None:
    """With its files. If it is in use, the world goes back to `base`."""
    adapting.delete_model(service.database, name, id)
    try_chore(service.linkers.prune)
    try_chore(service.storage.remove_unused)
