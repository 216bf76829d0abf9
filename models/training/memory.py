"""Examples for the ranker that weighs a world's labels: some documents are remembered, and others are asked about."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from worldlink.index.candidates import find_hybrid
from worldlink.index.dictionary import Dictionary
from worldlink.index.vectors import StaticVectors
from worldlink.models.memory import LabelMemory
from worldlink.models.ranker import Ranker
from worldlink.models.recall import LABEL_FEATURES, Recall
from worldlink.models.training.corpus import read_world
from worldlink.models.training.examples import Gather, Lists, make_examples
from worldlink.models.training.views import as_it_is

_REMEMBERED = (3, 10, 30, 100, 300, 1000, 3000, 10_000)
_MISSING = 0.1


def memory_lists(weights: Path, count: int, seed: int, task: tuple[Path, Path]) -> list[Lists]:
    """For a world, and a ranker that has not seen it. Some entities are left out, so that some labels say none."""
    world, ranker, vectors = read_world(task[0]), Ranker.load(task[1]), StaticVectors.load(weights)
    chance = random.Random(seed)
    entities = [entity for entity in world.entities if chance.random() > _MISSING]
    dictionary, known = Dictionary.of(entities, vectors), {entity.id for entity in entities}
    documents = [
        replace(d, labels=[label if label.entity_id in known else replace(label, entity_id=None) for label in d.labels])
        for d in world.documents
    ]
    parts = []
    for size in _REMEMBERED:
        chance.shuffle(documents)
        cut = min(1 + int(np.cumsum([len(d.labels) for d in documents]).searchsorted(size)), len(documents) * 2 // 3)
        if not (recall := Recall(LabelMemory().updated(documents[:cut]), dictionary)):
            continue
        (asked,) = as_it_is(replace(world, documents=documents[cut:]), 1 + count // len(_REMEMBERED), chance)
        if examples := make_examples(dictionary, asked.documents, with_labels(dictionary, recall, ranker)):
            features = examples.features[:, : len(LABEL_FEATURES)].copy()
            parts.append(Lists(examples.starts, features, examples.is_right, np.ones(examples.size)))
    return parts


def with_labels(dictionary: Dictionary, recall: Recall, ranker: Ranker) -> Gather:
    return lambda mentions: recall.gather(mentions, find_hybrid(dictionary, mentions), ranker)
