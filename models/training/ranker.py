"""Trains a Ranker: a softmax over each mention's candidates and "none"."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from worldlink.index.arrays import Floats, owners, spans
from worldlink.models.ranker import Ranker
from worldlink.models.training.examples import Lists
from worldlink.models.training.optimising import Schedule, optimise

RATE = 4e-3
_BATCH = 256


class Network(nn.Module):
    """Ranker.rank in torch, on standardised features."""

    def __init__(self, features: int, width: int, dropout: float) -> None:
        super().__init__()
        self.first_own, self.first_highest = nn.Linear(features, width), nn.Linear(features, width, bias=False)
        self.second_own, self.second_highest = nn.Linear(width, width // 2), nn.Linear(width, width // 2, bias=False)
        self.score, self.direct = nn.Linear(width // 2, 1, bias=False), nn.Linear(features, 1, bias=False)
        self.none, self.dropout = nn.Linear(width // 2, 1), dropout

    def forward(self, features: torch.Tensor, lists: torch.Tensor, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        rows = torch.arange(len(lists), device=lists.device)
        starts = torch.searchsorted(lists, torch.arange(count, device=lists.device))

        def highest(values: torch.Tensor) -> torch.Tensor:
            # With its gradient, four times as quick as scatter_reduce.
            return functional.embedding_bag(rows, values, starts, mode="max")

        def drop(values: torch.Tensor) -> torch.Tensor:
            # The same units for all of a mention's candidates: else the noise would decide among them.
            return (
                values * functional.dropout(values.new_ones(count, values.shape[1]), self.dropout, self.training)[lists]
            )

        features = drop(features)
        hidden = functional.relu(
            self.first_own(features) + self.first_highest(highest(features)).index_select(0, lists)
        )
        last = functional.relu(self.second_own(hidden) + self.second_highest(highest(hidden)).index_select(0, lists))
        return (self.score(last) + self.direct(features))[:, 0], self.none(highest(last))[:, 0]

    @torch.no_grad()
    def imitate(self, ranker: Ranker, mean: Floats, spread: Floats) -> None:
        """The reverse of `export`. Units that a narrower ranker lacks keep their random inputs, and feed nothing."""
        for layer in (self.score, self.none):
            layer.weight.zero_()
        for layer in (self.second_own, self.second_highest):
            layer.weight[: len(ranker.second_bias)] = 0
        known = {
            "first_own.weight": ranker.first_own.T * spread,
            "first_highest.weight": ranker.first_highest.T * spread,
            "first_own.bias": ranker.first_bias + mean @ (ranker.first_own + ranker.first_highest),
            "second_own.weight": ranker.second_own.T,
            "second_highest.weight": ranker.second_highest.T,
            "second_own.bias": ranker.second_bias,
            "score.weight": ranker.score[None],
            "direct.weight": ranker.direct[None] * spread,
            "none.weight": ranker.none[None],
            "none.bias": ranker.none_bias - mean @ ranker.direct,
        }
        for name, values in known.items():
            self.get_parameter(name)[tuple(map(slice, values.shape))] = torch.from_numpy(values)

    def export(self, mean: Floats, spread: Floats) -> Ranker:
        """With the standardisation folded into the weights."""
        w = {name: value.detach().cpu().numpy().T for name, value in self.state_dict().items()}
        own, highest, direct = (
            w[f"{name}.weight"] / spread[:, None] for name in ("first_own", "first_highest", "direct")
        )
        return Ranker(
            first_own=own,
            first_highest=highest,
            first_bias=w["first_own.bias"] - mean @ (own + highest),
            second_own=w["second_own.weight"],
            second_highest=w["second_highest.weight"],
            second_bias=w["second_own.bias"],
            score=w["score.weight"][:, 0],
            direct=direct[:, 0],
            none=w["none.weight"][:, 0],
            none_bias=w["none.bias"] + mean @ direct,
        )


def train_ranker(
    lists: Lists,
    schedule: Schedule,
    device: torch.device,
    *,
    start: Ranker | None = None,
    width: int = 96,
    dropout: float = 0.3,
    unanswerable: float = 0.0,
) -> Ranker:
    """In the share `unanswerable` of the lists drawn, the right candidate is taken out."""
    sample = lists.features[:: 1 + len(lists.features) // 200_000].astype(np.float32)
    mean, spread = sample.mean(0), sample.std(0) + np.float32(0.1)
    features, shift, scale = (torch.from_numpy(array).to(device) for array in (lists.features, mean, spread))
    cumulative = np.cumsum(lists.weights / lists.weights.sum())
    torch.manual_seed(schedule.seed)
    network = Network(len(mean), width, dropout)
    if start:
        network.imitate(start, mean, spread)
    network.to(device)

    def loss_of(chance: np.random.Generator) -> torch.Tensor:
        drawn = np.searchsorted(cumulative, chance.random(_BATCH) * cumulative[-1])
        starts, rows = spans(lists.starts[drawn], lists.starts[drawn + 1])
        of_row, is_right = owners(starts), lists.is_right[rows] > 0
        kept = ~(is_right & (chance.random(_BATCH) < unanswerable)[of_row])
        row, of, right = (torch.from_numpy(array[kept]).to(device) for array in (rows, of_row, is_right))
        scores, none = network((features[row].float() - shift) / scale, of, _BATCH)
        top = none.detach().scatter_reduce(0, of, scores.detach(), "amax")
        total = top + (none - top).exp().index_add(0, of, (scores - top[of]).exp()).log()
        return (total - none.index_add(0, of, (scores - none[of]) * right)).mean()

    optimise(network, loss_of, schedule, decay=0.1)
    return network.export(mean, spread)
