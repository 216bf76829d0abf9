"""Training examples: labelled mentions with their candidates, found and described by the serving code itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged, concatenate, owners
from worldlink.index.candidates import Retrieval, find_hybrid
from worldlink.index.dictionary import Dictionary
from worldlink.index.mentions import read_mentions
from worldlink.index.vectors import StaticVectors
from worldlink.models.cross_encoder.pairs import LONG, EntrySides, MentionSides, entry_sides, mention_sides
from worldlink.models.features import gather_evidence
from worldlink.models.labelled_world import LabelledWorld


class Lists(NamedTuple):
    """What a ranker learns from."""

    starts: Ints
    features: Floats
    is_right: Ints
    weights: Floats
    """How often to draw each mention."""


class Examples(NamedTuple):
    starts: Ints
    """The candidates of mention `m` are `starts[m]:starts[m + 1]` of the next three fields."""
    features: Floats
    is_right: Ints
    sides: Ints
    """Each candidate's row in `entries`."""
    entries: EntrySides
    mentions: MentionSides

    @property
    def size(self) -> int:
        return len(self.starts) - 1


def make_examples(world: LabelledWorld, vectors: StaticVectors, retrieval: Retrieval = find_hybrid) -> Examples | None:
    """Mentions without candidates teach nothing, and are left out."""
    dictionary = Dictionary.of(world.entities, vectors)
    answers = dictionary.numbers(label.entity_id or "" for document in world.documents for label in document.labels)
    parts, done = [], 0
    for mentions in read_mentions(dictionary, [document.unlabelled() for document in world.documents]):
        candidates = retrieval(dictionary, mentions)
        found = np.flatnonzero(np.diff(candidates.starts))
        if len(found):
            features, best_names = gather_evidence(dictionary, mentions, candidates)
            is_right = (candidates.values == answers[done + owners(candidates.starts)]).astype(np.uint8)
            kept = Ragged(np.unique(candidates.starts), candidates.values)
            parts.append(
                (kept, features.astype(np.float16), is_right, best_names, mention_sides(vectors, mentions, found, LONG))
            )
        done += len(mentions)
    if not parts:
        return None
    candidates, features, is_right, best_names, sides = (concatenate(column) for column in zip(*parts, strict=True))
    entries, which = entry_sides(dictionary, candidates.values, best_names)
    return Examples(candidates.starts, features, is_right, which, entries, sides)


def join(parts: Sequence[Examples]) -> Examples:
    offsets = np.cumsum([0] + [len(part.entries.titles.starts) - 1 for part in parts[:-1]])
    return concatenate([part._replace(sides=part.sides + offset) for part, offset in zip(parts, offsets, strict=True)])
