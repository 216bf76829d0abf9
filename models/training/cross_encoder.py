"""Fine-tunes the Full-Transformer with the paper's softmax over candidates, to which "none" is added at score 0."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from worldlink.index.arrays import Floats, Ints, owners, spans
from worldlink.models.cross_encoder.changes import save_changes
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import LONG, SHORT, Lengths, Separators, assemble
from worldlink.models.training.examples import Examples
from worldlink.models.training.optimising import mixed_precision, optimise

HARD, EASY = 3, 1
"""Wrong candidates for each mention: drawn by the ranker's odds, and at random."""
_LONG_SHARE, _UNANSWERABLE = 0.06, 0.1


def train_cross_encoder(
    network: FullTransformer,
    examples: Examples,
    chances: Floats,
    weights: Floats,
    separators: Separators,
    *,
    name: str,
    steps: int,
    batch: int,
    rate: float,
    seed: int,
    checkpoint: Path | None = None,
) -> None:
    """`chances` come from a ranker that never saw the mention's world. `weights` say how often to draw a mention."""
    doubt = 1 - np.exp(np.maximum.reduceat(chances, examples.starts[:-1]))
    cumulative = np.cumsum(weights * (0.25 + doubt), dtype=float)
    device = network.head.device
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout) and device.type == "cpu":
            module.p = 0  # It takes a fifth of the time there, and a CPU's budget is less than one pass over the data.

    def loss_of(chance: np.random.Generator) -> torch.Tensor:
        drawn = np.searchsorted(cumulative, chance.random(batch) * cumulative[-1])
        lists, places, rows = _draw_candidates(examples, chances, drawn, chance)
        lengths = LONG if chance.random() < _LONG_SHARE else SHORT
        answers = np.zeros(batch, np.int64)
        answers[lists[examples.is_right[rows] > 0]] = 1 + places[examples.is_right[rows] > 0]
        scores = _score(network, examples, rows, lengths, separators)
        table = torch.full((batch, 2 + HARD + EASY), -1e4, device=device)
        table[:, 0] = 0
        at = (torch.from_numpy(lists).to(device), torch.from_numpy(1 + places).to(device))
        table = table.index_put(at, scores)
        return functional.cross_entropy(table, torch.from_numpy(answers).to(device))

    optimise(network, loss_of, name=name, steps=steps, rate=rate, seed=seed, checkpoint=checkpoint)


def _draw_candidates(
    examples: Examples, chances: Floats, drawn: Ints, chance: np.random.Generator
) -> tuple[Ints, Ints, Ints]:
    """For each pair: its list, its place in the list, and its row in `examples`."""
    starts, rows = spans(examples.starts[drawn], examples.starts[drawn + 1])
    lists = owners(starts)
    # The highest of Gumbel-perturbed scores are a sample without replacement.
    keys = 0.7 * chances[rows] + chance.gumbel(size=len(rows))
    keys[starts[:-1] + chance.integers(np.diff(starts), size=(EASY, len(drawn)))] += 100
    is_withheld = (chance.random(len(drawn)) < _UNANSWERABLE) & (np.diff(starts) > 1)
    keys = np.where(examples.is_right[rows], np.where(is_withheld[lists], -np.inf, np.inf), keys)
    order = np.lexsort((-keys, lists))
    places = np.arange(len(rows)) - starts[lists]
    kept = (places <= HARD + EASY) & (keys[order] > -np.inf)
    return lists[kept], places[kept], rows[order][kept]


def _score(
    network: FullTransformer, examples: Examples, rows: Ints, lengths: Lengths, separators: Separators
) -> torch.Tensor:
    mentions, device = np.searchsorted(examples.starts, rows, "right") - 1, network.head.device
    pairs = assemble(examples.mentions, mentions, examples.entries, examples.sides[rows], lengths, separators)
    by_length = np.argsort(np.diff(pairs.starts), kind="stable")
    batches = np.array_split(by_length, -(-len(rows) // (2048 if device.type == "cuda" else 20)))
    with mixed_precision(device):
        return torch.cat([network(pairs.take(batch)) for batch in batches])[torch.from_numpy(np.argsort(by_length))]


@torch.no_grad()
def read(network: FullTransformer, examples: Examples, rows: Ints, lengths: Lengths, separators: Separators) -> Floats:
    """The scores of these candidates."""
    return _score(network, examples, rows, lengths, separators).cpu().numpy() if len(rows) else np.empty(0, np.float32)


def save_cross_encoder(network: FullTransformer, base_model: str | Path, path: Path) -> None:
    base = dict(FullTransformer(base_model).named_parameters())
    trained = {name: tuned for name, tuned in network.named_parameters() if tuned.requires_grad}
    save_changes({name: (tuned.cpu() - base[name]).detach().numpy() for name, tuned in trained.items()}, path)
