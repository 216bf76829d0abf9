"""The snapshot and the index of each generation. Both are caches, made again from the store when they are missing."""

import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from filelock import FileLock

from worldlink.app.settings import Settings, reveal
from worldlink.app.store import entities, sweep
from worldlink.app.store.blobs import BlobGoneError
from worldlink.app.store.database import Database
from worldlink.app.store.worlds import WorldRow
from worldlink.index.dictionary import Dictionary
from worldlink.index.embedded import EmbeddedIndex
from worldlink.index.entity import Entity
from worldlink.index.search import Index
from worldlink.index.snapshot import Snapshot, fingerprint
from worldlink.index.vectors import StaticVectors

if TYPE_CHECKING:
    from worldlink.index.elastic import SearchServer

Progress = Callable[[int], None]


class _Saves(Protocol):
    def save(self, path: Path) -> None: ...


class Generations:
    def __init__(self, settings: Settings, database: Database, vectors: StaticVectors) -> None:
        self.server = _search_server(settings)
        self._database = database
        self._vectors = vectors
        self._fingerprint = fingerprint(vectors)
        self._root = settings.data / "generations"
        self._root.mkdir(exist_ok=True)

    def folder(self, generation: str, *inside: str) -> Path:
        """It is removed, with whatever was left in it, once the generation is out of use."""
        folder = self._root.joinpath(self._name(generation), *inside)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def build_snapshot(self, generation: str, source: Iterable[Entity]) -> Snapshot:
        return self._cached(generation, "snapshot", Snapshot.open, partial(Snapshot.build, source, self._vectors))

    def snapshot(self, world: WorldRow) -> Snapshot:
        return self.build_snapshot(world.generation, entities.read_generation(self._database, world.generation))

    def build_index(self, world: str, generation: str, snapshot: Snapshot, progress: Progress) -> None:
        if self.server:
            self.server.build(world, self._name(generation), snapshot, progress)
        else:
            self._embedded_index(generation, snapshot)

    def dictionary(self, world: WorldRow) -> Dictionary:
        """The generation alone, without the edits since."""
        snapshot = self.snapshot(world)
        if self.server:
            index: Index = self.server.index(world.name, self._name(world.generation))
        else:
            index = self._embedded_index(world.generation, snapshot)
        return Dictionary(snapshot, index, self._vectors)

    def publish(self, world: str, generation: str) -> None:
        if self.server:
            self.server.publish(world, self._name(generation))

    def warm_up(self) -> None:
        """Loads the compiled code that building needs."""
        Dictionary.of([Entity(title="warm up", description="Builds a snapshot and an index.")], self._vectors)

    def prune_files(self) -> None:
        folders = list(self._root.glob("*"))  # Listed first, so that one begun meanwhile is not taken for unused.
        in_use = set().union(*self._in_use().values())
        for folder in folders:
            if folder.name not in in_use:
                shutil.rmtree(folder, ignore_errors=True)

    def prune_search_server(self) -> None:
        if self.server:
            self.server.remove_orphans(self._in_use)

    def _in_use(self) -> dict[str, set[str]]:
        with self._database.read() as connection:
            in_use = sweep.generations_in_use(connection)
        return {world: set(map(self._name, generations)) for world, generations in in_use.items()}

    def _name(self, generation: str) -> str:
        return f"{generation}-{self._fingerprint}"

    def _embedded_index(self, generation: str, snapshot: Snapshot) -> EmbeddedIndex:
        return self._cached(generation, "index", EmbeddedIndex.open, partial(EmbeddedIndex.build, snapshot))

    def _cached[Cached: _Saves](
        self, generation: str, name: str, open_: Callable[[Path], Cached], build: Callable[[], Cached]
    ) -> Cached:
        try:
            path = self.folder(generation) / name
            if (cached := _readable(path, open_)) is not None:
                return cached
            with FileLock(path.with_suffix(".lock")):
                if _readable(path, open_) is None:  # Else another thread or process has just built it.
                    build().save(path)
            return open_(path)
        except FileNotFoundError:
            raise BlobGoneError from None


def _readable[Cached: _Saves](path: Path, open_: Callable[[Path], Cached]) -> Cached | None:
    """A file that was cut short, as by a partial restore, counts as missing."""
    with suppress(FileNotFoundError, ValueError, TypeError, LookupError):
        return open_(path)
    return None


def _search_server(settings: Settings) -> SearchServer | None:
    if settings.elasticsearch_url is None:
        return None
    from worldlink.index.elastic import SearchConfig, SearchServer

    config = SearchConfig(
        url=settings.elasticsearch_url.get_secret_value(),
        api_key=reveal(settings.elasticsearch_api_key),
        username=settings.elasticsearch_username,
        password=reveal(settings.elasticsearch_password),
        ca_certs=settings.elasticsearch_ca_certs,
        prefix=settings.elasticsearch_prefix,
        timeout=settings.elasticsearch_timeout,
    )
    return SearchServer(config)
