"""Who may call what: keys when there are any, and otherwise only this machine's own pages and programs."""

import hmac
import ipaddress
from typing import Literal

from pydantic import SecretStr
from starlette.datastructures import Headers

from worldlink.app.errors import StatusError, quoted
from worldlink.app.settings import Settings
from worldlink.index.errors import InputError

Access = Literal["open", "read", "write"]


def has_keys(settings: Settings) -> bool:
    return settings.api_key is not None or settings.read_key is not None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_listening(settings: Settings) -> None:
    if not has_keys(settings) and not is_loopback(settings.host):
        detail = f"Listening on {settings.host!r} would open every world to the network. Set WORLDLINK_API_KEY first."
        raise InputError("key_required", detail)


def check_site(settings: Settings, headers: Headers) -> None:
    """With no key, any page in the user's browser could call the service, directly or by rebinding its own name."""
    if has_keys(settings):
        return
    host = headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name) and name not in settings.allowed_hosts:
        detail = f"The host {quoted(name)} is not this machine. Set WORLDLINK_API_KEY, or WORLDLINK_ALLOWED_HOSTS."
        raise StatusError(403, "forbidden_host", detail)
    origin = headers.get("origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}", *settings.allowed_origins):
        detail = f"A page from {quoted(origin)} may not call this service. List it in WORLDLINK_ALLOWED_ORIGINS."
        raise StatusError(403, "forbidden_origin", detail)


def check_key(settings: Settings, headers: Headers, needed: Access) -> None:
    if needed == "open" or not has_keys(settings):
        return
    scheme, _, token = headers.get("authorization", "").partition(" ")
    sent = token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
    may_write, may_read = _matches(sent, settings.api_key), _matches(sent, settings.read_key)
    if not (may_write or may_read):
        raise StatusError(401, "unauthorized", "The key is missing or wrong. Send `Authorization: Bearer KEY`.")
    if needed == "write" and not may_write:
        detail = "The read key may only link and look up entities. Use WORLDLINK_API_KEY for this call."
        raise StatusError(403, "read_only_key", detail)


def _matches(sent: bytes, key: SecretStr | None) -> bool:
    return key is not None and hmac.compare_digest(sent, key.get_secret_value().encode())
