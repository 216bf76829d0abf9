"""Fits a mode's Blend, on scores from models that never saw the worlds scored."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from worldlink.index.arrays import Bools, Floats, Ints, Ragged, owners, spans
from worldlink.models.blend import Blend
from worldlink.models.modes import CANDIDATES, Budget, Stages
from worldlink.models.ranker import Chances, normalise
from worldlink.models.ranking import Ranking
from worldlink.models.training.cross_encoder import Reader

CONTENDERS = 12
"""Beyond so many, the ranker leaves a candidate too little probability to bear on calibration."""
_ONE_IN = 16
_USUAL = Blend(0.7, 0.3, 0.7, 0.0)


class Readings(NamedTuple):
    """The candidates that a mode read: those of mention `m` are `starts[m]:starts[m + 1]` of the next three fields."""

    starts: Ints
    chances: Floats
    scores: Floats
    is_right: Ints
    none: Floats
    counts: Bools
    """Whether the mention counts."""


def take_readings(reader: Reader, chances: Chances | None, mentions: Ints, budget: Budget) -> Readings:
    """Reads what the mode would of these mentions. Now and then the right candidate is taken out first."""
    examples = reader.examples
    starts, rows = spans(examples.starts[mentions], examples.starts[mentions + 1])
    is_withheld = (examples.is_right[rows] > 0) & (owners(starts) % _ONE_IN == _ONE_IN - 1)
    starts, rows = np.searchsorted(np.flatnonzero(~is_withheld), starts), rows[~is_withheld]
    ranking = Ranking.even(Ragged(starts, rows))
    if chances:
        ranking = ranking._replace(chances=normalise(starts, chances.candidates[rows], chances.none[mentions]))
    (starts, rows), _, (before, none), _ = ranking.best(CANDIDATES)
    chosen = budget.choose(starts, before)
    scores, is_right = reader.read(rows[chosen], budget.lengths), examples.is_right[rows]
    # Where the answer is among the unread, no sharing out among the read is right or wrong.
    is_unread = np.bincount(np.delete(owners(starts), chosen), np.delete(is_right, chosen), len(mentions)) > 0
    return Readings(np.searchsorted(chosen, starts), before[chosen], scores, is_right[chosen], none, ~is_unread)


def calibrate(reader: Reader, chances: Chances, mentions: Ints, stages: Stages, prior: Blend = _USUAL) -> Blend:
    assert stages.budget
    budget = replace(stages.budget, most=min(stages.budget.most, CONTENDERS)) if stages.ranked else stages.budget
    readings = take_readings(reader, chances if stages.ranked else None, mentions, budget)
    return fit_blend(readings, stages.ranked, prior)


def fit_blend(readings: Readings, ranked: bool, start: Blend = _USUAL) -> Blend:
    """Where no ranker ran, its probabilities are even, and get no weight."""
    starts, chances, scores, is_right, none, counts = (torch.from_numpy(column.astype(float)) for column in readings)
    lists = torch.repeat_interleave(starts.diff().long())
    values = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    used = torch.tensor([ranked, True, ranked, True])
    prior = values.detach().clone()
    optimiser = torch.optim.LBFGS([values], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        ranker, reader, none_ranker, none_bias = values * used
        margins = ranker * chances + reader * scores - (none_ranker * none + none_bias)[lists]
        totals = torch.ones_like(none).index_add(0, lists, margins.clamp(max=50).exp()).log()
        losses = totals.index_add(0, lists, -margins * is_right) * counts
        value = (losses.sum() + (values - prior).square().sum()) / len(losses)  # The prior matters for tiny data alone.
        optimiser.zero_grad()
        value.backward()
        return value

    if len(lists):
        optimiser.step(loss)
    return Blend(*np.round((values * used).detach().numpy(), 4).tolist())
