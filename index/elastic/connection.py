"""The official client of whichever server answers. The two clients take the same calls and the same bodies."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import elasticsearch
import elasticsearch.helpers
import opensearchpy
import orjson

from worldlink.index.elastic.config import SearchConfig
from worldlink.index.errors import UnavailableError

_POOL_SIZE = 32


@dataclass(frozen=True)
class Client:
    api: Any
    streaming_bulk: Callable[..., Iterable[tuple[bool, dict[str, Any]]]]
    legacy_bm25: bool
    """Elasticsearch, and OpenSearch before 3, multiply a field's BM25 by its `k1 + 1`."""


class Connection:
    """Thread-safe. It connects on first use, and again after an outage, which may have been an upgrade."""

    def __init__(self, config: SearchConfig) -> None:
        self._config = config
        self._client: Client | None = None

    @contextmanager
    def client(self) -> Iterator[Client]:
        """Turns every failure of a call inside it into UnavailableError."""
        try:
            self._client = client = self._client or _connect(self._config)
            yield client
        except (elasticsearch.TransportError, opensearchpy.ConnectionError, opensearchpy.SerializationError) as error:
            self._client = None
            raise self.failure(self._silence(error)) from error
        except (elasticsearch.ApiError, opensearchpy.TransportError) as error:
            if error.status_code in (401, 403):
                complaint = f"refused the credentials ({error.status_code})"
                raise self.failure(complaint, "Check the WORLDLINK_ELASTICSEARCH_* settings.") from error
            raise self.failure(f"refused a request: {str(error)[:300]}") from error

    def failure(self, complaint: str, remedy: str = "Check the server, then try again.") -> UnavailableError:
        detail = f"The search server at {self._config.address} {complaint}. {remedy}"
        return UnavailableError("search_unavailable", detail)

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.api.close()

    def _silence(self, error: Exception) -> str:
        match error:
            case elasticsearch.ConnectionTimeout() | opensearchpy.ConnectionTimeout():
                return f"did not answer within {self._config.timeout:g} seconds"
            case elasticsearch.SSLError() | opensearchpy.SSLError():
                return "failed the TLS handshake (a private authority needs WORLDLINK_ELASTICSEARCH_CA_CERTS)"
            case elasticsearch.SerializationError() | opensearchpy.SerializationError():
                return "answered with something other than JSON"
        return "cannot be reached"


def _connect(config: SearchConfig) -> Client:
    # No retries: a caller is promised an answer within the timeout.
    common: dict[str, Any] = {"hosts": config.address, "headers": config.headers, "max_retries": 0}
    if config.ca_certs:
        common["ca_certs"] = str(config.ca_certs)

    api: Any = elasticsearch.Elasticsearch(
        **common,
        request_timeout=config.timeout,
        connections_per_node=_POOL_SIZE,
        serializer=elasticsearch.OrjsonSerializer(),
    )
    try:
        return Client(api, elasticsearch.helpers.streaming_bulk, _is_legacy(api.info()["version"]))
    except elasticsearch.UnsupportedProductError as error:
        api.close()
        version = error.body.get("version") if isinstance(error.body, dict) else None
        if not isinstance(version, dict) or version.get("distribution") != "opensearch":
            detail = f"{config.address} is neither Elasticsearch nor OpenSearch. Correct WORLDLINK_ELASTICSEARCH_URL."
            raise UnavailableError("search_unavailable", detail) from None
    api = opensearchpy.OpenSearch(**common, timeout=config.timeout, pool_maxsize=_POOL_SIZE, serializer=_OrjsonReader())
    return Client(api, opensearchpy.helpers.streaming_bulk, _is_legacy(version))


def _is_legacy(version: dict[str, str]) -> bool:
    return version.get("distribution") != "opensearch" or int(version["number"].partition(".")[0]) < 3


class _OrjsonReader(opensearchpy.JSONSerializer):
    def loads(self, s: str) -> Any:
        try:
            return orjson.loads(s)
        except orjson.JSONDecodeError as error:
            raise opensearchpy.SerializationError(error) from error
