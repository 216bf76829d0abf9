"""Examples for the ranker that weighs a world's labels: some documents are remembered, and others are asked about."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from worldlink.index.arrays import owners
from worldlink.index.candidates import add_candidates, find_hybrid
from worldlink.index.dictionary import Dictionary
from worldlink.index.mentions import read_mentions
from worldlink.index.vectors import StaticVectors
from worldlink.models.features import gather_evidence
from worldlink.models.memory import LabelMemory
from worldlink.models.ranker import Ranker
from worldlink.models.recall import Recall
from worldlink.models.training.corpus import read_world
from worldlink.models.training.examples import Lists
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
        answers = dictionary.numbers(label.entity_id or "" for document in asked.documents for label in document.labels)
        for mentions in read_mentions(dictionary, [document.unlabelled() for document in asked.documents]):
            recalled, found = recall.recall(mentions), find_hybrid(dictionary, mentions)
            candidates = add_candidates(dictionary, mentions, found, recalled.mentions, recalled.numbers)
            chances = ranker.rank(candidates.starts, gather_evidence(dictionary, mentions, candidates).features)
            is_right = (candidates.values == answers[owners(candidates.starts)]).astype(np.uint8)
            evidence = recall.evidence(recalled, candidates, chances)
            parts.append(Lists(candidates.starts, evidence, is_right, np.ones(len(mentions))))
            answers = answers[len(mentions) :]
    return parts
