"""Puts the routes, the middleware and the documentation together."""

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware

from worldlink.app.api.middleware import RequestMiddleware
from worldlink.app.api.openapi import describe_api
from worldlink.app.api.problems import HANDLERS
from worldlink.app.api.routes import all_routes
from worldlink.app.service import Service


def create_app(service: Service) -> FastAPI:
    # Offline: a script from another site would run in /docs with the power to read and change every world.
    app = FastAPIOffline(title="worldlink", redoc_url=None, redirect_slashes=False, exception_handlers=HANDLERS)
    app.state.service = service
    app.openapi = describe_api  # type: ignore[method-assign]
    app.include_router(all_routes())
    app.add_middleware(RequestMiddleware, service=service)
    if origins := service.settings.allowed_origins:
        exposed = ["Location", "Retry-After", "X-Request-ID"]
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"], expose_headers=exposed
        )
    return app
