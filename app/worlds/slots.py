"""A bounded set of things that are slow to load, which keeps the most recently used."""

import threading
from collections import OrderedDict
from collections.abc import Set
from dataclasses import dataclass, field


@dataclass
class Slot[T]:
    """Whoever fills it holds its lock, so that loading one thing keeps no other waiting."""

    value: T | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Slots[T]:
    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._slots: OrderedDict[str, Slot[T]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._slots)

    def use(self, key: str) -> Slot[T]:
        with self._lock:
            slot = self._slots.setdefault(key, Slot())
            self._slots.move_to_end(key)
            if len(self._slots) > self._most:
                self._slots.popitem(last=False)
            return slot

    def keep_only(self, keys: Set[str]) -> None:
        with self._lock:
            for key in self._slots.keys() - keys:
                del self._slots[key]
