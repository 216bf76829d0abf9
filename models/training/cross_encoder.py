"""Fine-tunes a reader of pairs with the paper's softmax over candidates."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from worldlink.index.arrays import Floats, Ints, owners, spans
from worldlink.models.cross_encoder.changes import save_changes
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import LONG, SHORT, Lengths, Pairs, Separators, assemble
from worldlink.models.training.examples import Examples
from worldlink.models.training.optimising import Schedule, mixed_precision, optimise

_ABSENT = -1e4
_TOKENS_AT_ONCE = {"cuda": 200_000, "cpu": 2600}
_TEMPERATURE = 2.0


@dataclass(frozen=True)
class Drill:
    """What a step is made of."""

    mentions: int
    hard: int = 3
    """Wrong candidates for each mention, drawn by their odds..."""
    easy: int = 1
    """...and at random."""
    long_share: float = 0.06
    unanswerable: float = 0.1
    """The share of mentions whose answer is withheld. If there are any, "none" joins the softmax at score 0."""


@dataclass(frozen=True)
class Reader:
    """A network that scores pairs, and the examples whose pairs it is given."""

    network: nn.Module
    examples: Examples
    separators: Separators

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def scores(self, rows: Ints, lengths: Lengths) -> torch.Tensor:
        examples = self.examples
        mentions = np.searchsorted(examples.starts, rows, "right") - 1
        pairs = assemble(examples.mentions, mentions, examples.entries, examples.sides[rows], lengths, self.separators)
        by_length = np.argsort(np.diff(pairs.starts), kind="stable")
        batches = np.array_split(by_length, -(-len(pairs.pieces) // _TOKENS_AT_ONCE.get(self.device.type, 20_000)))
        with mixed_precision(self.device):
            scores = torch.cat([self.network(pairs.take(batch)).float() for batch in batches])
        return scores[torch.from_numpy(np.argsort(by_length))]

    @torch.no_grad()
    def read(self, rows: Ints, lengths: Lengths) -> Floats:
        parts = [self.scores(rows[at : at + 8192], lengths).cpu().numpy() for at in range(0, len(rows), 8192)]
        return np.concatenate([np.empty(0, np.float32), *parts])


def fine_tune(
    reader: Reader, chances: Floats, weights: Floats, drill: Drill, schedule: Schedule, teacher: nn.Module | None = None
) -> None:
    """`chances` come from a ranker that has not learned these mentions. `weights` say how often to draw each."""
    examples, device = reader.examples, reader.device
    doubt = 1 - np.exp(np.maximum.reduceat(chances, examples.starts[:-1]))
    cumulative = np.cumsum(weights * (0.25 + doubt), dtype=float)

    def loss_of(chance: np.random.Generator) -> torch.Tensor:
        drawn = np.searchsorted(cumulative, chance.random(drill.mentions) * cumulative[-1], "right")
        lists, places, rows = _draw_candidates(examples, chances, drawn, drill, chance)
        lengths, is_right = LONG if chance.random() < drill.long_share else SHORT, examples.is_right[rows] > 0
        answers = np.zeros(drill.mentions, np.int64)
        answers[lists[is_right]] = 1 + places[is_right]
        empty = torch.full((drill.mentions, 2 + drill.hard + drill.easy), _ABSENT, device=device)
        empty[:, 0] = 0 if drill.unanswerable else _ABSENT
        at = (torch.from_numpy(lists).to(device), torch.from_numpy(1 + places).to(device))
        table = empty.index_put(at, reader.scores(rows, lengths))
        loss = functional.cross_entropy(table, torch.from_numpy(answers).to(device))
        if teacher is None:
            return loss
        with torch.no_grad():
            taught = empty.index_put(at, replace(reader, network=teacher).scores(rows, lengths))
        imitation = functional.cross_entropy(table / _TEMPERATURE, (taught / _TEMPERATURE).softmax(1))
        return 0.4 * loss + 0.6 * _TEMPERATURE**2 * imitation

    optimise(reader.network, loss_of, schedule, fresh=("markers", "head"))


def _draw_candidates(
    examples: Examples, chances: Floats, drawn: Ints, drill: Drill, chance: np.random.Generator
) -> tuple[Ints, Ints, Ints]:
    """For each pair: its list, its place in the list, and its row in `examples`."""
    starts, rows = spans(examples.starts[drawn], examples.starts[drawn + 1])
    lists = owners(starts)
    # The highest of Gumbel-perturbed scores are a sample without replacement.
    keys = 0.7 * chances[rows] + chance.gumbel(size=len(rows))
    keys[starts[:-1] + chance.integers(np.diff(starts), size=(drill.easy, len(drawn)))] += 100
    is_withheld = (chance.random(len(drawn)) < drill.unanswerable) & (np.diff(starts) > 1)
    keys = np.where(examples.is_right[rows], np.where(is_withheld[lists], -np.inf, np.inf), keys)
    order = np.lexsort((-keys, lists))
    places = np.arange(len(rows)) - starts[lists]
    kept = (places <= drill.hard + drill.easy) & (keys[order] > -np.inf)
    return lists[kept], places[kept], rows[order][kept]


def for_training(base_model: str | Path, device: torch.device, changes: Path | None = None) -> FullTransformer:
    """On a CPU, fused attention has the slower gradient, and dropout takes a fifth of a budget too small to overfit."""
    network = FullTransformer(base_model, "eager" if device.type == "cpu" else None, changes)
    for module in network.modules():
        if isinstance(module, nn.Dropout) and device.type == "cpu":
            module.p = 0
    return network.to(device)


def separators_of(tokenizer: Any) -> Separators:
    pause = tokenizer.encode(";", add_special_tokens=False)[-1]
    return Separators(tokenizer.cls_token_id, tokenizer.sep_token_id, pause)


def save_cross_encoder(network: FullTransformer, base_model: str | Path, path: Path) -> None:
    base = dict(FullTransformer(base_model).named_parameters())
    changes = {name: (tuned.cpu() - base[name]).detach().numpy() for name, tuned in network.named_parameters()}
    save_changes({name: change for name, change in changes.items() if change.any() or "." not in name}, path)


class Translated(nn.Module):
    """A network whose vocabulary numbers the same word pieces in another way."""

    def __init__(self, network: nn.Module, numbers: Ints) -> None:
        super().__init__()
        self.network, self.numbers = network, numbers

    def forward(self, pairs: Pairs) -> torch.Tensor:
        return self.network(pairs._replace(pieces=self.numbers[pairs.pieces]))
