"""Trains the networks that find mentions. To do it again for a finished folder of weights:

python -m worldlink.models.training.detector WEIGHTS WORLD_DIR...
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import typer

from worldlink.index.arrays import Bools, Floats, Ints, concatenate
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document
from worldlink.index.mentions import read_mentions
from worldlink.models.detection.detector import Detector, marked, screened
from worldlink.models.detection.first_candidates import describe_first_candidates
from worldlink.models.detection.spans import Spans, propose_spans
from worldlink.models.detection.words import Survey, survey_texts
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.model import Model
from worldlink.models.ranker import Ranker
from worldlink.models.ranking import Rankers
from worldlink.models.recall import Recall
from worldlink.models.training.examples import Lists
from worldlink.models.training.optimising import Schedule
from worldlink.models.training.plan import Plan
from worldlink.models.training.ranker import RATE, train_ranker
from worldlink.models.training.scenes import Scene, catalogue_scenes, scenes_of
from worldlink.models.weights_folder import DETECTOR

_CHARACTERS_FOR_A_MENTION, _MOST_CHARACTERS = 20, 120_000
_MISS_COSTS = 8
"""So many spans that the screen lets through in vain are as bad as one mention that it stops."""


class Cases(NamedTuple):
    features: Floats
    is_mention: Bools
    weights: Floats


@dataclass(frozen=True)
class Surveyed:
    scene: Scene
    dictionary: Dictionary
    survey: Survey

    @property
    def documents(self) -> list[Document]:
        return [Document(document.text) for document in self.scene.documents]

    def answers(self, spans: Spans) -> tuple[Ints, Floats]:
        """For each span, the number of the entity that it is labelled with, or -1, and how far to trust that."""
        texts, words = self.survey.texts[spans.firsts], self.survey.words
        places = zip(
            texts.tolist(), words.begins[spans.firsts].tolist(), words.ends[spans.ends - 1].tolist(), strict=True
        )
        ids, trust = self.scene.verdicts(places)
        answers, labelled = np.full(len(ids), -1), [row for row, i in enumerate(ids) if i is not None]
        answers[labelled] = self.dictionary.numbers(i for i in ids if i is not None)
        return answers, np.array(trust)


def train_detector(model: Model, worlds: Iterable[LabelledWorld], plan: Plan) -> Detector:
    """On a CPU: the networks are too small to gain from more."""
    chance, characters = random.Random(plan.seed), min(_MOST_CHARACTERS, _CHARACTERS_FOR_A_MENTION * plan.mentions)
    scenes = [scene for world in worlds for scene in scenes_of(world, characters, chance)]
    surveyed = [survey_scene(scene, model) for scene in (*scenes, *catalogue_scenes(characters, chance))]
    screen = fit("screen", (cases for part in surveyed for cases in span_cases(part)), plan, steps=1000, dropout=0.1)
    judged = (cases for part in surveyed for cases in candidate_cases(part, screen, model))
    return Detector(screen, fit("judge", judged, plan, steps=600, dropout=0.2))


def survey_scene(scene: Scene, model: Model) -> Surveyed:
    dictionary = Dictionary.of(scene.entities, model.vectors).edited(dict.fromkeys(scene.deleted))
    return Surveyed(scene, dictionary, survey_texts(dictionary, [document.text for document in scene.documents]))


def span_cases(part: Surveyed) -> Iterator[Cases]:
    for spans in propose_spans(part.dictionary, part.scene.memory, part.survey):
        answers, trust = part.answers(spans)
        yield Cases(spans.features, answers >= 0, trust * np.where(answers >= 0, _MISS_COSTS, 1))


def candidate_cases(part: Surveyed, screen: Ranker, model: Model) -> Iterator[Cases]:
    """A mention counts only if its first candidate is right."""
    dictionary, memory = part.dictionary, part.scene.memory
    spans = screened(screen, dictionary, memory, part.survey)
    rankers = Rankers(dictionary, Recall(memory, dictionary), model.ranker, model.memory_ranker)
    marks = read_mentions(dictionary, marked(part.documents, part.survey, spans))
    if batches := [describe_first_candidates(rankers, mentions) for mentions in marks]:
        numbers, features = (np.concatenate(column) for column in zip(*batches, strict=True))
        answers, trust = part.answers(spans)
        yield Cases(
            np.hstack([spans.features, features], dtype=np.float16), (answers >= 0) & (answers == numbers), trust
        )


def fit(name: str, parts: Iterable[Cases], plan: Plan, steps: int, dropout: float) -> Ranker:
    features, is_mention, weights = concatenate(list(parts))
    lists = Lists(np.arange(len(weights) + 1), features, is_mention.astype(np.int8), weights)
    schedule = Schedule(name, min(steps, plan.ranker_steps), RATE, plan.seed)
    return train_ranker(lists, schedule, torch.device("cpu"), width=32, dropout=dropout)


def add_detector(weights: Path, folders: Sequence[Path], plan: Plan) -> None:
    worlds = (LabelledWorld.read(folder, "labelled") for folder in folders)
    train_detector(Model.load(weights), worlds, plan).save(weights / DETECTOR)


def _main(weights: Path, worlds: list[Path]) -> None:
    add_detector(weights, worlds, Plan())


if __name__ == "__main__":
    typer.run(_main)
