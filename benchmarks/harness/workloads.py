"""Labelled documents, cut or joined into what a benchmark sends."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from typing import Any

from worldlink.index.document import Label, LabelledDocument
from worldlink.models.labelled_world import LabelledWorld

Json = dict[str, Any]
BATCH_MENTIONS = 64


def read_worlds(folders: Iterable[Path], split: str = "eval") -> list[LabelledWorld]:
    return [LabelledWorld.read(folder, split) for folder in folders]


def as_sent(document: LabelledDocument) -> Json:
    """As the API takes it, without its answers."""
    return {"text": document.text, "mentions": [{"start": x.start, "end": x.end} for x in document.labels]}


def as_name(name: str) -> Json:
    return {"text": name, "mentions": [{"start": 0, "end": len(name)}]}


def batches(documents: Iterable[LabelledDocument], mentions: int = BATCH_MENTIONS) -> Iterator[list[LabelledDocument]]:
    """Whole documents, until they hold so many mentions."""
    batch: list[LabelledDocument] = []
    for document in documents:
        batch.append(document)
        if count_mentions(batch) >= mentions:
            yield batch
            batch = []
    if batch:
        yield batch


def count_mentions(documents: Iterable[LabelledDocument]) -> int:
    return sum(len(document.labels) for document in documents)


def wordings(documents: Iterable[LabelledDocument]) -> list[str]:
    return [document.text[x.start : x.end] for document in documents for x in document.labels]


def answers(documents: Iterable[LabelledDocument]) -> list[str | None]:
    return [label.entity_id for document in documents for label in document.labels]


def some_mentions(world: LabelledWorld, mentions: int) -> list[int]:
    """Their places among all the world's mentions, always the same ones."""
    total = count_mentions(world.documents)
    return sorted(random.Random(0).sample(range(total), min(mentions, total)))


def with_only(world: LabelledWorld, places: Iterable[int]) -> list[LabelledDocument]:
    """The documents that have those mentions, without their others."""
    wanted, numbers = set(places), count()
    kept = [replace(d, labels=[x for x in d.labels if next(numbers) in wanted]) for d in world.documents]
    return [document for document in kept if document.labels]


def short_documents(world: LabelledWorld, mentions: int) -> list[LabelledDocument]:
    return list(single_mentions(with_only(world, some_mentions(world, mentions))))


def single_mentions(documents: Iterable[LabelledDocument], context: int = 60) -> Iterator[LabelledDocument]:
    """Each mention as a short text of its own, with `context` characters on either side."""
    for document in documents:
        for label in document.labels:
            start = max(0, label.start - context)
            yield LabelledDocument("", document.text[start : label.end + context], [_moved(label, -start)])


def joined(documents: Sequence[LabelledDocument]) -> LabelledDocument:
    text, labels = "", []
    for document in documents:
        labels += [_moved(label, len(text)) for label in document.labels]
        text += f"{document.text}\n\n"
    return LabelledDocument("", text, labels)


def long_documents(world: LabelledWorld, mentions: int) -> Iterator[LabelledDocument]:
    """Without end, each with so many mentions in about 300 characters of their own text."""
    passages = single_mentions(cycle(world.documents), context=150)
    return map(joined, batches(passages, mentions))


def _moved(label: Label, by: int) -> Label:
    return replace(label, start=label.start + by, end=label.end + by)
