"""One document, on its way to the linker and back. Answers are plain dicts: a mention may have 64 candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from worldlink.app.linking.spans import Spans
from worldlink.app.schemas.link import BatchDocument, DocumentToLink, LinkOptions, LinkRequest
from worldlink.app.schemas.spans import OffsetUnit
from worldlink.index.document import Document, Mention

if TYPE_CHECKING:  # The client checks documents too, and has no use for the pipeline.
    from worldlink.models.linker import Link

Json = dict[str, Any]


def checked_document(sent: LinkRequest | BatchDocument, options: LinkOptions, place: str) -> Document:
    types = tuple(sent.types or options.types or ())
    if sent.mentions is None:
        return Document(sent.text, None, types)
    spans = Spans(sent.text, options.offsets, place)
    mentions = [
        Mention(*spans.locate(mention, number), types=tuple(mention.types or types))
        for number, mention in enumerate(sent.mentions, 1)
    ]
    return Document(sent.text, mentions)


def linked_mentions(
    sent: DocumentToLink, document: Document, links: Sequence[Link], unit: OffsetUnit
) -> Iterator[Json]:
    """Mentions that were sent keep their offsets. Those that were found get theirs in `unit`."""
    if sent.mentions is None:
        spans = Spans(document.text, unit)
        places = [(spans.offset(link.start), spans.offset(link.end)) for link in links]
    else:
        places = [(span.start, span.end) for span in sent.mentions]
    for (start, end), link in zip(places, links, strict=True):
        candidates = [
            {"id": entity_id, "title": title, "confidence": confidence}
            for entity_id, title, confidence in zip(link.ids, link.titles, link.confidences, strict=True)
        ]
        for candidate, explanation in zip(candidates, link.explanations or (), strict=False):
            candidate["explanation"] = asdict(explanation)
        yield {
            "start": start,
            "end": end,
            "text": document.text[link.start : link.end],
            "entity": candidates[0] if link.accepted else None,
            "candidates": candidates,
        }
