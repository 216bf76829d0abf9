"""The worlds that this process holds open, each following the store's logs."""

from dataclasses import dataclass
from functools import lru_cache

from worldlink.app.store import documents, entities, worlds
from worldlink.app.store.blobs import BlobGoneError
from worldlink.app.store.worlds import WorldRow
from worldlink.app.worlds.slots import Slots
from worldlink.app.worlds.storage import Storage
from worldlink.index.usage import Usage
from worldlink.models.linker import World


@dataclass(frozen=True)
class LoadedWorld:
    row: WorldRow
    world: World


def _as_of(loaded: LoadedWorld | None, row: WorldRow) -> LoadedWorld | None:
    """What is loaded, if it is no older than `row`."""
    is_current = loaded and loaded.row.generation == row.generation and loaded.row.revision >= row.revision
    return loaded if is_current else None


class LoadedWorlds:
    """Keeps the most recently used. A request that holds a world goes on with it after it is evicted."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._slots: Slots[LoadedWorld] = Slots(storage.settings.loaded_worlds)
        self._row_at = lru_cache(storage.settings.loaded_worlds)(lambda name, _version: self._row(name))

    def __len__(self) -> int:
        return len(self._slots)

    def current(self, name: str) -> LoadedWorld:
        """Has every change acknowledged before the call. When there is none to fetch, it costs one query at most."""
        version = self._storage.database.version()
        row = self._row(name) if version is None else self._row_at(name, version)
        slot = self._slots.use(row.id)
        if loaded := _as_of(slot.value, row):
            return loaded
        with slot.lock:
            slot.value = _as_of(slot.value, row) or self._catch_up(slot.value, row)
            return slot.value

    def prune(self) -> None:
        with self._storage.database.read() as connection:
            alive = {row.id for row in worlds.ready(connection)}
        self._slots.keep_only(alive)

    def _row(self, name: str) -> WorldRow:
        with self._storage.database.read() as connection:
            return worlds.get(connection, name)

    def _catch_up(self, old: LoadedWorld | None, seen: WorldRow) -> LoadedWorld:
        if old and old.row.generation == seen.generation:
            world, since = old.world, old.row.revision
        else:
            world, since = World(self._storage.generations.dictionary(seen)), 0
        with self._storage.database.snapshot() as connection:
            row = worlds.get(connection, seen.name)
            if row.generation != seen.generation:
                raise BlobGoneError
            if edits := entities.read_edits(connection, row.id, after=since, through=row.revision).latest:
                world = World(world.dictionary.edited(edits), world.memory)
            if since < row.swept_revision:  # What was removed is no longer known, so all is counted again.
                world, since = World(world.dictionary.with_usage(Usage())), 0
            removed = list(documents.removed_after(connection, row.id, since))
            added = list(documents.added_after(connection, row.id, since))
        return LoadedWorld(row, world.updated(added, removed) if added or removed else world)
