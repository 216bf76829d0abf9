"""The paper's measures: recall of the candidates, and accuracy with and without the mentions that they miss."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from worldlink.index.document import Label, LabelledDocument
from worldlink.models.choices import Mode
from worldlink.models.linker import Link, Linker, Options, World
from worldlink.models.modes import CANDIDATES

CATEGORIES = ("high overlap", "multiple categories", "ambiguous substring", "low overlap")
RECALL_AT = (4, 16, CANDIDATES)

Figures = dict[str, float | None]
"""Percentages but for `mentions`. None where no mention counts."""


@dataclass(frozen=True)
class Outcome:
    category: str
    rank: int | None
    """Of the right entity, from 1. None if it is no candidate."""


@dataclass(frozen=True)
class Answer:
    """What the linker made of a labelled mention."""

    text: str
    label: Label
    title: str | None
    """Of the label's entity."""
    link: Link

    @property
    def rank(self) -> int | None:
        return next((rank for rank, i in enumerate(self.link.ids, 1) if i == self.label.entity_id), None)

    @property
    def confidence(self) -> float:
        return self.link.confidences[0] if self.link.ids else 0.0

    @property
    def is_first_right(self) -> bool:
        return self.link.ids[:1] == [self.label.entity_id]

    @property
    def is_right(self) -> bool:
        """Null is the right answer to a label that says null."""
        return self.is_first_right if self.link.accepted else self.label.entity_id is None


def category(mention: str, title: str) -> str:
    mention, title = (" ".join(text.casefold().split()) for text in (mention, title))
    if title == mention:
        return CATEGORIES[0]
    if re.fullmatch(rf"{re.escape(mention)} ?\(.*\)", title):
        return CATEGORIES[1]
    return CATEGORIES[2] if mention in title else CATEGORIES[3]


def answer_labels(
    linker: Linker, world: World, documents: Sequence[LabelledDocument], mode: Mode | None
) -> list[Answer]:
    links = linker.link(world, [document.unlabelled() for document in documents], Options(mode, CANDIDATES))
    labels = [(document.text, label) for document in documents for label in document.labels]
    ids = sorted({label.entity_id for _, label in labels if label.entity_id is not None})
    titles = dict(zip(*world.dictionary.ids_and_titles(world.dictionary.numbers(ids)), strict=True))
    return [
        Answer(text, label, None if label.entity_id is None else titles[label.entity_id], link)
        for (text, label), link in zip(labels, chain.from_iterable(links), strict=True)
    ]


def outcomes_of(answers: Sequence[Answer]) -> list[Outcome]:
    """As in the paper, only labels that name an entity count."""
    return [Outcome(category(a.text[a.label.start : a.label.end], a.title), a.rank) for a in answers if a.title]


def measure(outcomes: Sequence[Outcome]) -> Figures:
    ranks = [outcome.rank for outcome in outcomes if outcome.rank]

    def share(within: int, of: int) -> float | None:
        return 100 * sum(rank <= within for rank in ranks) / of if of else None

    recalls = {f"recall@{k}": share(k, len(outcomes)) for k in RECALL_AT}
    return {
        "mentions": len(outcomes),
        **recalls,
        "normalized": share(1, len(ranks)),
        "unnormalized": share(1, len(outcomes)),
    }


def report(worlds: dict[str, list[Outcome]]) -> dict[str, dict[str, Figures]]:
    """By world, with the mean over worlds that the paper reports, and by category over all mentions."""
    by_world = {name: measure(outcomes) for name, outcomes in worlds.items()}
    pooled = [outcome for outcomes in worlds.values() for outcome in outcomes]
    by_category = {name: measure([outcome for outcome in pooled if outcome.category == name]) for name in CATEGORIES}
    return {"worlds": by_world, "overall": {"mean": mean_of(list(by_world.values()))}, "categories": by_category}


def mean_of(worlds: Sequence[Figures]) -> Figures:
    """Each world counts alike. `mentions` is their sum."""
    columns = worlds[0] if worlds else measure([])
    known = {name: [value for row in worlds if (value := row[name]) is not None] for name in columns}
    return {name: fmean(values) if values else None for name, values in known.items()} | {
        "mentions": sum(known["mentions"])
    }
