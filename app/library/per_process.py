"""For what does not survive a fork or a pickle: a linker's threads, a client's sockets."""

import os
from collections.abc import Callable
from typing import Any


class PerProcess[T]:
    """Made at once, so that a fault shows early, and made again in any other process that asks for it."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made = {os.getpid(): make()}

    def get(self) -> T:
        if (process := os.getpid()) not in self._made:
            self._made[process] = self._make()
        return self._made[process]

    def __getstate__(self) -> dict[str, Any]:
        return {"_make": self._make, "_made": {}}
