"""A dictionary as it stands: a large snapshot, and a small one of the edits made since."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints
from worldlink.index.embedded import EmbeddedIndex
from worldlink.index.entity import Entity
from worldlink.index.hashing import hash_strings
from worldlink.index.search import Index
from worldlink.index.snapshot import Snapshot
from worldlink.index.statistics import rarity
from worldlink.index.usage import Usage
from worldlink.index.vectors import StaticVectors


class Segment(NamedTuple):
    snapshot: Snapshot
    searcher: Index
    hidden: Ints
    """The rows that were deleted or overwritten, sorted."""
    offset: int
    """An entity's number in the dictionary is its row plus this."""

    def numbers(self, rows: Ints) -> Ints:
        """-1 for a row that is hidden, or -1."""
        is_hidden = np.isin(rows, self.hidden) if len(self.hidden) else False
        return np.where((rows < 0) | is_hidden, -1, rows + self.offset)


class Dictionary:
    """Never changes, so threads can share one: an edit makes another."""

    def __init__(
        self, snapshot: Snapshot, index: Index, vectors: StaticVectors, edits: Mapping[str, Entity | None] | None = None
    ) -> None:
        self.vectors, self.usage = vectors, Usage()
        self._edits = dict(edits or {})
        rows = snapshot.ids.find(hash_strings(self._edits))
        self.segments = [Segment(snapshot, index, np.sort(rows[rows >= 0]), 0)]
        if written := [entity for _, entity in sorted(self._edits.items()) if entity]:
            delta = Snapshot.build(written, vectors, base=snapshot)
            self.segments.append(Segment(delta, EmbeddedIndex.build(delta), rows[:0], len(snapshot)))

    @classmethod
    def of(cls, entities: Iterable[Entity], vectors: StaticVectors) -> Dictionary:
        snapshot = Snapshot.build(entities, vectors)
        return cls(snapshot, EmbeddedIndex.build(snapshot), vectors)

    def edited(self, edits: Mapping[str, Entity | None]) -> Dictionary:
        """None deletes. The cost grows with the edits held, not with the dictionary."""
        base = self.segments[0]
        edited = Dictionary(base.snapshot, base.searcher, self.vectors, {**self._edits, **edits})
        return edited.with_usage(self.usage)

    def with_usage(self, usage: Usage) -> Dictionary:
        twin = copy.copy(self)
        twin.usage = usage
        return twin

    def used_in(self, texts: Sequence[str], step: int = 1) -> Dictionary:
        """Only the large snapshot's names are counted, so the order of texts and edits does not matter."""
        return self.with_usage(self.usage.counting(texts, self.segments[0].snapshot.phrases, step)) if texts else self

    def __len__(self) -> int:
        return sum(len(segment.snapshot) - len(segment.hidden) for segment in self.segments)

    def get(self, entity_id: str) -> Entity | None:
        for segment, _, rows in self.locate(self.numbers([entity_id])):
            return segment.snapshot.entity(rows[0])
        return None

    def numbers(self, ids: Iterable[str]) -> Ints:
        """-1 for an id that is not in the dictionary."""
        return self.numbers_by_key(hash_strings(ids))

    def numbers_by_key(self, keys: Ints) -> Ints:
        return np.maximum.reduce([segment.numbers(segment.snapshot.ids.find(keys)) for segment in self.segments])

    def locate(self, numbers: Ints) -> Iterator[tuple[Segment, Ints, Ints]]:
        """Each segment that holds any of these entities, with their positions in `numbers` and their rows."""
        for segment in self.segments:
            rows = numbers - segment.offset
            positions = np.flatnonzero((rows >= 0) & (rows < len(segment.snapshot)))
            if len(positions):
                yield segment, positions, rows[positions]

    def ids_and_titles(self, numbers: Ints) -> tuple[list[str], list[str]]:
        distinct, which = np.unique(numbers, return_inverse=True)
        ids, titles = np.empty((2, len(distinct)), object)
        for segment, positions, rows in self.locate(distinct):
            ids[positions] = segment.snapshot.entries.ids.strings(rows)
            titles[positions] = segment.snapshot.entries.titles.strings(rows)
        return ids[which].tolist(), titles[which].tolist()

    def rarity(self, terms: Ints) -> Floats:
        return rarity([segment.snapshot.statistics.in_entries for segment in self.segments], terms)
