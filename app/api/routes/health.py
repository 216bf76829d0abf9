"""Health and metrics."""

import asyncio
from collections.abc import Callable
from typing import Literal

from fastapi import Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from worldlink.app.api.problems import problem_response
from worldlink.app.api.routing import TheService, router
from worldlink.app.errors import Problem
from worldlink.index.errors import UnavailableError, WorldlinkError

probes, reading = router("Health", "open"), router("Health", "read")
ROUTERS = (probes, reading)

Checks = dict[str, Literal["ok", "down"]]


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    checks: Checks = {}


class NotReady(Problem):
    checks: Checks


@probes.get("/health/live")
async def live() -> Health:
    """The process answers."""
    return Health()


@probes.get("/health/ready", response_model=Health)
async def ready(service: TheService) -> Health | Response:
    """The database answers, and so does the search server if there is one. If not, a 503 whose `checks` say which."""
    pings = {"database": service.database.ping}
    if server := service.storage.generations.server:
        pings["search_server"] = server.ping
    # Not in the routes' threads, which an outage may have filled.
    outcomes = await asyncio.gather(*(asyncio.to_thread(_check, ping) for ping in pings.values()))
    checks: Checks = dict(zip(pings, outcomes, strict=True))
    if down := [name.replace("_", " ") for name, outcome in checks.items() if outcome == "down"]:
        detail = f"No answer from the {' or the '.join(down)}. The service recovers by itself once there is one."
        return problem_response(NotReady(checks=checks, **dict(Problem.of(UnavailableError("not_ready", detail)))))
    return Health(checks=checks)


def _check(ping: Callable[[], None]) -> Literal["ok", "down"]:
    try:
        ping()
    except WorldlinkError:
        return "down"
    return "ok"


@reading.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(service: TheService) -> Response:
    """For Prometheus."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
