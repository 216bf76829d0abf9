"""What a world's labels teach with no training: wordings are remembered, and entities gain a prior."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b

from worldlink.index.document import LabelledDocument, Mention
from worldlink.index.mentions import MAX_CHARACTERS, context

Tally = Mapping[str, Mapping[str | None, int]]
"""How often each key was labelled with each entity. None stands for "not in the dictionary"."""
_PLACE_CHARACTERS = 60


def wording_of(text: str, mention: Mention) -> str:
    return " ".join(text[mention.start : min(mention.end, mention.start + MAX_CHARACTERS)].casefold().split())


def place_of(text: str, mention: Mention) -> str:
    """The same for two mentions only if they are worded and surrounded alike."""
    before, after = context(text, mention, _PLACE_CHARACTERS)
    parts = "\0".join((before, text[mention.start : mention.end], after))
    return blake2b(parts.encode(), digest_size=8).hexdigest()


@dataclass(frozen=True, eq=False)
class LabelMemory:
    """Entities go by id, so a label sleeps while its entity is out of the dictionary."""

    wordings: Tally = field(default_factory=dict)
    places: Tally = field(default_factory=dict)

    def updated(self, added: Iterable[LabelledDocument] = (), removed: Iterable[LabelledDocument] = ()) -> LabelMemory:
        wordings, places = dict(self.wordings), dict(self.places)
        for documents, step in ((added, 1), (removed, -1)):
            for document in documents:
                for label in document.labels:
                    mention = Mention(label.start, label.end)
                    _count(wordings, wording_of(document.text, mention), label.entity_id, step)
                    _count(places, place_of(document.text, mention), label.entity_id, step)
        return LabelMemory(wordings, places)


def _count(tally: dict[str, Mapping[str | None, int]], key: str, entity_id: str | None, step: int) -> None:
    counts = dict(tally.pop(key, {}))  # A copy: the memory that this one came from may still be answering.
    if (count := counts.pop(entity_id, 0) + step) > 0:
        counts[entity_id] = count
    if counts:
        tally[key] = counts
