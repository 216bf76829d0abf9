"""Requests to a service: its key, its errors as exceptions, and patience when it asks for that."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from worldlink.app.errors import Problem, StatusError, quoted
from worldlink.app.library.per_process import PerProcess
from worldlink.index.errors import InputError, UnavailableError

PAUSE_SECONDS = 1.0
CONNECT_SECONDS = 10.0
_REFUSED = 429
# After one of these, the call may or may not have taken effect.
_OUTAGES = (502, 503, 504)


class Connection:
    def __init__(self, url: str, key: str | None, timeout: float, patience: float) -> None:
        self._address = _checked_address(url)
        self.url = str(self._address.copy_with(userinfo=b"")).rstrip("/")
        self._patience = patience
        self._has_answered = False
        headers = {b"Authorization": f"Bearer {key.strip()}".encode()} if key else {}
        timeouts = httpx2.Timeout(timeout, connect=CONNECT_SECONDS)
        self._http = PerProcess(partial(httpx2.Client, base_url=self._address, headers=headers, timeout=timeouts))

    def fetch[Schema: BaseModel](self, schema: type[Schema], method: str, path: str, **request: Any) -> Schema:
        return self.send(schema.model_validate_json, method, path, **request)

    def send[T](self, parse: Callable[[bytes], T], method: str, path: str, **request: Any) -> T:
        with self.stream(method, path, **request) as reply:
            try:
                return parse(reply.read())
            except ValueError as error:
                raise self._foreign("something unexpected") from error

    @contextmanager
    def stream(self, method: str, path: str, *, repeatable: bool = True, **request: Any) -> Iterator[httpx2.Response]:
        """A call that is not `repeatable` is sent again only if the service has refused it."""
        try:
            with closing(self._persist(method, path, repeatable, request)) as reply:
                if not reply.is_success:
                    raise self._failure(reply)
                yield reply
        except httpx2.RequestError as error:
            remedy = "Check the address, and that `worldlink serve` is running."
            raise UnavailableError("service_unavailable", f"No answer from {self.url}: {error!r}. {remedy}") from error

    def close(self) -> None:
        self._http.get().close()

    def _persist(self, method: str, path: str, repeatable: bool, request: dict[str, Any]) -> httpx2.Response:
        http, waited = self._http.get(), 0.0
        while True:
            try:
                reply = http.send(http.build_request(method, path, **request), stream=True)
            except httpx2.NetworkError, httpx2.RemoteProtocolError:
                # A service that has answered before may be restarting. Otherwise the address is likelier to be wrong.
                if not (repeatable and self._has_answered) or waited + (pause := PAUSE_SECONDS) > self._patience:
                    raise
            else:
                self._has_answered = True
                may_retry = reply.status_code == _REFUSED or (repeatable and reply.status_code in _OUTAGES)
                if not may_retry or waited + (pause := _retry_after(reply)) > self._patience:
                    return reply
                reply.close()
            waited += pause
            time.sleep(pause * random.uniform(1, 1.25))  # Clients refused together should not return together.

    def _failure(self, reply: httpx2.Response) -> Exception:
        try:
            return as_error(Problem.model_validate_json(reply.read()))
        except ValidationError:
            moved = f" to {reply.headers['location']}" if reply.has_redirect_location else ""
            return self._foreign(f"{reply.status_code} {reply.reason_phrase}{moved}")

    def _foreign(self, what: str) -> UnavailableError:
        detail = f"{self.url} answered with {what}. Check that it is a worldlink service, and any proxy before it."
        return UnavailableError("unexpected_reply", detail)


def as_error(problem: Problem) -> StatusError:
    return StatusError(problem.status, problem.code, problem.detail)


def segment(name: str) -> str:
    """Dots too: else deleting the entity ".." would be taken for deleting its world."""
    return quote(str(name), safe="").replace(".", "%2E")


def _checked_address(url: str) -> httpx2.URL:
    with suppress(httpx2.InvalidURL):
        if (address := httpx2.URL(url)).scheme in ("http", "https") and address.host:
            return address
    raise InputError("invalid_option", f"{quoted(url)} is no address. Give one such as http://localhost:8000.")


def _retry_after(reply: httpx2.Response) -> float:
    try:
        return max(Retry().parse_retry_after(reply.headers.get("retry-after", "")), PAUSE_SECONDS)
    except InvalidHeader:
        return PAUSE_SECONDS
