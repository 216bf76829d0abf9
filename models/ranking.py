"""Mentions' candidates with their probabilities, as they pass from one stage of the pipeline to the next."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged
from worldlink.index.compiled import compiled
from worldlink.index.dictionary import Dictionary
from worldlink.index.mentions import Mentions
from worldlink.models.features import gather_evidence
from worldlink.models.ranker import Chances, Ranker, normalise
from worldlink.models.recall import Recall


@dataclass(frozen=True, slots=True)
class Explanation:
    """How a candidate came by its confidence. A stage that did not look at it gives None."""

    name: str
    """Its title or alias that is most like the mention."""
    ranker: float | None = None
    """The ranker's probability."""
    labels: float | None = None
    """That probability, weighed against the world's labels."""
    cross_encoder: float | None = None
    """The cross-encoder's score. It is no probability: compare it with those of the mention's other candidates."""


class Ranking(NamedTuple):
    candidates: Ragged
    """Their numbers in the dictionary."""
    best_names: Ints
    chances: Chances
    notes: Mapping[str, Floats] = MappingProxyType({})
    """By field of Explanation: what that stage made of each candidate, or NaN where it did not look."""

    @classmethod
    def even(cls, candidates: Ragged) -> Ranking:
        zeros = np.zeros(len(candidates.values), np.float32)
        chances = normalise(candidates.starts, zeros, np.zeros(len(candidates.starts) - 1, np.float32))
        return cls(candidates, zeros.astype(np.int64), chances)

    def best(self, count: int) -> Ranking:
        """At most `count` for each mention, the likeliest first."""
        (starts, numbers), (scores, none) = self.candidates, self.chances
        kept_starts, kept = _likeliest(starts, scores, count)
        notes = {stage: values[kept] for stage, values in self.notes.items()}
        return Ranking(Ragged(kept_starts, numbers[kept]), self.best_names[kept], Chances(scores[kept], none), notes)

    def noting(self, stage: str, values: Floats, rows: Ints | slice = slice(None)) -> Ranking:
        noted = np.full(len(self.best_names), np.nan)
        noted[rows] = values
        return self._replace(notes={**self.notes, stage: noted})

    def explanations(self, dictionary: Dictionary) -> list[Explanation]:
        scores = {
            stage: [None if math.isnan(value) else value for value in values.round(5).tolist()]
            for stage, values in self.notes.items()
        }
        return [
            Explanation(name, **{stage: values[row] for stage, values in scores.items()})
            for row, name in enumerate(self.matched_names(dictionary))
        ]

    def matched_names(self, dictionary: Dictionary) -> list[str]:
        """For each candidate, its title or alias that is most like the mention."""
        distinct, which = np.unique(self.candidates.values, return_inverse=True)
        names = {
            position: segment.snapshot.entity(row).names
            for segment, positions, rows in dictionary.locate(distinct)
            for position, row in zip(positions.tolist(), rows.tolist(), strict=True)
        }
        return [names[entity][name] for entity, name in zip(which.tolist(), self.best_names.tolist(), strict=True)]


@compiled
def _likeliest(starts: Ints, scores: Floats, count: int) -> Ragged:
    """An insertion sort, which keeps equals in order and is quickest on what is short and nearly sorted."""
    kept = Ragged(np.zeros(len(starts), np.int64), np.empty(len(scores) + 1, np.int64))
    for mention in range(len(starts) - 1):
        first = end = kept.starts[mention]
        for row in range(starts[mention], starts[mention + 1]):
            at = end
            while at > first and scores[kept.values[at - 1]] < scores[row]:
                kept.values[at] = kept.values[at - 1]
                at -= 1
            kept.values[at], end = row, min(end + 1, first + count)
        kept.starts[mention + 1] = end
    return Ragged(kept.starts, kept.values[: kept.starts[-1]])


class Rankers(NamedTuple):
    """The ranker, and the one that weighs its answer against labels, as they apply to one world."""

    dictionary: Dictionary
    recall: Recall
    ranker: Ranker
    memory_ranker: Ranker

    def rank(self, mentions: Mentions, candidates: Ragged) -> tuple[Ranking, Floats]:
        """Also each candidate's FEATURES or, where the world has labels, its MEMORY_FEATURES."""
        if self.recall:
            (candidates, evidence), ranker = self.recall.gather(mentions, candidates, self.ranker), self.memory_ranker
        else:
            evidence, ranker = gather_evidence(self.dictionary, mentions, candidates), self.ranker
        chances = ranker.rank(candidates.starts, evidence.features)
        return Ranking(candidates, evidence.best_names, chances), evidence.features
