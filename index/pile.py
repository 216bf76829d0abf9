"""Joins parts as `concatenate` does, but as they come, so that the parts and the whole are never in memory at once."""

from typing import Any

import numpy as np


class Pile:
    """Of arrays of one type, or of named tuples of them. A large bytearray grows without being copied."""

    def __init__(self, name: str = "") -> None:
        self._name, self._bytes, self._fields = name, bytearray(), list[Pile]()
        self._last: Any = None

    def add(self, part: Any) -> None:
        if isinstance(part, tuple):
            self._fields = self._fields or [Pile(name) for name in part._fields]  # type: ignore[attr-defined]
            for pile, field in zip(self._fields, part, strict=True):
                pile.add(field)
        else:
            if self._name == "starts" and self._bytes:
                part = part[1:] + self.whole()[-1]
            self._bytes += part.tobytes()
        self._last = part

    def whole(self) -> Any:
        """Nothing can be added while this is in use."""
        if self._fields:
            return type(self._last)(*(pile.whole() for pile in self._fields))
        return np.frombuffer(self._bytes, self._last.dtype).reshape(-1, *self._last.shape[1:])
