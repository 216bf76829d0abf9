"""A dictionary's entities as a user sees them: a generation with the edits since laid over it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from worldlink.app.store.entities import Edits
from worldlink.index.entity import Entity
from worldlink.index.hashing import hash_strings
from worldlink.index.snapshot import Snapshot


def overlay(generation: Iterable[Entity], edits: Edits) -> Iterator[Entity]:
    """An overwritten entity keeps its place and new ones come last, so merging edits moves nothing."""
    pending = dict(edits)
    yield from filter(None, (pending.pop(entity.id, entity) for entity in generation))
    yield from filter(None, pending.values())


@dataclass(frozen=True)
class Contents:
    snapshot: Snapshot
    edits: Edits

    def __contains__(self, entity_id: str) -> bool:
        if entity_id in self.edits:
            return self.edits[entity_id] is not None
        return bool(self._rows([entity_id]))

    def __len__(self) -> int:
        hidden = len(self._rows(self.edits))
        return len(self.snapshot) - hidden + sum(entity is not None for entity in self.edits.values())

    def get(self, entity_id: str) -> Entity | None:
        if entity_id in self.edits:
            return self.edits[entity_id]
        row = self._rows([entity_id]).get(entity_id)
        return None if row is None else self.snapshot.entity(row)

    def starting_at(self, offset: int) -> Iterator[Entity]:
        """Reads none of the entities before it."""
        size, rows, start = len(self.snapshot), self._rows(self.edits), offset
        for deleted in sorted(row for entity_id, row in rows.items() if self.edits[entity_id] is None):
            start += deleted <= start
        ahead = {entity_id: entity for entity_id, entity in self.edits.items() if rows.get(entity_id, start) >= start}
        return islice(overlay(map(self.snapshot.entity, range(start, size)), ahead), max(start - size, 0), None)

    def _rows(self, ids: Collection[str]) -> dict[str, int]:
        """Of those that the generation has."""
        rows = self.snapshot.ids.find(hash_strings(ids)).tolist()
        return {entity_id: row for entity_id, row in zip(ids, rows, strict=True) if row >= 0}
