"""Tells browsers whose pages may read the replies (CORS)."""

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from worldlink.app.api.access import LOOPBACK_ORIGIN, is_reconciliation


class CrossOriginMiddleware:
    """Listed origins may call anything. This machine's other pages, such as OpenRefine's, may only reconcile."""

    def __init__(self, app: ASGIApp, origins: list[str]) -> None:
        def allowing(regex: str | None) -> ASGIApp:
            return CORSMiddleware(
                app,
                allow_origins=origins,
                allow_origin_regex=regex,
                allow_methods=["*"],
                allow_headers=["*"],
                expose_headers=["Location", "Retry-After", "X-Request-ID"],
            )

        self._reconciliation = allowing(LOOPBACK_ORIGIN.pattern)
        self._rest = allowing(None) if origins else app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._reconciliation if is_reconciliation(scope.get("path", "")) else self._rest
        await app(scope, receive, send)
