"""A world's entities, a few at a time."""

from functools import partial
from itertools import islice
from typing import Annotated

from fastapi import Query, Request
from starlette.concurrency import run_in_threadpool

from worldlink.app import limits
from worldlink.app.api.bodies import disconnection
from worldlink.app.api.routing import Page, Paging, TheService, WorldName, router
from worldlink.app.linking.answering import search
from worldlink.app.schemas.worlds import EntitiesToPut, EntityPage, WorldInfo
from worldlink.app.service import Service
from worldlink.app.worlds import editing
from worldlink.index.entity import Entity

reading, writing = router("Entities", "read"), router("Entities", "write")
ROUTERS = (reading, writing)

Search = Annotated[str, Query(max_length=limits.MENTION_CHARACTERS, description="A name or an id to look for.")]


@reading.get("/worlds/{name}/entities")
async def list_entities(
    name: WorldName, page: Paging, request: Request, service: TheService, q: Search = ""
) -> EntityPage:
    """Pages through the dictionary in its own order, or through the best matches of `q`."""
    if not q.strip():
        return await run_in_threadpool(_in_order, service, name, page)
    world, found = await service.queue.run(partial(search, service, name, q), partial(disconnection, request))
    return EntityPage(entities=found[page.offset :][: page.limit], total=len(found), revision=world.revision)


def _in_order(service: Service, name: str, page: Page) -> EntityPage:
    world, contents = editing.read_contents(service.storage, name)
    found = list(islice(contents.starting_at(page.offset), page.limit))
    return EntityPage(entities=found, total=world.entity_count, revision=world.revision)


@reading.get("/worlds/{name}/entities/{id:id}")
def get_entity(name: WorldName, id: str, service: TheService) -> Entity:
    return editing.get_entity(service.storage, name, id)


@writing.post("/worlds/{name}/entities")
def put_entities(name: WorldName, body: EntitiesToPut, service: TheService) -> WorldInfo:
    """Adds or overwrites by id, all or none. The next link on any replica sees them."""
    return WorldInfo.model_validate(editing.put_entities(service.storage, name, body.entities))


@writing.delete("/worlds/{name}/entities/{id:id}", status_code=204)
def delete_entity(name: WorldName, id: str, service: TheService) -> None:
    """Its labels sleep until an entity has that id again."""
    editing.delete_entity(service.storage, name, id)
