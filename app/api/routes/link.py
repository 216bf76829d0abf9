"""Linking."""

from collections.abc import Callable, Iterator
from functools import partial

import msgspec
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
    reply = await service.queue.run(lambda turn: _ENCODER.encode(answer(turn)), partial(disconnection, request))
    return Response(reply, media_type="application/json")


def _one_by_one(mentions: Iterator[Json]) -> list[msgspec.Raw]:
    """All their candidates at once would fill the memory, wake the garbage collector and keep the GIL for long."""
    return [msgspec.Raw(_ENCODER.encode(mention)) for mention in mentions]


_ENCODER = msgspec.json.Encoder(enc_hook=_one_by_one)
