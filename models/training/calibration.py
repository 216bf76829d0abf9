"""Fits a mode's Blend, on scores from models that never saw the worlds scored."""

from typing import NamedTuple

import numpy as np
import torch

from worldlink.index.arrays import Bools, Floats, Ints, Ragged, owners, spans
from worldlink.models.blend import Blend
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import Separators
from worldlink.models.modes import CANDIDATES, Budget
from worldlink.models.ranker import Chances, normalise
from worldlink.models.ranking import Ranking
from worldlink.models.training.cross_encoder import read
from worldlink.models.training.examples import Examples

_ONE_IN = 16


class Readings(NamedTuple):
    """The candidates that a mode read: those of mention `m` are `starts[m]:starts[m + 1]` of the next three fields."""

    starts: Ints
    chances: Floats
    scores: Floats
    is_right: Ints
    none: Floats
    counts: Bools
    """Whether the mention counts."""


def take_readings(
    network: FullTransformer,
    examples: Examples,
    chances: Chances | None,
    mentions: Ints,
    budget: Budget,
    separators: Separators,
) -> Readings:
    """Reads what the mode would of these mentions. Now and then the right candidate is taken out first."""
    starts, rows = spans(examples.starts[mentions], examples.starts[mentions + 1])
    is_withheld = (examples.is_right[rows] > 0) & (owners(starts) % _ONE_IN == _ONE_IN - 1)
    starts, rows = np.searchsorted(np.flatnonzero(~is_withheld), starts), rows[~is_withheld]
    ranking = Ranking.even(Ragged(starts, rows))
    if chances:
        ranking = ranking._replace(chances=normalise(starts, chances.candidates[rows], chances.none[mentions]))
    (starts, rows), _, (before, none) = ranking.best(CANDIDATES)
    chosen = budget.choose(starts, before)
    scores, is_right = read(network, examples, rows[chosen], budget.lengths, separators), examples.is_right[rows]
    # Where the answer is among the unread, no sharing out among the read is right or wrong.
    is_unread = np.bincount(np.delete(owners(starts), chosen), np.delete(is_right, chosen), len(mentions)) > 0
    return Readings(np.searchsorted(chosen, starts), before[chosen], scores, is_right[chosen], none, ~is_unread)


def fit_blend(readings: Readings, ranked: bool) -> Blend:
    """Where no ranker ran, its probabilities are even, and get no weight."""
    starts, chances, scores, is_right, none, counts = (torch.from_numpy(column.astype(float)) for column in readings)
    lists = torch.repeat_interleave(starts.diff().long())
    values = torch.tensor([0.7, 0.3, 0.7, 0.0], dtype=torch.float64, requires_grad=True)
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
