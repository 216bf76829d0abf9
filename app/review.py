"""Finds the mentions of a world's documents that most need a label."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from worldlink.app.linking.answering import answer_batch
from worldlink.app.linking.documents import Json
from worldlink.app.linking.queue import Turn
from worldlink.app.linking.spans import Spans
from worldlink.app.schemas.link import BatchRequest
from worldlink.app.schemas.review import DoubtfulMention, Review
from worldlink.app.schemas.spans import OffsetUnit
from worldlink.app.service import Service
from worldlink.app.store import documents, worlds
from worldlink.index.document import LabelledDocument

DOCUMENTS, CHARACTERS = 200, 100_000
"""The most that one call links, whatever the size of the world."""
_FETCHED_AT_ONCE = 20
# A label also teaches the other mentions of its wording, so a list full of one wording would waste the reader's time.
_PER_WORDING = 3


def review(service: Service, name: str, offset: int, limit: int, unit: OffsetUnit, turn: Turn) -> Review:
    window, next_offset = _window(service, name, offset)
    texts = [{"text": document.text[:CHARACTERS]} for document in window]
    options = {"world": name, "mode": "fast", "offsets": unit, "min_confidence": 0, "top_k": 8}
    reply = answer_batch(service, BatchRequest.model_validate(options | {"documents": texts}), turn)
    found: list[Json] = [
        mention | {"document_id": document.id, "certainty": _certainty(mention)}
        for document, answer in zip(window, reply.pop("documents"), strict=True)
        for mention in _unlabelled(answer["mentions"], document, unit)
    ]
    found.sort(key=lambda mention: mention["certainty"])
    mentions = list(map(DoubtfulMention.model_validate, islice(_varied(found), limit)))
    shown = {mention.document_id for mention in mentions}
    return Review(
        **reply, mentions=mentions, texts={d.id: d.text for d in window if d.id in shown}, next_offset=next_offset
    )


def _window(service: Service, name: str, offset: int) -> tuple[list[LabelledDocument], int | None]:
    """The documents from `offset` on that fit the limits, but at least one, and the offset after them."""
    window: list[LabelledDocument] = []
    characters = 0
    with service.database.snapshot() as connection:
        world = worlds.get(connection, name)
        while some := documents.page(connection, world.id, offset=offset + len(window), limit=_FETCHED_AT_ONCE):
            for document in some:
                characters += len(document.text)
                if window and (len(window) == DOCUMENTS or characters > CHARACTERS):
                    return window, offset + len(window)
                window.append(document)
    return window, None


def _unlabelled(mentions: Iterable[Json], document: LabelledDocument, unit: OffsetUnit) -> Iterator[Json]:
    spans = Spans(document.text, unit)
    is_labelled = bytearray(spans.offset(len(document.text)))
    for label in document.labels:
        start, end = spans.offset(label.start), spans.offset(label.end)
        is_labelled[start:end] = b"\1" * (end - start)
    return (mention for mention in mentions if not any(is_labelled[mention["start"] : mention["end"]]))


def _certainty(mention: Json) -> float:
    confidences = [candidate["confidence"] for candidate in mention["candidates"]]
    return round(max([*confidences, 1 - sum(confidences)]), 5)


def _varied(mentions: Iterable[Json]) -> Iterator[Json]:
    seen: Counter[str] = Counter()
    for mention in mentions:
        wording = mention["text"].casefold()
        seen[wording] += 1
        if seen[wording] <= _PER_WORDING:
            yield mention
