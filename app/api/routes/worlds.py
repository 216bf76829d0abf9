"""Whole worlds."""

from functools import partial
from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from worldlink.app.api.routes.jobs import STARTS_A_JOB, Wait, job_response
from worldlink.app.api.routing import TheService, WorldName, router
from worldlink.app.api.uploads import receive_dictionary
from worldlink.app.schedule import try_chore
from worldlink.app.schemas.worlds import WorldInfo, WorldList
from worldlink.app.store import worlds
from worldlink.app.worlds import lifecycle

reading, writing = router("Worlds", "read"), router("Worlds", "write")
ROUTERS = (writing, reading)

DryRun = Annotated[bool, Query(description="Only report how the dictionary is read, and what it would change.")]
Force = Annotated[bool, Query(description="Go on even if over a fifth of the ids would be dropped.")]
_DICTIONARY_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": {"$ref": "#/components/schemas/DictionaryJson"}},
            "multipart/form-data": {
                "schema": {"$ref": "#/components/schemas/DictionaryForm"},
                "encoding": {"columns": {"contentType": "application/json"}},
            },
        },
    }
}
_JSON_LINES = "application/x-ndjson"


@writing.post("/worlds", openapi_extra=_DICTIONARY_BODY, **STARTS_A_JOB)
async def create_world(request: Request, service: TheService, wait: Wait = False, dry_run: DryRun = False) -> Response:
    """Onboards a dictionary, or imports an exported world. The world appears when it is whole."""
    submit = partial(lifecycle.submit_dictionary, service.settings, service.database, dry_run=dry_run)
    async with receive_dictionary(request, service.settings) as sent:
        job = await run_in_threadpool(submit, sent.name or "", sent.pieces, sent.upload)
    return await job_response(request, service, job, wait)


@writing.put("/worlds/{name}/entities", openapi_extra=_DICTIONARY_BODY, **STARTS_A_JOB)
async def replace_dictionary(
    name: WorldName,
    request: Request,
    service: TheService,
    wait: Wait = False,
    force: Force = False,
    dry_run: DryRun = False,
) -> Response:
    """Replaces the dictionary. The old one answers until the new one is whole, and labels stay."""
    await run_in_threadpool(get_world, name, service)  # Before the upload, which may be long.
    submit = partial(lifecycle.submit_dictionary, service.settings, service.database, replace=True, dry_run=dry_run)
    async with receive_dictionary(request, service.settings) as sent:
        job = await run_in_threadpool(submit, name, sent.pieces, sent.upload.model_copy(update={"force": force}))
    return await job_response(request, service, job, wait)


@reading.get("/worlds")
def list_worlds(service: TheService) -> WorldList:
    with service.database.read() as connection:
        return WorldList(worlds=[WorldInfo.model_validate(world) for world in worlds.ready(connection)])


@reading.get("/worlds/{name}")
def get_world(name: WorldName, service: TheService) -> WorldInfo:
    with service.database.read() as connection:
        return WorldInfo.model_validate(worlds.get(connection, name))


@writing.delete("/worlds/{name}", status_code=204)
def delete_world(name: WorldName, service: TheService) -> None:
    """Removes the world and all that is stored for it, and cancels its jobs."""
    lifecycle.delete_world(service.database, name)
    try_chore(service.drop_stale_caches)
    try_chore(service.storage.remove_unused)


@writing.get("/worlds/{name}/export", response_class=Response, responses={200: {"content": {_JSON_LINES: {}}}})
def export_world(name: WorldName, service: TheService) -> Response:
    """Entities, documents and labels in one file, which `POST /worlds` takes back."""
    content = lifecycle.export_world(service.storage, name)
    headers = {"Content-Disposition": f'attachment; filename="{name}.worldlink.jsonl"'}
    return StreamingResponse(content, media_type=_JSON_LINES, headers=headers)
