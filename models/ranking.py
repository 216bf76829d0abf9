"""Mentions' candidates with their probabilities, as they pass from one stage of the pipeline to the next."""

from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Ints, Ragged, owners, spans
from worldlink.models.ranker import Chances, normalise


class Ranking(NamedTuple):
    candidates: Ragged
    """Their numbers in the dictionary."""
    best_names: Ints
    chances: Chances

    @classmethod
    def even(cls, candidates: Ragged) -> "Ranking":
        zeros = np.zeros(len(candidates.values), np.float32)
        chances = normalise(candidates.starts, zeros, np.zeros(len(candidates.starts) - 1, np.float32))
        return cls(candidates, zeros.astype(np.int64), chances)

    def best(self, count: int) -> "Ranking":
        """At most `count` for each mention, the likeliest first."""
        (starts, numbers), (scores, none) = self.candidates, self.chances
        order = np.lexsort((-scores, owners(starts)))
        kept_starts, kept = spans(starts[:-1], np.minimum(starts[1:], starts[:-1] + count))
        kept = order[kept]
        return Ranking(Ragged(kept_starts, numbers[kept]), self.best_names[kept], Chances(scores[kept], none))
