"""Fits a mode's Blend, on scores from models that never saw the worlds scored."""

from typing import NamedTuple

import numpy as np
import torch

from worldlink.index.arrays import Floats, Ints
from worldlink.models.blend import Blend


class Readings(NamedTuple):
    """The candidates that a mode read: those of mention `m` are `starts[m]:starts[m + 1]` of the next three fields."""

    starts: Ints
    chances: Floats
    scores: Floats
    is_right: Ints
    none: Floats
    weights: Floats


def fit_blend(readings: Readings, ranked: bool) -> Blend:
    """Where no ranker ran, its probabilities are even, and get no weight."""
    starts, chances, scores, is_right, none, weights = (torch.from_numpy(column.astype(float)) for column in readings)
    lists = torch.repeat_interleave(starts.diff().long())
    values = torch.tensor([0.7, 0.3, 0.7, 0.0], dtype=torch.float64, requires_grad=True)
    used = torch.tensor([ranked, True, ranked, True])
    prior = values.detach().clone()
    optimiser = torch.optim.LBFGS([values], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        ranker, reader, none_ranker, none_bias = values * used
        margins = ranker * chances + reader * scores - (none_ranker * none + none_bias)[lists]
        totals = torch.ones_like(none).index_add(0, lists, margins.clamp(max=50).exp()).log()
        losses = totals.index_add(0, lists, -margins * is_right) * weights / weights.mean()
        value = (losses.sum() + (values - prior).square().sum()) / len(losses)  # The prior matters for tiny data alone.
        optimiser.zero_grad()
        value.backward()
        return value

    if len(lists):
        optimiser.step(loss)
    return Blend(*np.round((values * used).detach().numpy(), 4).tolist())
