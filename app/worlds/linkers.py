"""The linkers that this process holds: the base model's, and those of the adapted models last used."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field

from worldlink.app.store import models
from worldlink.app.store.worlds import BASE_MODEL
from worldlink.app.worlds.storage import Storage
from worldlink.models.linker import Linker


@dataclass
class _Slot:
    linker: Linker | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Linkers:
    """A request that holds a linker goes on with it after it is evicted. It closes with its last reference."""

    def __init__(self, storage: Storage, base: Linker) -> None:
        self._storage, self._base = storage, base
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._slots)

    def get(self, model_id: str) -> Linker:
        if model_id == BASE_MODEL:
            return self._base
        with self._lock:
            slot = self._slots.setdefault(model_id, _Slot())
            self._slots.move_to_end(model_id)
            if len(self._slots) > self._storage.settings.loaded_models:
                self._slots.popitem(last=False)
        with slot.lock:
            slot.linker = slot.linker or self._base.adapted(self._storage.models.fetch(model_id))
            return slot.linker

    def prune(self) -> None:
        with self._storage.database.read() as connection:
            alive = set(models.all_ids(connection))
        with self._lock:
            for model_id in self._slots.keys() - alive:
                del self._slots[model_id]
