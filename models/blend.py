"""Joins the ranker's probabilities and the cross-encoder's scores into calibrated ones."""

from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, owners
from worldlink.models.ranker import Chances, normalise


class Blend(NamedTuple):
    """Weights of a linear model."""

    ranker: float
    reader: float
    none_ranker: float
    none_bias: float

    def apply(self, starts: Ints, chances: Chances, read: Ints, scores: Floats) -> Chances:
        """The candidates that were `read`, and none, share anew what they had between them. The others keep theirs."""
        before, of_read = chances.candidates[read], owners(starts)[read]
        none = self.none_ranker * chances.none + self.none_bias
        shares = normalise(np.searchsorted(read, starts), self.ranker * before + self.reader * scores, none)
        held = np.log(np.bincount(of_read, np.exp(before, dtype=float), len(none)) + np.exp(chances.none, dtype=float))
        candidates = chances.candidates.copy()
        candidates[read] = shares.candidates + held[of_read]
        return Chances(candidates, (shares.none + held).astype(np.float32))
