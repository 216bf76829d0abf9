"""The review list."""

from functools import partial

from fastapi import Request

from worldlink.app.api.bodies import disconnection
from worldlink.app.api.routing import Paging, TheService, WorldName, router
from worldlink.app.review import review
from worldlink.app.schemas.review import Review
from worldlink.app.schemas.spans import OffsetUnit

writing = router("Documents", "write")
ROUTERS = (writing,)


@writing.get("/worlds/{name}/review")
async def review_mentions(
    name: WorldName, page: Paging, request: Request, service: TheService, offsets: OffsetUnit = "codepoint"
) -> Review:
    """The `limit` least certain unlabelled mentions in some documents from `offset` on. Label them as `picked`."""
    work = partial(review, service, name, page.offset, page.limit, offsets)
    return await service.queue.run(work, partial(disconnection, request))
