"""The paper's two baselines on fixed word vectors."""

from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import nn
from torch.nn import functional

from worldlink.index.errors import InputError
from worldlink.index.vectors import StaticVectors
from worldlink.models.cross_encoder.pairs import MENTION, Pairs, Separators
from worldlink.models.paper.sides import Side, split

_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[PAUSE]")
_ATTENDED, _WIDTH = 25, 200


def read_glove(path: Path) -> tuple[StaticVectors, Separators]:
    """A text file with a word and its numbers on each line."""
    with path.open(encoding="utf-8") as lines:
        width = len(lines.readline().split()) - 1
        lines.seek(0)
        try:
            rows = {word: np.array(values, np.float32) for word, *values in (x.rsplit(None, width) for x in lines)}
            rows = dict.fromkeys(_SPECIAL, np.zeros(width, np.float32)) | rows
            table = np.stack(list(rows.values()))
        except ValueError as error:
            raise InputError("invalid_file", f"{path} is not in GloVe's text format: {error}.") from error
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(rows)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.BertPreTokenizer()
    return StaticVectors.of(tokenizer, table), Separators(2, 3, 4)


class _OnWordVectors(nn.Module):
    table: torch.Tensor

    def __init__(self, vectors: StaticVectors) -> None:
        super().__init__()
        table = torch.from_numpy(vectors.table)
        self.register_buffer("table", table / table.norm(dim=1).mean(), persistent=False)

    def embed(self, side: Side) -> torch.Tensor:
        return self.table[side.pieces] * side.mask[..., None]


class GaneaHofmann(_OnWordVectors):
    """Ganea and Hofmann (2017): an entity's one vector, the mean of its words', attends to the context's words."""

    def __init__(self, vectors: StaticVectors) -> None:
        super().__init__(vectors)
        self.attention, self.likeness, self.naming = (nn.Parameter(torch.ones(self.table.shape[1])) for _ in range(3))

    def forward(self, pairs: Pairs) -> torch.Tensor:
        mention, entry = split(pairs, self.table.device)
        entities = functional.normalize(self.embed(entry).sum(1))[entry.of_pair, None]
        words, markers = self.embed(mention)[mention.of_pair], mention.markers[mention.of_pair]
        relevance = (words * self.attention * entities).sum(2).masked_fill(markers < 0, -1e4)
        best, places = relevance.topk(min(_ATTENDED, relevance.shape[1]))
        of_context = (best.softmax(1) * (words * self.likeness * entities).sum(2).gather(1, places)).sum(1)
        own = functional.normalize((words * (markers == MENTION)[..., None]).sum(1))
        return of_context + (own * self.naming * entities[:, 0]).sum(1)


class Gupta(_OnWordVectors):
    """Gupta, Singh and Roth (2017): LSTMs read up to the mention from both sides, and a CNN reads the description."""

    def __init__(self, vectors: StaticVectors) -> None:
        super().__init__(vectors)
        width = self.table.shape[1]
        self.context = nn.LSTM(width, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.join, self.description = nn.Linear(_WIDTH, _WIDTH), nn.Conv1d(width, _WIDTH, 5, padding=2)

    def forward(self, pairs: Pairs) -> torch.Tensor:
        mention, entry = split(pairs, self.table.device)
        lengths, is_own = mention.mask.sum(1).cpu(), (mention.markers == MENTION).int()
        packed = nn.utils.rnn.pack_padded_sequence(self.embed(mention), lengths, batch_first=True, enforce_sorted=False)
        with torch.autocast(self.table.device.type, enabled=False):
            onward, backward = nn.utils.rnn.pad_packed_sequence(self.context(packed)[0], batch_first=True)[0].chunk(
                2, 2
            )
        rows, begin = torch.arange(len(lengths)), is_own.argmax(1)
        contexts = self.join(torch.cat([onward[rows, begin + is_own.sum(1) - 1], backward[rows, begin]], 1))
        read = self.description(self.embed(entry).transpose(1, 2)).relu() * entry.mask[:, None]
        return (contexts[mention.of_pair] * read.amax(2)[entry.of_pair]).sum(1)
