"""64-bit hashes of words and phrases, and open-addressed tables of them. No hash is 0, which marks a free slot."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Ints, Ragged
from worldlink.index.compiled import compiled


@compiled
def mix(state: int | np.int64, value: int | np.int64) -> int:
    """The hash of a sequence that hashed to `state`, with `value` appended."""
    bits = np.uint64(state) * np.uint64(0x100000001B3) + np.uint64(value) + np.uint64(1)
    bits *= np.uint64(0x9E3779B97F4A7C15)
    return np.int64((bits ^ (bits >> np.uint64(29))) | np.uint64(1 << 62))  # type: ignore[return-value]


@compiled
def hash_of(values: Ints, begin: int, end: int) -> int:
    state = mix(0, 0)
    for i in range(begin, end):
        state = mix(state, np.int64(values[i]))
    return state


@compiled
def hash_rows(rows: Ragged) -> Ints:
    hashes = np.empty(len(rows.starts) - 1, np.int64)
    for row in range(len(hashes)):
        hashes[row] = hash_of(rows.values, rows.starts[row], rows.starts[row + 1])
    return hashes


def hash_strings(strings: Iterable[str]) -> Ints:
    """Of the strings exactly as they are."""
    return np.frombuffer(b"".join(blake2b(s.encode(), digest_size=8).digest() for s in strings), np.int64) | 1


@compiled
def slot(keys: Ints, key: int) -> int:
    """Where `key` is, or else the free slot where it belongs."""
    mask = len(keys) - 1
    at = key & mask
    while keys[at] != key and keys[at] != 0:
        at = (at + 1) & mask
    return at


@compiled
def capacity(count: int) -> int:
    """The size of a table that holds `count` keys and is at most half full."""
    size = 2
    while size < 2 * count:
        size *= 2
    return size


class Table(NamedTuple):
    """Finds the position of a key among distinct keys."""

    keys: Ints
    positions: Ints

    @classmethod
    def of(cls, distinct: Ints) -> Table:
        size = capacity(len(distinct))
        table = cls(np.zeros(size, np.int64), np.full(size, -1, np.int32))
        _insert(table, distinct)
        return table

    def find(self, keys: Ints) -> Ints:
        """-1 for a key that is absent."""
        return _find(self.keys, self.positions, keys)

    def in_order(self) -> Ints:
        """The keys, by position."""
        held = np.flatnonzero(self.keys)
        return self.keys[held[np.argsort(self.positions[held])]]


@compiled
def _insert(table: Table, distinct: Ints) -> None:
    for position, key in enumerate(distinct):
        at = slot(table.keys, key)
        table.keys[at] = key
        table.positions[at] = position


@compiled
def _find(keys: Ints, positions: Ints, wanted: Ints) -> Ints:
    found = np.empty(len(wanted), np.int64)
    for i, key in enumerate(wanted):
        found[i] = positions[slot(keys, key)]
    return found
