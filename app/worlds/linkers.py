"""The linkers that this process holds: the base model's, and those of the adapted models last used."""

from worldlink.app.store import models
from worldlink.app.store.worlds import BASE_MODEL
from worldlink.app.worlds.slots import Slots
from worldlink.app.worlds.storage import Storage
from worldlink.models.linker import Linker


class Linkers:
    """A request that holds a linker goes on with it after it is evicted. It closes with its last reference."""

    def __init__(self, storage: Storage, base: Linker) -> None:
        self._storage, self._base = storage, base
        self._slots: Slots[Linker] = Slots(storage.settings.loaded_models)

    def __len__(self) -> int:
        return len(self._slots)

    def get(self, model_id: str) -> Linker:
        if model_id == BASE_MODEL:
            return self._base
        slot = self._slots.use(model_id)
        with slot.lock:
            slot.value = slot.value or self._base.adapted(self._storage.models.fetch(model_id))
            return slot.value

    def prune(self) -> None:
        with self._storage.database.read() as connection:
            alive = set(models.all_ids(connection))
        self._slots.keep_only(alive)
