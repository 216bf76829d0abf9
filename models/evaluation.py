"""The paper's measures: recall of the candidates, and accuracy with and without the mentions that they miss."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from worldlink.index.dictionary import Dictionary
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Linker, Options, World
from worldlink.models.modes import CANDIDATES, Mode

CATEGORIES = ("high overlap", "multiple categories", "ambiguous substring", "low overlap")
RECALL_AT = (4, 16, CANDIDATES)

Figures = dict[str, float | None]
"""Percentages but for `mentions`. None where no mention counts."""


@dataclass(frozen=True)
class Outcome:
    category: str
    rank: int | None
    """Of the right entity, from 1. None if it is no candidate."""


def category(mention: str, title: str) -> str:
    mention, title = (" ".join(text.casefold().split()) for text in (mention, title))
    if title == mention:
        return CATEGORIES[0]
    if re.fullmatch(rf"{re.escape(mention)} ?\(.*\)", title):
        return CATEGORIES[1]
    return CATEGORIES[2] if mention in title else CATEGORIES[3]


def evaluate(linker: Linker, world: LabelledWorld, mode: Mode | None) -> list[Outcome]:
    """As in the paper, only labels that name an entity count."""
    titles = {entity.id: entity.title for entity in world.entities}
    labels = [(document.text, label) for document in world.documents for label in document.labels]
    documents = [document.unlabelled() for document in world.documents]
    answers = linker.link(World(Dictionary.of(world.entities, linker.vectors)), documents, Options(mode, CANDIDATES))
    return [
        Outcome(
            category(text[label.start : label.end], titles[label.entity_id]),
            link.ids.index(label.entity_id) + 1 if label.entity_id in link.ids else None,
        )
        for (text, label), link in zip(labels, (link for links in answers for link in links), strict=True)
        if label.entity_id is not None
    ]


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
    known = {name: [value for row in by_world.values() if (value := row[name]) is not None] for name in measure([])}
    mean = {name: fmean(values) if values else None for name, values in known.items()} | {"mentions": len(pooled)}
    by_category = {name: measure([outcome for outcome in pooled if outcome.category == name]) for name in CATEGORIES}
    return {"worlds": by_world, "overall": {"mean": mean}, "categories": by_category}
