"""Holds a cross-encoder to the scores that it gave before adaptation, on mentions made up from the world's text.

Nothing says what those mentions mean, and nothing needs to: only the change in their ranking is measured.
"""

import random
import re

import numpy as np
import torch
from torch.nn import functional

from worldlink.index.analysis import analyse
from worldlink.index.arrays import Floats, Ragged, owners
from worldlink.index.document import Label, LabelledDocument
from worldlink.index.phrases import find_names
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import SHORT
from worldlink.models.model import Model
from worldlink.models.training.adaptation.material import Material
from worldlink.models.training.cross_encoder import Reader
from worldlink.models.training.examples import make_examples

_RIVALS, _HELD_OUT = 4, 5
_PULLS, _KEPT_OF_A_PULL = 3, 0.7
_PASSAGE_CHARACTERS = 600
_WORDS = re.compile(r"\w{3,}(?: \w{3,}){0,2}")


class Anchor:
    def __init__(self, reader: Reader, chances: Floats) -> None:
        """Each mention's likeliest candidates are read. Those of every fifth are held out."""
        starts, self._reader = reader.examples.starts, reader
        order = np.lexsort((-chances, owners(starts)))
        self._rows = order[np.minimum(starts[:-1, None] + np.arange(_RIVALS), starts[1:, None] - 1)]
        self._held_out = max(1, len(self._rows) // _HELD_OUT)
        self._scores = torch.from_numpy(reader.read(self._rows.ravel(), SHORT)).view(-1, _RIVALS)
        self._origins = {p: p.detach().clone() for p in reader.network.parameters() if p.requires_grad}

    @classmethod
    def of(cls, network: FullTransformer, model: Model, world: Material, mentions: int) -> Anchor | None:
        if not (examples := make_examples(world.dictionary, made_up_mentions(world, mentions))):
            return None
        return cls(Reader(network, examples, model.separators), examples.chances(model.ranker).candidates)

    def loss(self, mentions: int, chance: np.random.Generator) -> torch.Tensor:
        drawn = chance.integers(min(self._held_out, len(self._rows) - 1), len(self._rows), mentions)
        scores = self._reader.scores(self._rows[drawn].ravel(), SHORT)
        return functional.mse_loss(scores, self._scores[drawn].ravel().to(scores.device))

    def pull_back(self, most_drift: float) -> None:
        """Moves the weights towards where they began, a few times at most, while they have drifted too far."""
        for _ in range(_PULLS):
            if self.drift() <= most_drift:
                return
            for parameter, origin in self._origins.items():
                parameter.data.lerp_(origin, 1 - _KEPT_OF_A_PULL)

    def drift(self) -> float:
        """The total variation between the probabilities then and now, with "none" at score 0."""
        now = torch.from_numpy(self._reader.read(self._rows[: self._held_out].ravel(), SHORT)).view(-1, _RIVALS)
        before, after = (functional.pad(s, (1, 0)).softmax(1) for s in (self._scores[: self._held_out], now))
        return float((after - before).abs().sum(1).mean() / 2)


def made_up_mentions(world: Material, count: int) -> list[LabelledDocument]:
    """In turn: a name that the text holds, one word of such a name, and any few words."""
    chance, documents = random.Random(0), []
    for number, text in enumerate(chance.choices(world.texts, k=count)):
        begin = chance.randrange(max(1, len(text) - _PASSAGE_CHARACTERS))
        text = text[begin : begin + _PASSAGE_CHARACTERS]
        words = analyse([text])
        names = find_names(
            Ragged(words.starts, words.terms), words.shapes, world.dictionary.segments[0].snapshot.phrases
        )
        spans = [match.span() for match in _WORDS.finditer(text)]
        if number % 3 < 2 and len(names.positions):
            name = chance.randrange(len(names.positions))
            named = range(names.positions[name], int(names.positions[name]) + int(names.lengths[name]))
            chosen = [chance.choice(named)] if number % 3 else named
            spans = [(int(words.begins[chosen[0]]), int(words.ends[chosen[-1]]))]
        if spans:
            documents.append(LabelledDocument("", text, [Label(*chance.choice(spans), None)]))
    return documents
