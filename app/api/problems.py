"""Every error as application/problem+json."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from worldlink.app.errors import AbandonedError, Problem, StatusError
from worldlink.app.schemas.validation import explain

MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}
_OF_THE_ROUTER = {
    404: ("not_found", "There is no such route. /docs lists them."),
    405: ("method_not_allowed", "The route does not take this method. /docs lists those that it does."),
}


def problem_response(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    all_headers = {**_HEADERS.get(problem.status, {}), **(headers or {})}
    return Response(problem.model_dump_json(), problem.status, all_headers, MEDIA_TYPE)


async def _invalid_request(_: Request, error: RequestValidationError) -> Response:
    faults = [fault | {"loc": fault["loc"][1:]} for fault in error.errors()]  # Without "body" or "query".
    return problem_response(Problem.of(explain(faults)))


async def _http_error(_: Request, error: HTTPException) -> Response:
    unreadable = ("invalid_body", f"The body cannot be read: {error.detail.rstrip('.')}. Correct it and retry.")
    code, detail = _OF_THE_ROUTER.get(error.status_code, unreadable)
    return problem_response(Problem.of(StatusError(error.status_code, code, detail)), error.headers)


async def _client_gone(*_: object) -> Response:
    return problem_response(Problem.of(AbandonedError()))


# For the framework's own errors. The middleware answers all others.
HANDLERS: dict[Any, Any] = {
    RequestValidationError: _invalid_request,
    HTTPException: _http_error,
    ClientDisconnect: _client_gone,
}
