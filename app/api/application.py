"""Puts the routes, the middleware and the documentation together."""

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from worldlink.app.api.cross_origin import CrossOriginMiddleware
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
    app.add_middleware(CrossOriginMiddleware, origins=service.settings.allowed_origins)
    return app
