"""What a new dictionary adds, changes and removes."""

from collections.abc import Iterable, Iterator
from itertools import islice

from worldlink.app.errors import StatusError, quoted
from worldlink.app.schemas.jobs import Changes
from worldlink.app.worlds.contents import Contents
from worldlink.index.entity import Entity

_SHOWN = 10


class Comparison:
    def __init__(self, old: Contents) -> None:
        self.changes = Changes()
        self._old = old

    def watch(self, new: Iterable[Entity], *, force: bool) -> Iterator[Entity]:
        """Passes the entities on. After the last, `changes` is complete, and too great a loss raises."""
        changes, kept = self.changes, set()
        for entity in new:
            old = self._old.get(entity.id)
            if old is None:
                changes.added += 1
            else:
                kept.add(entity.id)
                changes.changed += old != entity
            yield entity
        before = len(self._old)
        changes.removed = before - len(kept)
        changes.unchanged = len(kept) - changes.changed
        removed = (entity.id for entity in self._old.starting_at(0) if entity.id not in kept)
        changes.first_removed = list(islice(removed, min(changes.removed, _SHOWN)))
        if changes.removed * 5 > before and not force:
            raise StatusError(
                409,
                "too_many_removed",
                f"The new dictionary lacks {changes.removed:,} of the {before:,} ids, such as "
                f"{quoted(changes.first_removed[0])}, so the old one stays. Check the file and its id column, "
                "or send it again with ?force=true.",
            )
