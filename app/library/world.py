"""The calls that every world has, wherever it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self, Unpack

from worldlink.app.library.arguments import Checked, Choices, DocumentLike, MentionLike, check, link_options, several
from worldlink.app.linking.documents import Json
from worldlink.app.schemas.link import LinkedDocument, LinkedMention, LinkOptions
from worldlink.index.entity import Entity

BATCH_MENTIONS = 256
CHARACTERS_AS_A_MENTION = 200
"""Text costs time too, and may hold mentions that are yet to be found."""


class World(ABC):
    """A dictionary to link to. Threads may share one."""

    def link(
        self, text: str, mentions: Iterable[MentionLike] | None = None, **choices: Unpack[Choices]
    ) -> list[LinkedMention]:
        """`mentions` are (start, end) pairs. Left out, they are found."""
        options = link_options(choices)
        document = check({"text": text, "mentions": None if mentions is None else list(mentions)}, options)
        return list(map(LinkedMention.model_validate, self.answer([document], options)[0]))

    def link_many(self, documents: Iterable[DocumentLike], **choices: Unpack[Choices]) -> Iterator[LinkedDocument]:
        """Streams the answers to texts, or to documents as POST /link/batch takes them, in their order."""
        options = link_options(choices)
        checked = (check(given, options, index) for index, given in enumerate(several(documents, "documents")))
        for batch in batches(checked, lambda document: document):
            for (sent, _), mentions in zip(batch, self.answer(batch, options), strict=True):
                yield LinkedDocument.model_validate({"id": sent.id, "mentions": mentions})

    def link_names(self, names: Iterable[str | None], **choices: Unpack[Choices]) -> list[LinkedMention | None]:
        """Takes each as one whole mention, like the cells of a column. A blank or missing one gets None."""
        texts = list(map(_as_text, several(names, "names")))
        distinct = list(dict.fromkeys(texts))
        whole = ({"text": text, "mentions": [(0, len(text))] if text else []} for text in distinct)
        documents = self.link_many(whole, **choices | {"offsets": None})
        links = {text: next(iter(linked.mentions), None) for text, linked in zip(distinct, documents, strict=True)}
        return [links[text] for text in texts]

    @abstractmethod
    def answer(self, documents: Sequence[Checked], options: LinkOptions) -> list[list[Json]]:
        """For each document of one batch, its `mentions` as the API gives them."""

    @abstractmethod
    def entity(self, entity_id: str) -> Entity:
        """The whole entry: a link has only its id and title."""

    @abstractmethod
    def close(self) -> None:
        """Ends its threads or connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()


def _as_text(cell: object) -> str:
    is_missing = not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>")  # The last two are pandas's.
    return "" if is_missing else str(cell).strip()


def batches[T](items: Iterable[T], document_of: Callable[[T], Checked | None]) -> Iterator[list[T]]:
    """Each is enough work to be efficient, and within the limits of a request."""
    batch: list[T] = []
    work = 0
    for item in items:
        cost = _cost(document_of(item))
        if batch and cost > BATCH_MENTIONS:
            yield batch
            batch, work = [], 0
        batch.append(item)
        if (work := work + cost) >= BATCH_MENTIONS:
            yield batch
            batch, work = [], 0
    if batch:
        yield batch


def _cost(checked: Checked | None) -> int:
    if checked is None:
        return 1
    return max(1, len(checked.sent.mentions or ()), len(checked.sent.text) // CHARACTERS_AS_A_MENTION)
