"""What a dictionary says of its words and entities as a whole: how rare a word is, and how often an entity is named."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, owners
from worldlink.index.hashing import Table
from worldlink.index.phrases import Citations


class Counts(NamedTuple):
    """How many entities have each key."""

    table: Table
    counts: Ints
    entities: Ints
    """One number: how many were counted."""

    @classmethod
    def of(cls, keys: Ints, entities: int) -> Counts:
        """`keys` holds each key once for each entity that has it."""
        distinct, counts = np.unique(keys, return_counts=True)
        return cls(Table.of(distinct), np.append(counts, 0).astype(np.int32), np.array([entities]))

    def plus(self, keys: Ints, step: int) -> Counts:
        """Each of `keys` changes its count by `step`."""
        distinct, which = np.unique(np.append(self.table.in_order(), keys), return_inverse=True)
        steps = np.append(self.counts[:-1], np.full(len(keys), step))
        return Counts(Table.of(distinct), np.bincount(which, steps, len(distinct) + 1).astype(np.int32), self.entities)


def count(parts: Sequence[Counts], keys: Ints) -> Ints:
    # An absent key's position, -1, reads the 0 that ends `counts`.
    return np.add.reduce([part.counts[part.table.find(keys)] for part in parts])


def rarity(parts: Sequence[Counts], terms: Ints) -> Floats:
    """IDF, scaled to lie between 0 and 1 in a dictionary of any size."""
    total = sum(int(part.entities[0]) for part in parts) + 2
    return (np.log(total / (np.maximum(count(parts, terms), 1) + 0.5)) / np.log(total)).astype(np.float32)


def cited_names(citations: Citations, capitalised_only: bool) -> Ints:
    """Each name once for each description that holds it."""
    kept = citations.capitalised >= capitalised_only
    rows, phrases = owners(citations.starts)[kept], citations.phrases[kept]
    _, firsts = np.unique(phrases + rows, return_index=True)  # Hashes lie far apart, so the sum tells pairs apart.
    return phrases[firsts]
