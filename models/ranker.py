"""A small network that scores each candidate in view of the others, and scores "none of them" too."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from worldlink.index.arrays import Floats, Ints, owners
from worldlink.index.compiled import compiled


class Chances(NamedTuple):
    """Log-probabilities. Those of a mention's candidates and of its `none` sum to 1."""

    candidates: Floats
    none: Floats


class Ranker(NamedTuple):
    """Each layer sees a candidate's own values, and the highest that any candidate of the mention has."""

    first_own: Floats
    first_highest: Floats
    first_bias: Floats
    second_own: Floats
    second_highest: Floats
    second_bias: Floats
    score: Floats
    direct: Floats
    none: Floats
    none_bias: Floats

    @classmethod
    def load(cls, path: Path) -> Ranker:
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        save_file({name: np.ascontiguousarray(weights) for name, weights in self._asdict().items()}, path)

    def rearranged(self, expected: Sequence[str], given: Sequence[str]) -> Ranker:
        """For other features than it `expected`. One that is new gets no weight, and one that is gone counts as 0."""
        rows = [expected.index(name) if name in expected else -1 for name in given]
        first_own, first_highest, direct = (
            np.concatenate([weights, np.zeros_like(weights[:1])])[rows]
            for weights in (self.first_own, self.first_highest, self.direct)
        )
        return self._replace(first_own=first_own, first_highest=first_highest, direct=direct)

    def rank(self, starts: Ints, features: Floats) -> Chances:
        """The candidates of mention `m` are the rows `starts[m]:starts[m + 1]`."""
        hidden = features @ self.first_own
        _add_and_rectify(starts, hidden, highest(starts, features) @ self.first_highest + self.first_bias)
        last = hidden @ self.second_own
        _add_and_rectify(starts, last, highest(starts, hidden) @ self.second_highest + self.second_bias)
        scores = last @ self.score + features @ self.direct
        return normalise(starts, scores, highest(starts, last) @ self.none + self.none_bias)


def normalise(starts: Ints, scores: Floats, none: Floats) -> Chances:
    of_score = owners(starts)
    top = np.maximum(highest(starts, scores[:, None])[:, 0], none)
    total = top + np.log(np.bincount(of_score, np.exp(scores - top[of_score]), len(none)) + np.exp(none - top))
    return Chances((scores - total[of_score]).astype(np.float32), (none - total).astype(np.float32))


@compiled
def highest(starts: Ints, values: Floats) -> Floats:
    """Of each column, for each mention. 0 for a mention without candidates."""
    out = np.zeros((len(starts) - 1, values.shape[1]), np.float32)
    for mention in range(len(out)):
        for row in range(starts[mention], starts[mention + 1]):
            is_first = row == starts[mention]
            for i in range(values.shape[1]):
                out[mention, i] = values[row, i] if is_first else max(out[mention, i], values[row, i])
    return out


@compiled
def _add_and_rectify(starts: Ints, values: Floats, addends: Floats) -> None:
    for mention in range(len(addends)):
        for row in range(starts[mention], starts[mention + 1]):
            for i in range(values.shape[1]):
                values[row, i] = max(np.float32(0), values[row, i] + addends[mention, i])
