"""A world's labels as examples, each seen as it will be in use: with the other labels in memory, but not its own."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from worldlink.index.arrays import Bools, Floats
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import LabelledDocument, Mention
from worldlink.models.linker import Linker, Options, World
from worldlink.models.memory import LabelMemory, wording_of
from worldlink.models.ranker import Ranker
from worldlink.models.recall import Recall
from worldlink.models.training.examples import Examples, join, make_examples
from worldlink.models.training.memory import with_labels

_FOLDS = 8


def examples_beside(
    dictionary: Dictionary, memory: LabelMemory, documents: Sequence[LabelledDocument], ranker: Ranker
) -> Examples | None:
    recall = Recall(memory, dictionary)
    return make_examples(dictionary, documents, with_labels(dictionary, recall, ranker)) if recall else None


def cross_fitted(
    dictionary: Dictionary, memory: LabelMemory, documents: Sequence[LabelledDocument], ranker: Ranker
) -> tuple[Examples, Floats] | None:
    """`memory` holds `documents`. Each example gets a weight, which falls as its label repeats."""
    parts, keys = [], []
    for fold in (documents[number::_FOLDS] for number in range(_FOLDS)):
        if examples := examples_beside(dictionary, memory.updated(removed=fold), fold, ranker):
            labels = worded_labels(fold)
            parts.append(examples)
            keys += [labels[number] for number in examples.labels]
    return (join(parts), repeats(keys) ** -0.5) if parts else None


def worded_labels(documents: Sequence[LabelledDocument]) -> list[tuple[str, str | None]]:
    return [(wording_of(d.text, Mention(x.start, x.end)), x.entity_id) for d in documents for x in d.labels]


def repeats(labels: Sequence[tuple[str, str | None]]) -> Floats:
    counts = Counter(labels)
    return np.array([counts[label] for label in labels], float)


def answered_rightly(linker: Linker, world: World, documents: Sequence[LabelledDocument]) -> Bools:
    """By the serving code itself: the first candidate is the entity, or a label of none gets no answer."""
    answers = linker.link(world, [document.unlabelled() for document in documents], Options(top_k=1))
    return np.array(
        [
            link.ids == [label.entity_id] if label.entity_id else not link.accepted
            for document, links in zip(documents, answers, strict=True)
            for label, link in zip(document.labels, links, strict=True)
        ],
        bool,
    )
