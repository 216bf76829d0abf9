"""BERT's masked-word training, on the Full-Transformer's own encoder."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from torch.nn import functional
from transformers import AutoModelForMaskedLM

from worldlink.index.arrays import Bools, Ints
from worldlink.index.entity import Entity
from worldlink.index.vectors import StaticVectors
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import CONTEXT, ENTRY, SHORT, Separators
from worldlink.models.training.optimising import Schedule, mixed_precision, optimise

LENGTH = SHORT.mention + SHORT.entry
_MASKED, _HIDDEN, _SWAPPED = 0.15, 0.8, 0.1
_HELD_OUT, _MOST_HELD_OUT = 0.05, 256
_TEXT_CHARACTERS = 2000


def entry_text(entity: Entity) -> str:
    return "; ".join(filter(None, [*entity.names[:4], entity.description]))


class Passages(NamedTuple):
    """A world's text in rows of equal length, each laid out as a pair. No text has rows on both sides."""

    trained: Ints
    held_out: Ints

    @classmethod
    def of(cls, texts: Sequence[str], vectors: StaticVectors, separators: Separators, most: int) -> Passages:
        """Up to about `most` word pieces."""
        parts = sorted({t[at : at + _TEXT_CHARACTERS] for t in texts for at in range(0, len(t), _TEXT_CHARACTERS)})
        random.Random(0).shuffle(parts)
        parts = parts[: 1 + int(np.cumsum([len(part) for part in parts]).searchsorted(4 * most))]
        starts, pieces = vectors.pieces(parts)
        cut = starts[starts.searchsorted(min(_HELD_OUT * len(pieces), _MOST_HELD_OUT * LENGTH)).clip(0, len(parts) - 1)]
        trained = np.resize(pieces[cut:], max(len(pieces) - cut, LENGTH))
        return cls(_rows(trained, separators), _rows(pieces[:cut], separators)[:_MOST_HELD_OUT])


def _rows(pieces: Ints, separators: Separators) -> Ints:
    width = LENGTH - 3
    rows = pieces[: len(pieces) // width * width].reshape(-1, width)
    marks = [separators.first, separators.between, separators.between]
    return np.insert(rows, [0, SHORT.mention - 2, width], marks, axis=1)


class MaskedWords(nn.Module):
    """The checkpoint's own head, or a new one if it has none."""

    def __init__(self, network: FullTransformer, base_model: str | Path, tokenizer: Tokenizer) -> None:
        super().__init__()
        special = tokenizer.get_added_tokens_decoder()
        self.network, self.mask = network, next(n for n, token in special.items() if "mask" in token.content.lower())
        torch.manual_seed(0)
        self.predictor: Any = AutoModelForMaskedLM.from_pretrained(base_model, dtype=torch.float32)
        setattr(self.predictor, self.predictor.base_model_prefix, network.encoder)
        self.output = self.predictor.get_output_embeddings()
        self.output.weight = network.encoder.get_input_embeddings().weight
        # The vocabulary is scored only where a piece is masked, which halves the cost of a small model.
        self.output.register_forward_pre_hook(lambda _, states: states[0].flatten(0, 1)[self._places])
        self.to(network.head.device)
        self.accuracy = torch.zeros(())
        """On the latest batches."""

    def train_head(self, corpora: Sequence[Ints], batch: int, schedule: Schedule) -> None:
        """On the frozen encoder. The head is the yardstick for what later stages teach the encoder."""
        if not self.output.bias.any():
            uses = sum(np.bincount(rows.ravel(), minlength=len(self.output.bias)) for rows in corpora)
            self.output.bias.data += torch.from_numpy(np.log(uses + 0.1)).to(self.output.bias)
        thawed = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        self.network.requires_grad_(False)
        optimise(self, lambda chance: self.loss(corpora, batch, chance), schedule)
        for parameter in thawed:
            parameter.requires_grad_(True)

    def freeze_head(self) -> None:
        for parameter in set(self.parameters()) - set(self.network.parameters()):
            parameter.requires_grad_(False)

    def loss(self, corpora: Sequence[Ints], batch: int, chance: np.random.Generator) -> torch.Tensor:
        """Each corpus has an equal share of the rows, whatever its size."""
        chosen = [corpora[number] for number in chance.integers(len(corpora), size=batch)]
        scores, answers = self._predict(np.stack([rows[chance.integers(len(rows))] for rows in chosen]), chance)
        self.accuracy = self.accuracy + 0.1 * ((scores.argmax(1) == answers).float().mean() - self.accuracy)
        return functional.cross_entropy(scores.float(), answers)

    @torch.no_grad()
    def test(self, rows: Ints) -> Bools:
        """Whether each masked piece is guessed. The same are masked every time."""
        chance = np.random.default_rng(0)
        guesses = (self._predict(rows[at : at + 32], chance) for at in range(0, len(rows), 32))
        return np.concatenate([np.empty(0, bool), *((s.argmax(1) == answers).cpu().numpy() for s, answers in guesses)])

    def _predict(self, rows: Ints, chance: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
        device, count = self.network.head.device, round(_MASKED * rows.size)
        words = np.flatnonzero((rows != rows[0, 0]) & (rows != rows[0, -1]))
        places, fate = chance.choice(words, count, replace=False), chance.random(count)
        shown = rows.flatten()
        swapped = np.where(fate < _HIDDEN + _SWAPPED, shown[chance.choice(words, count)], shown[places])
        shown[places] = np.where(fate < _HIDDEN, self.mask, swapped)
        markers = np.tile(np.where(np.arange(LENGTH) < SHORT.mention, CONTEXT, ENTRY), (len(rows), 1))
        pieces, sides, self._places, answers = (
            torch.from_numpy(array).to(device, torch.long)
            for array in (shown.reshape(rows.shape), markers, places, rows.ravel()[places])
        )
        with mixed_precision(device):
            return self.predictor(**self.network.inputs(pieces, sides)).logits, answers
