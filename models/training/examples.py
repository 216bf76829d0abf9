"""Training examples: labelled mentions with their candidates, found and described by the serving code itself."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Bools, Floats, Ints, Ragged, concatenate, owners, spans
from worldlink.index.candidates import Retrieval, find_hybrid
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import LabelledDocument
from worldlink.index.mentions import Mentions, read_mentions
from worldlink.models.cross_encoder.pairs import LONG, EntrySides, MentionSides, entry_sides, mention_sides
from worldlink.models.features import Evidence, gather_evidence
from worldlink.models.ranker import Chances, Ranker

Gather = Callable[[Mentions], tuple[Ragged, Evidence]]


class Lists(NamedTuple):
    """What a ranker learns from."""

    starts: Ints
    features: Floats
    is_right: Ints
    weights: Floats
    """How often to draw each mention."""


class Examples(NamedTuple):
    starts: Ints
    """The candidates of mention `m` are `starts[m]:starts[m + 1]` of the next four fields."""
    features: Floats
    is_right: Ints
    numbers: Ints
    sides: Ints
    """Each candidate's row in `entries`."""
    entries: EntrySides
    mentions: MentionSides
    labels: Ints
    """Which of its documents' labels each mention is."""

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def is_answerable(self) -> Bools:
        return np.add.reduceat(self.is_right, self.starts[:-1]) > 0

    def chances(self, ranker: Ranker, mentions: Ints | None = None, out: Chances | None = None) -> Chances:
        """Of all mentions, or of some, which are written to `out`."""
        out = out or Chances(np.empty(len(self.is_right), np.float32), np.empty(self.size, np.float32))
        mentions = np.arange(self.size) if mentions is None else mentions
        for some in np.array_split(mentions, 1 + len(mentions) // 1000):
            starts, rows = spans(self.starts[some], self.starts[some + 1])
            out.candidates[rows], out.none[some] = ranker.rank(starts, self.features[rows].astype(np.float32))
        return out


def with_features(dictionary: Dictionary, retrieval: Retrieval = find_hybrid) -> Gather:
    def gather(mentions: Mentions) -> tuple[Ragged, Evidence]:
        candidates = retrieval(dictionary, mentions)
        return candidates, gather_evidence(dictionary, mentions, candidates)

    return gather


def make_examples(
    dictionary: Dictionary, documents: Sequence[LabelledDocument], gather: Gather | None = None
) -> Examples | None:
    """Mentions without candidates teach nothing, and are left out."""
    answers = dictionary.numbers(label.entity_id or "" for document in documents for label in document.labels)
    gather, parts, done = gather or with_features(dictionary), [], 0
    for mentions in read_mentions(dictionary, [document.unlabelled() for document in documents]):
        candidates, (features, best_names) = gather(mentions)
        if len(found := np.flatnonzero(np.diff(candidates.starts))):
            is_right = (candidates.values == answers[done + owners(candidates.starts)]).astype(np.uint8)
            kept = Ragged(np.unique(candidates.starts), candidates.values)
            sides = mention_sides(dictionary.vectors, mentions, found, LONG)
            parts.append((kept, features.astype(np.float16), is_right, best_names, sides, done + found))
        done += len(mentions)
    if not parts:
        return None
    candidates, features, is_right, best_names, sides, labels = map(concatenate, zip(*parts, strict=True))
    entries, which = entry_sides(dictionary, candidates.values, best_names)
    return Examples(candidates.starts, features, is_right, candidates.values, which, entries, sides, labels)


def join(parts: Sequence[Examples]) -> Examples:
    offsets = np.cumsum([0] + [len(part.entries.titles.starts) - 1 for part in parts[:-1]])
    return concatenate([part._replace(sides=part.sides + offset) for part, offset in zip(parts, offsets, strict=True)])
