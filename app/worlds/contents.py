"""A dictionary's entities as a user sees them: a generation with the edits since laid over it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from worldlink.app.store.entities import Edits
from worldlink.index.entity import Entity
from worldlink.index.hashing import hash_strings
from worldlink.index.snapshot import Snapshot


def overlay(generation: Iterable[Entity], edits: Edits) -> Iterator[Entity]:
    """In the order of a dict that had the same edits, so a merge moves nothing between two pages."""
    pending = {entity_id: entity for entity_id, entity in edits.latest.items() if entity}
    yield from (pending.pop(entity.id, entity) for entity in generation if entity.id not in edits.deleted)
    yield from pending.values()


@dataclass(frozen=True)
class Contents:
    snapshot: Snapshot
    edits: Edits

    def __len__(self) -> int:
        hidden = len(self._rows(self.edits.latest))
        return len(self.snapshot) - hidden + sum(entity is not None for entity in self.edits.latest.values())

    def get(self, entity_id: str) -> Entity | None:
        if entity_id in self.edits.latest:
            return self.edits.latest[entity_id]
        row = self._rows([entity_id]).get(entity_id)
        return None if row is None else self.snapshot.entity(row)

    def starting_at(self, offset: int) -> Iterator[Entity]:
        """Reads none of the entities before it."""
        size, start = len(self.snapshot), offset
        for row in sorted(self._rows(self.edits.deleted).values()):
            start += row <= start
        overwritten = self._rows(self.edits.latest.keys() - self.edits.deleted)
        ahead = {key: entity for key, entity in self.edits.latest.items() if overwritten.get(key, start) >= start}
        rest = overlay(map(self.snapshot.entity, range(start, size)), Edits(ahead, self.edits.deleted))
        return islice(rest, max(start - size, 0), None)

    def _rows(self, ids: Collection[str]) -> dict[str, int]:
        """Of those that the generation has."""
        rows = self.snapshot.ids.find(hash_strings(ids)).tolist()
        return {entity_id: row for entity_id, row in zip(ids, rows, strict=True) if row >= 0}
