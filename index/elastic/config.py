"""Where the search server is, and how to sign in to it."""

import re
import ssl
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path

from urllib3.util import Url, parse_url

from worldlink.index.errors import InputError


@dataclass(frozen=True)
class SearchConfig:
    url: str = field(repr=False)
    api_key: str | None = field(default=None, repr=False)
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_certs: Path | None = None
    prefix: str = "worldlink"
    timeout: float = 10

    def __post_init__(self) -> None:
        try:
            url = parse_url(self.url)
        except ValueError:
            url = Url()
        if url.scheme not in ("http", "https") or not url.host:
            raise _invalid("URL", "is not an HTTP address. Write it as https://host:9200")
        if url.auth:
            raise _invalid("URL", "holds a password. Move it to WORLDLINK_ELASTICSEARCH_USERNAME and _PASSWORD")
        # No dot: it separates the parts of an index's name, so that no prefix can reach the indexes of another.
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,62}", self.prefix):
            raise _invalid("PREFIX", "is not valid. Use up to 63 lower-case letters, digits, '-' and '_'")
        if self.api_key and self.username:
            raise _invalid("API_KEY", "is set together with a user name. Keep one of the two")
        if bool(self.username) != bool(self.password):
            raise _invalid("USERNAME", "and WORLDLINK_ELASTICSEARCH_PASSWORD go together. Set both or neither")
        if self.ca_certs and url.scheme != "https":
            raise _invalid("CA_CERTS", "is set, but the URL is not encrypted. Begin the URL with https://")
        if self.ca_certs:
            try:
                ssl.create_default_context(cafile=self.ca_certs)
            except OSError as error:
                raise _invalid("CA_CERTS", f"cannot be read ({error.strerror}). Name a file in PEM format") from None

    @property
    def address(self) -> str:
        """The URL with its port, which the two clients would guess differently."""
        url = parse_url(self.url)
        return url._replace(port=url.port or (443 if url.scheme == "https" else 80)).url.rstrip("/")

    @property
    def headers(self) -> dict[str, str]:
        if self.api_key:
            return {"authorization": f"ApiKey {self.api_key}"}
        if self.username:  # The clients' own options take no password outside ASCII.
            return {"authorization": "Basic " + b64encode(f"{self.username}:{self.password}".encode()).decode()}
        return {}


def _invalid(setting: str, complaint: str) -> InputError:
    return InputError("invalid_setting", f"WORLDLINK_ELASTICSEARCH_{setting} {complaint}.")
