"""The four modes: settings of one pipeline."""

from dataclasses import dataclass

import numpy as np

from worldlink.index.arrays import Floats, Ints, owners
from worldlink.index.candidates import Retrieval, find_bm25, find_hybrid
from worldlink.models.choices import Mode
from worldlink.models.cross_encoder.pairs import LONG, SHORT, Lengths

CANDIDATES = 64


@dataclass(frozen=True)
class Budget:
    """Which candidates the cross-encoder reads, and how much of each."""

    lengths: Lengths
    most: int = 2 * CANDIDATES
    """Unranked, a dictionary's edits bring their own 64."""
    least_odds: float = 0.0
    """A candidate is read if it is at least this likely, as a share of the first one's probability..."""
    fewest: int = 1
    """...and at least so many are."""

    def choose(self, starts: Ints, chances: Floats) -> Ints:
        """From candidates in falling order, with their log-probabilities."""
        mention = owners(starts)
        place, odds = np.arange(len(mention)) - starts[mention], np.exp(chances - chances[starts[mention]])
        is_contender = (place < self.most) & (odds >= self.least_odds)
        return np.flatnonzero(is_contender & (np.bincount(mention, is_contender)[mention] >= self.fewest))


@dataclass(frozen=True)
class Stages:
    retrieval: Retrieval
    ranked: bool
    budget: Budget | None


MODES: dict[Mode, Stages] = {
    "fast": Stages(find_hybrid, ranked=True, budget=None),
    "balanced": Stages(find_hybrid, ranked=True, budget=Budget(SHORT, most=5, least_odds=0.28, fewest=2)),
    "thorough": Stages(find_hybrid, ranked=True, budget=Budget(SHORT)),
    "paper": Stages(find_bm25, ranked=False, budget=Budget(LONG)),
}
