"""The Reconciliation Service API 0.2, for OpenRefine."""

from functools import partial
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool

from worldlink.app import limits
from worldlink.app.api.access import reconciliation_token
from worldlink.app.api.bodies import LimitedRequest, disconnection, media_type, unsupported_type
from worldlink.app.api.routes.entities import Search
from worldlink.app.api.routes.worlds import get_world
from worldlink.app.api.routing import TheService, WorldName, router
from worldlink.app.errors import StatusError
from worldlink.app.linking.answering import dictionary_of, search
from worldlink.app.reconciliation import preview
from worldlink.app.reconciliation.entities import suggestions
from worldlink.app.reconciliation.manifest import Endpoint, manifest
from worldlink.app.reconciliation.queries import reconcile
from worldlink.app.schemas.reconciliation import Address, Manifest, Result, Suggestions
from worldlink.app.service import Service
from worldlink.app.worlds import editing
from worldlink.index.errors import InputError

reconciling = router("Reconciliation", "reconcile")
ROUTERS = (reconciling,)

_EXAMPLE = '{"q0": {"query": "quicksilver"}}'
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_FORM = {"type": "object", "required": ["queries"], "properties": {"queries": {"type": "string", "example": _EXAMPLE}}}
_FORM_BODY: dict[str, Any] = {"requestBody": {"required": True, "content": {_FORMS[0]: {"schema": _FORM}}}}
_SUGGESTIONS = 20


@reconciling.get("/worlds/{name}/reconcile")
async def manifest_or_results(
    name: WorldName,
    request: Request,
    service: TheService,
    queries: Annotated[str | None, Query(description=f"Such as `{_EXAMPLE}`.")] = None,
) -> Manifest | dict[str, Result]:
    """The service's manifest or, with `queries`, their results."""
    if queries is not None:
        return await _results(service, name, queries, request)
    return await run_in_threadpool(_manifest, service, name, request)


@reconciling.post("/worlds/{name}/reconcile", openapi_extra=_FORM_BODY)
async def reconcile_form(name: WorldName, request: Request, service: TheService) -> dict[str, Result]:
    """The results of the form's `queries`."""
    if media_type(request) not in _FORMS:
        raise unsupported_type("a form with the field `queries`")
    limited = LimitedRequest(request, limits.BODY_BYTES, "Split the request.")
    async with limited.form(max_files=0, max_fields=8, max_part_size=limits.BODY_BYTES) as form:
        queries = form.get("queries")
    if not isinstance(queries, str):
        raise InputError("invalid_request", f"The form has no `queries`. Send queries={_EXAMPLE}.")
    return await _results(service, name, queries, request)


@reconciling.get("/worlds/{name}/reconcile/suggest")
async def suggest_entities(
    name: WorldName,
    request: Request,
    service: TheService,
    prefix: Search = "",
    cursor: Annotated[int, Query(ge=0, description="How many to skip.")] = 0,
) -> Suggestions:
    """The entities that a search of the dictionary finds."""
    if not prefix.strip():
        await run_in_threadpool(get_world, name, service)
        return Suggestions(result=[])
    _, found = await service.queue.run(partial(search, service, name, prefix), partial(disconnection, request))
    return Suggestions(result=suggestions(found, prefix)[cursor:][:_SUGGESTIONS])


@reconciling.get("/worlds/{name}/reconcile/preview", response_class=HTMLResponse)
def preview_entity(name: WorldName, id: str, request: Request, service: TheService) -> HTMLResponse:
    """A small page about one entity."""
    headers = {"Content-Security-Policy": preview.policy(service.settings.allowed_origins)}
    # OpenRefine 3.6 does not escape the & and + of an id, which is why the manifest puts it last.
    verbatim = unquote(request.url.query.partition("id=")[2])
    try:
        entity = dictionary_of(service, name).get(verbatim) or editing.get_entity(service.storage, name, id)
    except StatusError as error:
        if "text/html" not in request.headers.get("accept", ""):
            raise
        return HTMLResponse(preview.missing_page(error.detail), error.status, headers)
    return HTMLResponse(preview.entity_page(entity), headers=headers)


@reconciling.get("/worlds/{name}/reconcile/address")
def reconciliation_address(name: WorldName, request: Request, service: TheService) -> Address:
    """What to give OpenRefine. With a key set, it holds a token that can reconcile against this world and no more."""
    get_world(name, service)
    return Address(url=_endpoint(service, name, request).address())


async def _results(service: Service, name: str, queries: str, request: Request) -> dict[str, Result]:
    return await service.queue.run(partial(reconcile, service, name, queries), partial(disconnection, request))


def _manifest(service: Service, name: str, request: Request) -> Manifest:
    _, contents = editing.read_contents(service.storage, name)
    return manifest(name, contents, _endpoint(service, name, request))


def _endpoint(service: Service, name: str, request: Request) -> Endpoint:
    return Endpoint(f"{request.base_url}worlds/{name}/reconcile", reconciliation_token(service.settings, name))
