"""One `_msearch` for a batch of queries."""

from typing import Any

import numpy as np
import orjson

from worldlink.index.arrays import Ints, starts_of
from worldlink.index.elastic import schema
from worldlink.index.elastic.connection import Connection
from worldlink.index.errors import UnavailableError
from worldlink.index.search import Hits, Queries

_WANTED = ",".join(
    f"responses.{path}" for path in ("error.type", "timed_out", "_shards.total", "_shards.successful", "hits.hits.sort")
)


class IndexMissingError(UnavailableError):
    """The server answers, but does not have this index. Building it again is the remedy."""

    def __init__(self, name: str) -> None:
        detail = f"The search server has lost the index '{name}'. Try again once it has been rebuilt from the store."
        super().__init__("index_missing", detail)


class ServerIndex:
    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection = connection
        self._alias = alias

    def search(self, queries: Queries, hidden: Ints) -> Hits:
        found: list[list[int]] = [[] for _ in queries.limits]
        with self._connection.client() as client:
            searches = schema.searches(queries, hidden, client.legacy_bm25)
            if searches:
                body = b"".join(b"{}\n%b\n" % orjson.dumps(search) for search in searches.values())
                replies = client.api.msearch(index=self._alias, body=body, filter_path=_WANTED).get("responses", ())
                if len(replies) != len(searches):
                    raise self._connection.failure(f"answered {len(replies)} of {len(searches)} searches")
                for query, reply in zip(searches, replies, strict=True):
                    found[query] = self._rows(reply)
        rows = np.array([row for rows in found for row in rows], np.int64)
        return Hits(starts_of([len(rows) for rows in found]), rows)

    def _rows(self, reply: dict[str, Any]) -> list[int]:
        """A search that failed, wholly or in part, still comes inside a 200."""
        if error := reply.get("error"):
            if error["type"] == "index_not_found_exception":
                raise IndexMissingError(self._alias)
            raise self._connection.failure(f"failed a search ({error['type']})")
        if reply["timed_out"] or reply["_shards"]["successful"] < reply["_shards"]["total"]:
            raise self._connection.failure("answered a search only in part")
        return [hit["sort"][1] for hit in reply["hits"]["hits"]] if "hits" in reply else []
