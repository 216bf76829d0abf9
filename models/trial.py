"""One labelled world put to the test: with some entities taken out or some labels remembered, and from raw text too."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Label, LabelledDocument
from worldlink.index.errors import InputError
from worldlink.models.choices import Mode
from worldlink.models.evaluation import Answer, Figures, answer_labels, measure, outcomes_of
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Link, Linker, Options, World
from worldlink.models.reliability import measure_reliability

RAW_CHARACTERS = 200_000
"""About so much of a world's text is searched. Few labels may stand for a great many mentions, all to be linked."""


@dataclass(frozen=True)
class Trial:
    world: LabelledWorld
    taught: Sequence[LabelledDocument] = ()

    @classmethod
    def read_all(cls, folders: Iterable[Path], split: str, limit: int | None, labels: int) -> Iterator[Trial]:
        for folder in folders:
            for world in LabelledWorld.read_all([folder], split):
                trial = cls(world.sample(limit) if limit else world)
                yield trial.teaching(LabelledWorld.read(folder, "labelled"), labels) if labels else trial

    def teaching(self, labelled: LabelledWorld, count: int) -> Trial:
        """With about so many labels remembered. None is from a text that is asked about."""
        asked = {document.text for document in self.world.documents}
        if not (others := [document for document in labelled.documents if document.text not in asked]):
            detail = f"Every labelled text of {labelled.name} is measured on. Add an eval.jsonl, or give --limit."
            raise InputError("invalid_world", detail)
        return replace(self, taught=replace(labelled, documents=others).sample(count).documents)

    def removing(self, share: float) -> Trial:
        """Without that share of the entities that are asked about, always the same. Their labels then say null."""
        asked = sorted({x.entity_id for d in self.world.documents for x in d.labels if x.entity_id is not None})
        gone = set(random.Random(0).sample(asked, round(share * len(asked))))
        if not (entities := [entity for entity in self.world.entities if entity.id not in gone]):
            raise InputError("invalid_world", f"No entity of {self.world.name} would be left. Remove a smaller share.")
        world = LabelledWorld(self.world.name, entities, [d.without(gone) for d in self.world.documents])
        return Trial(world, [document.without(gone) for document in self.taught])

    def run(self, linker: Linker, mode: Mode | None, raw_text: bool) -> tuple[list[Answer], Figures]:
        world = World(Dictionary.of(self.world.entities, linker.vectors)).updated(self.taught)
        answers = answer_labels(linker, world, self.world.documents, mode)
        figures = measure(outcomes_of(answers)) | measure_reliability(answers)
        if raw_text:
            documents = _first(self.world.documents, RAW_CHARACTERS)
            links = linker.link(world, [Document(document.text) for document in documents], Options(mode, top_k=1))
            figures |= measure_finding(documents, map(as_labels, links))
        return answers, figures


def as_labels(links: Iterable[Link]) -> list[Label]:
    return [Label(link.start, link.end, link.ids[0]) for link in links if link.accepted]


def measure_finding(documents: Sequence[LabelledDocument], found: Iterable[Sequence[Label]]) -> Figures:
    """A link counts if both ends of its span and its entity are those of a label."""
    right = given = wanted = 0
    for document, links in zip(documents, found, strict=True):
        labels = {(x.start, x.end, x.entity_id) for x in document.labels if x.entity_id is not None}
        right += sum((x.start, x.end, x.entity_id) in labels for x in links)
        given, wanted = given + len(links), wanted + len(labels)
    return {
        "raw_precision": 100 * right / given if given else None,
        "raw_recall": 100 * right / wanted if wanted else None,
        "raw_f1": 200 * right / (given + wanted) if wanted else None,
    }


def _first(documents: Sequence[LabelledDocument], characters: int) -> list[LabelledDocument]:
    kept = []
    for document in documents:
        if characters <= 0:
            break
        kept.append(document)
        characters -= len(document.text)
    return kept
