"""The indexes of one deployment, from their making to their removal.

    PREFIX.WORLD.GENERATION.ATTEMPT   an index; each attempt to build a generation has its own
    PREFIX.WORLD.GENERATION           an alias, given to the first attempt that is whole; searches go through it
    PREFIX.WORLD                      an alias of the generation in use

A search names its generation because rows mean nothing in any other: a request that began before a dictionary was
replaced must end on the old index.
"""

import re
import secrets
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from worldlink.index.elastic import schema
from worldlink.index.elastic.config import SearchConfig
from worldlink.index.elastic.connection import Connection
from worldlink.index.elastic.loading import load
from worldlink.index.elastic.searching import IndexMissingError, ServerIndex
from worldlink.index.errors import UnavailableError
from worldlink.index.search import Index, Indexable

_PART = "[a-z0-9_-]+"
_INDEX_NAME = re.compile(rf"(?P<alias>{_PART}\.(?P<world>{_PART})\.(?P<generation>{_PART}))\.[0-9a-f]{{8}}")
# Merging the segments of a large index takes minutes, and no user's request waits for it.
_LOADING_TIMEOUT = 600


@dataclass(frozen=True)
class _Attempt:
    index: str
    world: str
    generation: str
    aliases: Collection[str]
    whole: bool


class SearchServer:
    """Thread-safe, and safe beside other processes with the same prefix. Every failure is an UnavailableError."""

    def __init__(self, config: SearchConfig) -> None:
        self._prefix = config.prefix
        self._connection = Connection(config)
        self._loading = Connection(replace(config, timeout=max(config.timeout, _LOADING_TIMEOUT)))

    def index(self, world: str, generation: str) -> Index:
        return ServerIndex(self._connection, self._name(world, generation))

    def build(
        self, world: str, generation: str, snapshot: Indexable, progress: Callable[[int], None] = lambda done: None
    ) -> None:
        """Does nothing if this generation is there. `progress` gets the rows loaded, and may raise to abort."""
        if self._whole_index(world, generation):
            return
        alias = self._name(world, generation)
        index = f"{alias}.{secrets.token_hex(4)}"
        loading = f"{index}.loading"
        try:
            with self._loading.client() as client:
                client.api.indices.create(index=index, body={**schema.INDEX, "aliases": {loading: {}}})
            load(self._loading, loading, snapshot, progress)
            self._change_aliases([_removal(index, loading), _addition(index, alias)])
        except UnavailableError:
            if not self._whole_index(world, generation):  # Else another process was quicker.
                raise
        finally:
            with suppress(UnavailableError):  # What is left is an orphan.
                attempts = self._attempts(alias)
                if any(attempt.whole for attempt in attempts):
                    self._delete(attempt.index for attempt in attempts if not attempt.whole)
                else:
                    self._delete([index])

    def publish(self, world: str, generation: str) -> None:
        """Moves the world's alias to this generation, in one step."""
        index = self._whole_index(world, generation)
        if not index:
            raise IndexMissingError(self._name(world, generation))
        alias = self._name(world)
        old = [attempt.index for attempt in self._attempts(alias) if alias in attempt.aliases]
        self._change_aliases([*(_removal(other, alias) for other in old if other != index), _addition(index, alias)])

    def remove_orphans(self, keep: Callable[[], Mapping[str, Collection[str]]]) -> None:
        """`keep` gives each world's generations that are in use or being built."""
        attempts = self._attempts(self._prefix)
        kept = keep()  # After the listing, or an index begun between the two would look like an orphan.
        finished = {(attempt.world, attempt.generation) for attempt in attempts if attempt.whole}
        self._delete(
            attempt.index
            for attempt in attempts
            if attempt.generation not in kept.get(attempt.world, ())
            or (not attempt.whole and (attempt.world, attempt.generation) in finished)
        )

    def ping(self) -> None:
        with self._connection.client() as client:
            client.api.info()

    def close(self) -> None:
        self._connection.close()
        self._loading.close()

    def _name(self, *parts: str) -> str:
        if not all(re.fullmatch(_PART, part) for part in parts):
            raise ValueError(f"{parts} cannot be part of an index's name: each must match {_PART}.")
        return ".".join((self._prefix, *parts))

    def _attempts(self, under: str) -> list[_Attempt]:
        with self._connection.client() as client:
            listing = client.api.indices.get_alias(index=f"{under}.*")
        return [
            _Attempt(index, name["world"], name["generation"], about["aliases"], name["alias"] in about["aliases"])
            for index, about in listing.items()
            if (name := _INDEX_NAME.fullmatch(index))
        ]

    def _whole_index(self, world: str, generation: str) -> str | None:
        return next((attempt.index for attempt in self._attempts(self._name(world, generation)) if attempt.whole), None)

    def _change_aliases(self, actions: list[dict[str, Any]]) -> None:
        with self._connection.client() as client:
            client.api.indices.update_aliases(body={"actions": actions})

    def _delete(self, indexes: Iterable[str]) -> None:
        with self._connection.client() as client:
            for index in indexes:
                client.api.indices.delete(index=index, ignore_unavailable=True)


def _addition(index: str, alias: str) -> dict[str, Any]:
    # An alias has one write index at most, so of two processes that race to give it out, one fails.
    return {"add": {"index": index, "alias": alias, "is_write_index": True}}


def _removal(index: str, alias: str) -> dict[str, Any]:
    # Without `must_exist`, the other actions would go ahead when this one has nothing to remove.
    return {"remove": {"index": index, "alias": alias, "must_exist": True}}
