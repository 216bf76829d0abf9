"""Filling a new index."""

from collections.abc import Callable

import orjson

from worldlink.index.elastic import schema
from worldlink.index.elastic.connection import Connection
from worldlink.index.search import Indexable

_CHUNK_ROWS, _CHUNK_BYTES = 2000, 5 << 20
# A server that is too busy is asked again after 0.25 s, 0.5 s and so on: for about a minute in all.
_FIRST_BACKOFF, _RETRIES = 0.25, 8


def load(connection: Connection, alias: str, snapshot: Indexable, progress: Callable[[int], None]) -> None:
    """Returns once every row can be found."""
    with connection.client() as client:
        results = client.streaming_bulk(
            client.api,
            schema.documents(snapshot.bags),
            expand_action_callback=lambda row: ({"index": {"_id": str(row[schema.ROW])}}, orjson.dumps(row).decode()),
            index=alias,
            # Were the index deleted meanwhile, a write to its own name would make it anew, with guessed mappings.
            require_alias=True,
            chunk_size=_CHUNK_ROWS,
            max_chunk_bytes=_CHUNK_BYTES,
            initial_backoff=_FIRST_BACKOFF,
            max_retries=_RETRIES,
            raise_on_error=False,  # Else a row that meets a 429 is not tried again.
            filter_path="items.*.status,items.*.error",
        )
        for done, (succeeded, result) in enumerate(results, 1):
            if not succeeded:
                error = result["index"]["error"]
                raise connection.failure(f"refused an entity ({error['type']}: {error.get('reason')})")
            if done % _CHUNK_ROWS == 0:
                progress(done)
        # A search pays for each segment that it looks into.
        client.api.indices.forcemerge(index=alias, max_num_segments=1)
        refreshed = client.api.indices.refresh(index=alias)
        count = client.api.count(index=alias)["count"]
    if refreshed["_shards"]["failed"] or count != len(snapshot):
        raise connection.failure(f"did not finish loading: it holds {count} of {len(snapshot)} entities")
    progress(count)
