"""A world as adaptation reads it: its text, and its labels dealt into parts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from worldlink.index.dictionary import Dictionary
from worldlink.index.document import LabelledDocument
from worldlink.index.vectors import StaticVectors
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.training.masked_words import entry_text

_MOST_ENTITIES = 50_000
_FEW_DOCUMENTS = 20
_TESTING, _CALIBRATING = 0.2, 0.1


class Parts(NamedTuple):
    testing: list[LabelledDocument]
    calibrating: list[LabelledDocument]
    training: list[LabelledDocument]


@dataclass(frozen=True)
class Material:
    dictionary: Dictionary
    documents: Sequence[LabelledDocument]

    @classmethod
    def of(cls, world: LabelledWorld, vectors: StaticVectors) -> Material:
        texts = [document.text for document in world.documents]
        return cls(Dictionary.of(world.entities, vectors).used_in(texts), world.documents)

    @cached_property
    def digest(self) -> str:
        """Tells whether checkpoints were made from the same text and labels."""
        parts = [*self.texts, *(repr(document.labels) for document in self.documents)]
        return blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()

    @cached_property
    def texts(self) -> list[str]:
        """A document that is an entity's description, as in a wiki, comes once."""
        last = self.dictionary.segments[-1]
        numbers = np.random.default_rng(0).permutation(last.offset + len(last.snapshot))[:_MOST_ENTITIES]
        entities = [
            segment.snapshot.entity(row)
            for segment, _, rows in self.dictionary.locate(numbers)
            for row in np.setdiff1d(rows, segment.hidden)
        ]
        described = {entity.description for entity in entities}
        return [*map(entry_text, entities), *(d.text for d in self.documents if d.text not in described)]

    def deal(self, most_held_out: int) -> Parts:
        """By document, unless there are too few. Labels that were picked for being doubtful only train.

        The order comes from the texts alone, so what one adaptation held out, a later one holds out too.
        """
        units = [d for document in self.documents if (d := self._awake(document)).labels]
        if is_split := len(units) < _FEW_DOCUMENTS:
            units = [replace(document, labels=[label]) for document in units for label in document.labels]
        units.sort(key=lambda unit: blake2b(f"{unit.labels[0].start * is_split} {unit.text}".encode()).digest())
        picked, fair = (
            labelled(replace(d, labels=[x for x in d.labels if x.picked == p]) for d in units) for p in (1, 0)
        )
        total = label_count(fair)
        testing = first(fair, min(_TESTING * total, most_held_out))
        calibrating = first(fair[len(testing) :], min(_CALIBRATING * total, most_held_out))
        return Parts(testing, calibrating, picked + fair[len(testing) + len(calibrating) :])

    def _awake(self, document: LabelledDocument) -> LabelledDocument:
        is_known = self.dictionary.numbers(label.entity_id or "" for label in document.labels) >= 0
        awake = [label for label, known in zip(document.labels, is_known, strict=True) if known or not label.entity_id]
        return replace(document, labels=awake)


def labelled(documents: Iterable[LabelledDocument]) -> list[LabelledDocument]:
    return [document for document in documents if document.labels]


def label_count(documents: Sequence[LabelledDocument]) -> int:
    return sum(len(document.labels) for document in documents)


def first(documents: list[LabelledDocument], labels: float) -> list[LabelledDocument]:
    """Those that it takes to have so many labels."""
    before = accumulate((len(document.labels) for document in documents), initial=0)
    return [document for document, count in zip(documents, before, strict=False) if count + 1 <= labels]
