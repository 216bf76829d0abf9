"""Around every request: its id, the check of its site, its errors, its line in the log and its metrics."""

import logging
import os
import re
import time
from http import HTTPMethod

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from worldlink.app.api.access import check_site
from worldlink.app.api.problems import problem_response
from worldlink.app.errors import Problem
from worldlink.app.logs import request_id
from worldlink.app.service import Service

log = logging.getLogger(__name__)

_USABLE_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")


class RequestMiddleware:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, start, status, code = Headers(scope=scope), time.perf_counter(), 0, None
        given = headers.get("x-request-id", "")
        request_id.set(this_id := given if _USABLE_ID.fullmatch(given) else os.urandom(16).hex())

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", this_id.encode()), _NO_SNIFFING]
            await send(message)

        try:
            check_site(self._service.settings, headers, scope["path"])
            await self._app(scope, receive, send_marked)
        except Exception as error:
            if status:
                raise  # The server then breaks the connection, so that part of a reply is not taken for the whole.
            problem = Problem.of(error)
            code = problem.code
            if problem.status == 500:
                log.exception("unexpected error")
            await problem_response(problem)(scope, receive, send_marked)
        finally:
            self._record(scope, status, code, time.perf_counter() - start)

    def _record(self, scope: Scope, status: int, code: str | None, seconds: float) -> None:
        # The route's pattern, since a path or a query holds users' text.
        route = getattr(scope.get("route"), "path_format", "other")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._service.metrics.requests.labels(method, route, status).observe(seconds)
        fields = {"method": method, "route": route, "status": status, "code": code, "seconds": round(seconds, 4)}
        is_probe = status == 200 and route.startswith(("/health/", "/metrics"))
        log.log(logging.DEBUG if is_probe else logging.INFO, "request", extra={"fields": fields})
