"""Who may call what: keys when there are any, and otherwise only this machine's own pages and programs."""

import hmac
import ipaddress
import re
from functools import lru_cache
from typing import Literal

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.requests import Request

from worldlink.app.errors import StatusError, quoted
from worldlink.app.settings import Settings
from worldlink.index.errors import InputError

Access = Literal["open", "reconcile", "read", "write"]
LOOPBACK_ORIGIN = re.compile(r"https?://(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?")
_RECONCILIATION = re.compile(r"/worlds/[^/]+/reconcile(/[a-z]+)?")


def has_keys(settings: Settings) -> bool:
    return settings.api_key is not None or settings.read_key is not None


@lru_cache
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_reconciliation(path: str) -> bool:
    """No route under these paths changes anything."""
    return _RECONCILIATION.fullmatch(path) is not None


def reconciliation_token(settings: Settings, world: str) -> str | None:
    """OpenRefine sends no header, and saves a service's address in projects that get shared: no place for a key."""
    if (key := settings.read_key or settings.api_key) is None:
        return None
    return hmac.digest(key.get_secret_value().encode(), f"reconcile {world}".encode(), "sha256")[:16].hex()


def check_listening(settings: Settings) -> None:
    if not has_keys(settings) and not is_loopback(settings.host):
        detail = f"Listening on {settings.host!r} would open every world to the network. Set WORLDLINK_API_KEY first."
        raise InputError("key_required", detail)


def check_site(settings: Settings, headers: Headers, path: str) -> None:
    """With no key, any page in the user's browser could call the service, directly or by rebinding its own name."""
    if has_keys(settings):
        return
    host = headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name) and name not in settings.allowed_hosts:
        detail = f"The host {quoted(name)} is not this machine. Set WORLDLINK_API_KEY, or WORLDLINK_ALLOWED_HOSTS."
        raise StatusError(403, "forbidden_host", detail)
    origin = headers.get("origin")
    if origin is None or (is_reconciliation(path) and LOOPBACK_ORIGIN.fullmatch(origin)):
        return
    if origin.lower() not in (f"http://{host}", f"https://{host}", *settings.allowed_origins):
        detail = f"A page from {quoted(origin)} may not call this service. List it in WORLDLINK_ALLOWED_ORIGINS."
        raise StatusError(403, "forbidden_origin", detail)


def check_key(settings: Settings, request: Request, needed: Access) -> None:
    if needed == "open" or not has_keys(settings) or (needed == "reconcile" and _has_token(settings, request)):
        return
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    sent = token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
    may_write, may_read = _matches(sent, settings.api_key), _matches(sent, settings.read_key)
    if not (may_write or may_read):
        detail = "The key is missing or wrong. Send `Authorization: Bearer KEY`."
        if needed == "reconcile":
            detail += " Give OpenRefine the address from GET /worlds/{name}/reconcile/address."
        raise StatusError(401, "unauthorized", detail)
    if needed == "write" and not may_write:
        detail = "The read key may only link and look up entities. Use WORLDLINK_API_KEY for this call."
        raise StatusError(403, "read_only_key", detail)


def _has_token(settings: Settings, request: Request) -> bool:
    token = reconciliation_token(settings, request.path_params["name"])
    return token is not None and hmac.compare_digest(request.query_params.get("token", "").encode(), token.encode())


def _matches(sent: bytes, key: SecretStr | None) -> bool:
    return key is not None and hmac.compare_digest(sent, key.get_secret_value().encode())
