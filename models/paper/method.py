"""Where the paper's method is plainer than the product's: its candidates, its one marker, and its loss."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from worldlink.index.arrays import Ints, Ragged
from worldlink.index.candidates import find_bm25
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import LabelledDocument
from worldlink.index.mentions import Mentions
from worldlink.models.adaptation.recipe import Stage
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import CONTEXT, ENTRY, MENTION, Pairs
from worldlink.models.features import Evidence
from worldlink.models.training.cross_encoder import Drill, Reader, fine_tune
from worldlink.models.training.examples import Examples, make_examples
from worldlink.models.training.masked_words import Passages
from worldlink.models.training.optimising import Schedule

PLAIN = np.array([CONTEXT, CONTEXT, MENTION, MENTION, ENTRY, ENTRY, ENTRY], np.int8)
"""For each marker, the same without the hint that both sides have the piece."""


class PlainMarkers(nn.Module):
    def __init__(self, network: FullTransformer) -> None:
        super().__init__()
        self.network = network

    def forward(self, pairs: Pairs) -> torch.Tensor:
        return self.network(pairs._replace(markers=PLAIN[pairs.markers]))

    def tie(self) -> None:
        """From now on the network scores any pairs as it does their plain form, and so can be served."""
        self.network.markers.data = self.network.markers.data[PLAIN.tolist()]


def bm25_examples(dictionary: Dictionary, documents: Sequence[LabelledDocument]) -> Examples | None:
    """With no features and no aliases: the paper has titles and descriptions alone."""

    def gather(mentions: Mentions) -> tuple[Ragged, Evidence]:
        candidates = find_bm25(dictionary, mentions)
        size = len(candidates.values)
        return candidates, Evidence(np.empty((size, 0), np.float32), np.zeros(size, np.int64))

    return make_examples(dictionary, documents, gather)


def corpora_of(stage: Stage, sources: Sequence[Passages], targets: Sequence[Passages]) -> list[Ints]:
    return [world.trained for world in {"src": sources, "tgt": targets, "src+tgt": [*sources, *targets]}[stage]]


def fine_tune_as_in_paper(reader: Reader, mentions: int, rivals: int, schedule: Schedule) -> None:
    """A softmax over the answer and `rivals` of BM25's other candidates, for mentions whose answer BM25 found."""
    examples, drill = reader.examples, Drill(mentions, hard=rivals, easy=0, long_share=1, unanswerable=0)
    fine_tune(reader, np.zeros(len(examples.is_right), np.float32), examples.is_answerable * 1.0, drill, schedule)
