"""What every route has: a rule of access that is applied before its body is read, and a limit on that body."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.convertors import PathConvertor, register_url_convertor

from worldlink.app import limits
from worldlink.app.api.access import Access, check_key
from worldlink.app.api.bodies import LimitedRequest
from worldlink.app.errors import quoted
from worldlink.app.service import Service
from worldlink.index.errors import InputError


class _AnyId(PathConvertor):
    regex = r"[\s\S]+"  # An id may hold slashes, and even line breaks.


register_url_convertor("id", _AnyId())

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

_KEYS: dict[Access, list[str]] = {
    "open": [],
    "reconcile": ["apiKey", "readKey", "token"],
    "read": ["apiKey", "readKey"],
    "write": ["apiKey"],
}


class GuardedRoute(APIRoute):
    """A dependency would not do: FastAPI reads the whole body before it runs any."""

    access: ClassVar[Access]

    def get_route_handler(self) -> Handler:
        handler = self._handler()

        async def guarded(request: Request) -> Response:
            check_key(request.app.state.service.settings, request, self.access)
            if self.access == "write" and request.method != "GET":
                self._check_options(request)
            if self.body_field:
                request = LimitedRequest(request, limits.BODY_BYTES, "Split the request.")
                if self.body_field.field_info.is_required() or await request.body():
                    await request.json()  # Here, because FastAPI would replace the error with a vaguer one.
            return await handler(request)

        return guarded

    def _handler(self) -> Handler:
        return super().get_route_handler()

    def _check_options(self, request: Request) -> None:
        """A misspelt `dry_run` must not make the change for real. Ignoring `wait` or `force` does no harm."""
        known = [parameter.alias for parameter in self.dependant.query_params]
        if unknown := request.query_params.keys() - {*known, "wait", "force"}:
            remedy = f"Its options are {', '.join(known)}." if known else "It takes none."
            detail = f"This call has no option {quoted(min(unknown))}, so nothing was changed. {remedy}"
            raise InputError("invalid_request", detail)


class DirectRoute(GuardedRoute):
    """For an endpoint that takes `body`, `request` and `service`, and returns a `Response`.

    FastAPI's general way to find an endpoint's arguments is a good part of a short request's time.
    """

    def _handler(self) -> Handler:
        general = super()._handler()
        (field,) = self.dependant.body_params

        async def direct(request: Request) -> Response:
            if (sent := await request.json()) is None:  # FastAPI has its own words for a missing body.
                return await general(request)
            body, faults = field.validate(sent, loc=("body",))
            if faults:
                raise RequestValidationError(faults)
            return await self.endpoint(body=body, request=request, service=request.app.state.service)

        return direct


def router(tag: str, needs: Access, kind: type[GuardedRoute] = GuardedRoute) -> APIRouter:
    class Route(kind):  # type: ignore[valid-type, misc]
        access = needs

        def __init__(self, *arguments: Any, openapi_extra: dict[str, Any] | None = None, **options: Any) -> None:
            extra: dict[str, Any] = {"security": [{key: []} for key in _KEYS[needs]]} | (openapi_extra or {})
            super().__init__(*arguments, openapi_extra=extra, **options)

    return APIRouter(tags=[tag], route_class=Route)


async def _service(request: Request) -> Service:
    return request.app.state.service


@dataclass(frozen=True)
class Page:
    offset: int
    limit: int


async def _page(
    offset: Annotated[int, Query(ge=0, le=2**53)] = 0, limit: Annotated[int, Query(ge=1, le=limits.PAGE_ITEMS)] = 100
) -> Page:
    return Page(offset, limit)


TheService = Annotated[Service, Depends(_service)]
Paging = Annotated[Page, Depends(_page)]
WorldName = Annotated[str, Path(examples=["example"])]
