"""Examples for the ranker that weighs a world's labels: some documents are remembered, and others are asked about."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from worldlink.index.candidates import find_hybrid
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import LabelledDocument
from worldlink.index.vectors import StaticVectors
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.memory import LabelMemory
from worldlink.models.ranker import Ranker
from worldlink.models.recall import LABEL_FEATURES, Recall
from worldlink.models.training.corpus import read_world
from worldlink.models.training.examples import Gather, Lists, make_examples
from worldlink.models.training.views import as_it_is, small

_REMEMBERED = (3, 10, 30, 100, 300, 1000, 3000, 10_000)
_MISSING, _MISSING_FROM_SMALL = 0.1, 0.25
Lesson = tuple[Dictionary, list[LabelledDocument], list[LabelledDocument]]
"""A dictionary, the documents that are remembered, and those that are asked about."""


def memory_lists(weights: Path, count: int, seed: int, task: tuple[Path, Path]) -> list[Lists]:
    """For a world, and a ranker that has not seen it."""
    world, ranker, vectors = read_world(task[0]), Ranker.load(task[1]), StaticVectors.load(weights)
    chance, parts = random.Random(seed), []
    lessons = chain(_in_whole(world, count, vectors, chance), _in_small(world, count // 4, vectors, chance))
    for dictionary, remembered, asked in lessons:
        recall = Recall(LabelMemory().updated(remembered), dictionary)
        if recall and (examples := make_examples(dictionary, asked, with_labels(dictionary, recall, ranker))):
            features = examples.features[:, : len(LABEL_FEATURES)].copy()
            parts.append(Lists(examples.starts, features, examples.is_right, np.ones(examples.size)))
    return parts


def _in_whole(world: LabelledWorld, count: int, vectors: StaticVectors, chance: random.Random) -> Iterator[Lesson]:
    """Some entities are left out, so that some labels say none."""
    entities = [entity for entity in world.entities if chance.random() > _MISSING]
    dictionary, known = Dictionary.of(entities, vectors), {entity.id for entity in entities}
    documents = [
        replace(d, labels=[label if label.entity_id in known else replace(label, entity_id=None) for label in d.labels])
        for d in world.documents
    ]
    for size in _REMEMBERED:
        chance.shuffle(documents)
        cut = min(1 + int(np.cumsum([len(d.labels) for d in documents]).searchsorted(size)), len(documents) * 2 // 3)
        (asked,) = as_it_is(replace(world, documents=documents[cut:]), 1 + count // len(_REMEMBERED), chance)
        yield dictionary, documents[:cut], asked.documents


def _in_small(world: LabelledWorld, count: int, vectors: StaticVectors, chance: random.Random) -> Iterator[Lesson]:
    """Few entities and a few labels, which must not make a lone candidate look right."""
    labelled = defaultdict(list)
    for document in world.documents:
        for label in document.labels:
            labelled[label.entity_id].append(replace(document, labels=[label]))
    for part in small(world, count, chance):
        if entities := [entity for entity in part.entities if chance.random() > _MISSING_FROM_SMALL]:
            asked = {document.text for document in part.documents}
            others = [chance.choice(labelled[entity.id]) for entity in entities if entity.id in labelled]
            others = [document for document in chance.sample(others, len(others)) if document.text not in asked]
            yield Dictionary.of(entities, vectors), others[: chance.choice((1, 3, 10))], part.documents


def with_labels(dictionary: Dictionary, recall: Recall, ranker: Ranker) -> Gather:
    return lambda mentions: recall.gather(mentions, find_hybrid(dictionary, mentions), ranker)
