"""One document, on its way to the linker and back. Answers are plain dicts: a mention may have 64 candidates."""

from collections.abc import Sequence
from typing import Any

from worldlink.app.linking.spans import Spans
from worldlink.app.schemas.link import BatchDocument, DocumentToLink, LinkOptions, LinkRequest
from worldlink.index.document import Document, Mention
from worldlink.index.errors import InputError
from worldlink.models.linker import Link

Json = dict[str, Any]


def checked_document(sent: LinkRequest | BatchDocument, options: LinkOptions, place: str) -> Document:
    if sent.mentions is None:
        detail = f"`mentions`{place} is missing, and this release does not find mentions itself. Send their offsets."
        raise InputError("mentions_required", detail)
    spans = Spans(sent.text, options.offsets, place)
    mentions = [
        Mention(*spans.locate(mention, number), types=tuple(mention.types or sent.types or options.types or ()))
        for number, mention in enumerate(sent.mentions, 1)
    ]
    return Document(sent.text, mentions)


def linked_mentions(sent: DocumentToLink, document: Document, links: Sequence[Link]) -> list[Json]:
    answers = []
    for span, mention, link in zip(sent.mentions or (), document.mentions, links, strict=True):
        candidates = [
            {"id": entity_id, "title": title, "confidence": confidence}
            for entity_id, title, confidence in zip(link.ids, link.titles, link.confidences, strict=True)
        ]
        answers.append(
            {
                "start": span.start,
                "end": span.end,
                "text": document.text[mention.start : mention.end],
                "entity": candidates[0] if link.accepted else None,
                "candidates": candidates,
            }
        )
    return answers
