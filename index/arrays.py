"""Ragged rows as flat arrays, which compiled code can read and a file can hold."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


class Ragged(NamedTuple):
    """Row `r` is `values[starts[r]:starts[r + 1]]`."""

    starts: Ints
    values: NDArray[Any]

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]], dtype: type = np.int64) -> Ragged:
        return cls(starts_of([len(row) for row in rows]), np.fromiter(chain.from_iterable(rows), dtype))

    @classmethod
    def of_bytes(cls, rows: Sequence[bytes]) -> Ragged:
        return cls(starts_of([len(row) for row in rows]), np.frombuffer(bytearray().join(rows), np.uint8))

    @classmethod
    def of_strings(cls, rows: Iterable[str]) -> Ragged:
        return cls.of_bytes([row.encode() for row in rows])

    def row(self, row: int) -> NDArray[Any]:
        return self.values[self.starts[row] : self.starts[row + 1]]

    def take(self, rows: Ints) -> Ragged:
        starts, positions = spans(self.starts[rows], self.starts[rows + 1])
        return Ragged(starts, self.values[positions])

    def strings(self, rows: Ints) -> list[str]:
        """Decoded in one go, between bytes that UTF-8 never has."""
        starts, positions = spans(self.starts[rows], self.starts[rows + 1] + 1)
        joined = self.values.take(positions, mode="clip")
        joined[starts[1:] - 1] = 0xFF
        return str(joined.data, "utf-8", "surrogateescape").split("\udcff")[:-1]


def starts_of(lengths: Sequence[int] | Ints) -> Ints:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=starts[1:])
    return starts


def owners(starts: Ints) -> Ints:
    """The row of each value."""
    return np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])


def spans(begins: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The ranges `begins[i]:ends[i]` as ragged rows: their starts, and their values."""
    starts = starts_of(ends - begins)
    return starts, np.arange(starts[-1]) + (begins - starts[:-1]).repeat(ends - begins)


def grouped(rows: Ints, values: NDArray[Any], count: int) -> Ragged:
    """`count` rows, each with the values that `rows` assigns to it, in their order."""
    return Ragged(starts_of(np.bincount(rows, minlength=count)), values[np.argsort(rows, kind="stable")])


def concatenate(parts: Sequence[Any]) -> Any:
    """Joins arrays, or named tuples of them field by field. A field called `starts` holds offsets."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if isinstance(first, np.ndarray):
        return np.concatenate(parts)
    columns = zip(first._fields, zip(*parts, strict=True), strict=True)
    return type(first)(*(_join_starts(c) if name == "starts" else concatenate(c) for name, c in columns))


def _join_starts(parts: Sequence[Ints]) -> Ints:
    return starts_of(np.concatenate([np.diff(starts) for starts in parts]))
