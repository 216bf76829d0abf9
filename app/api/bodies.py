"""Reads a request's body within a limit."""

from typing import Any

from pydantic_core import from_json
from starlette.requests import Request
from starlette.types import Message

from worldlink.app.errors import StatusError


class LimitedRequest(Request):
    """Refuses a body past `limit`, before reading any of it when its length is declared."""

    def __init__(self, request: Request, limit: int, remedy: str) -> None:
        received = 0
        self._parsed: Any = None

        def check(size: int) -> None:
            if size > limit:
                raise StatusError(413, "body_too_large", f"The body is over the limit of {limit:,} bytes. {remedy}")

        async def receive() -> Message:
            nonlocal received
            message = await request.receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        check(int(request.headers.get("content-length", 0)))
        super().__init__(request.scope, receive)

    async def json(self) -> Any:
        """Python's parser takes lone surrogates and endless nesting, and orjson rounds an id of twenty digits."""
        if self._parsed is None:
            if media_type(self) != "application/json":
                raise unsupported_type("`Content-Type: application/json`")
            try:
                self._parsed = from_json(await self.body(), allow_inf_nan=False)
            except ValueError as error:
                raise invalid_json(str(error)) from None
        return self._parsed


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def unsupported_type(wanted: str) -> StatusError:
    return StatusError(415, "unsupported_media_type", f"This call does not take that kind of body. Send {wanted}.")


def invalid_json(fault: str) -> StatusError:
    return StatusError(400, "invalid_json", f"The body is not valid JSON: {fault}. Send well-formed UTF-8 JSON.")


async def disconnection(request: Request) -> None:
    """Returns when the client has gone."""
    while (await request.receive())["type"] != "http.disconnect":
        pass
