"""Linking."""

from collections.abc import Callable
from functools import partial

import orjson
from fastapi import Request, Response

from worldlink.app.api.bodies import disconnection
from worldlink.app.api.routing import DirectRoute, TheService, router
from worldlink.app.linking.answering import answer_batch, answer_one
from worldlink.app.linking.documents import Json
from worldlink.app.linking.queue import Turn
from worldlink.app.schemas.link import BatchReply, BatchRequest, LinkReply, LinkRequest
from worldlink.app.service import Service

reading = router("Linking", "read", DirectRoute)
ROUTERS = (reading,)


@reading.post("/link", response_model=LinkReply)
async def link(body: LinkRequest, request: Request, service: TheService) -> Response:
    """Links the mentions of one text."""
    return await _queued(service, request, partial(answer_one, service, body))


@reading.post("/link/batch", response_model=BatchReply)
async def link_batch(body: BatchRequest, request: Request, service: TheService) -> Response:
    """Links the mentions of many texts. A text's answer does not depend on the others."""
    return await _queued(service, request, partial(answer_batch, service, body))


async def _queued(service: Service, request: Request, answer: Callable[[Turn], Json]) -> Response:
    reply = await service.queue.run(lambda turn: orjson.dumps(answer(turn)), partial(disconnection, request))
    return Response(reply, media_type="application/json")
