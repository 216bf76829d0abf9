"""The spaCy component. spaCy imports this for every pipeline that it makes, so the linker is imported only on use."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.util import minibatch

import worldlink
from worldlink.app import limits
from worldlink.app.library.per_process import PerProcess

if TYPE_CHECKING:
    from worldlink.app.library.arguments import Choices
    from worldlink.app.library.world import World
    from worldlink.app.schemas.link import LinkedMention

NAME = "worldlink"
NIL = "NIL"
"""What spaCy's own linker writes for no entity."""


class EntityLinker(Pipe):
    def __init__(
        self,
        name: str,
        world: PerProcess[World],
        choices: Choices,
        find: bool | None,
        label: str,
        label_types: dict[str, list[str]],
    ) -> None:
        self.name = name
        self._world, self._choices = world, choices
        self._find, self._label, self._label_types = find, label, label_types

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self._annotate(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _annotate(self, docs: Sequence[Doc]) -> None:
        # Each of these properties goes through all of a doc's tokens.
        texts, entities = [doc.text for doc in docs], [list(filter(_is_linkable, doc.ents)) for doc in docs]
        given = [{"text": t, "mentions": list(map(self._mention, e))} for t, e in zip(texts, entities, strict=True)]
        to_scan = [at for at, doc in enumerate(docs) if self._should_find(doc)]
        answers = self._world.get().link_many([*given, *(texts[at] for at in to_scan)], **self._choices)
        for spans, linked in zip(entities, islice(answers, len(docs)), strict=True):
            for span, mention in zip(spans, linked.mentions, strict=True):
                _record(span, mention)
        for at, linked in zip(to_scan, answers, strict=True):
            self._add_entities(docs[at], linked.mentions)

    def _should_find(self, doc: Doc) -> bool:
        return not doc.has_annotation("ENT_IOB") if self._find is None else self._find

    def _mention(self, span: Span) -> dict[str, Any]:
        return {"start": span.start_char, "end": span.end_char, "types": self._label_types.get(span.label_)}

    def _add_entities(self, doc: Doc, mentions: Sequence[LinkedMention]) -> None:
        """A token is in one entity at most, so those of the pipeline stand."""
        taken = {at for span in doc.ents for at in range(span.start, span.end)}
        added = []
        for mention in mentions:
            span = doc.char_span(mention.start, mention.end, self._label, alignment_mode="expand")
            if mention.entity and span and taken.isdisjoint(tokens := range(span.start, span.end)):
                taken.update(tokens)
                added.append(_record(span, mention))
        doc.set_ents(added, default="unmodified" if doc.has_annotation("ENT_IOB") else "outside")


def _is_linkable(span: Span) -> bool:
    """A statistical tagger now and then marks white space, or a whole page."""
    return span.end_char - span.start_char <= limits.MENTION_CHARACTERS and not span.text.isspace()


def _record(span: Span, mention: LinkedMention) -> Span:
    span.kb_id_ = mention.entity.id if mention.entity else NIL
    for token in span:
        token.ent_kb_id = span.kb_id
    # As plain data, which DocBin and `n_process` can carry.
    span.doc.user_data[_key(span)] = mention.model_dump()
    return span


def _key(span: Span) -> str:
    return f"{NAME}:{span.start_char}:{span.end_char}"


def _link_of(span: Span) -> LinkedMention | None:
    fields = span.doc.user_data.get(_key(span))
    return fields and worldlink.LinkedMention.model_validate(fields)


@Language.factory(
    NAME,
    assigns=["doc.ents", "token.ent_kb_id", "span._.link"],
    default_config={
        "columns": None,
        "model": None,
        "find": None,
        "label": "ENTITY",
        "label_types": {},
        "mode": None,
        "top_k": None,
        "min_confidence": None,
        "types": None,
    },
)
def make_linker(
    nlp: Language,
    name: str,
    dictionary: str | list[Any],
    columns: dict[str, Any] | None,
    model: str | None,
    find: bool | None,
    label: str,
    label_types: dict[str, list[str]],
    mode: Any,
    top_k: int | None,
    min_confidence: float | None,
    types: list[str] | None,
) -> EntityLinker:
    """No key is among these, since spaCy saves them with the pipeline."""
    from worldlink.app.library.arguments import link_options

    choices: Choices = {"mode": mode, "top_k": top_k, "min_confidence": min_confidence, "types": types}
    link_options(choices)
    Span.set_extension("link", getter=_link_of, force=True)
    world = PerProcess(partial(worldlink.load, dictionary, columns=columns, model=model))
    return EntityLinker(name, world, choices, find, label, label_types)
