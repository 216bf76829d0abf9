"""Python's values as the API's, checked by the models that check a request. So a fault reads the same everywhere."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple, TypedDict

from pydantic import BaseModel, ValidationError

from worldlink.app import limits
from worldlink.app.linking.documents import checked_document
from worldlink.app.schemas.link import BatchDocument, LinkOptions
from worldlink.app.schemas.spans import OffsetUnit
from worldlink.app.schemas.validation import explain
from worldlink.index.document import Document
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats import Columns
from worldlink.models.choices import Mode

EntityLike = Entity | Mapping[str, Any] | str
"""A string is a title."""
DictionaryLike = str | PathLike[str] | Iterable[EntityLike]
"""A string is a path."""
ColumnsLike = Columns | Mapping[str, Any] | None
MentionLike = tuple[int, int] | Mapping[str, Any]
DocumentLike = str | Mapping[str, Any]


class Choices(TypedDict, total=False):
    """The options of POST /link. None is the default."""

    mode: Mode | None
    top_k: int | None
    min_confidence: float | None
    types: Sequence[str] | None
    offsets: OffsetUnit | None
    explain: bool | None


class Checked(NamedTuple):
    """A document that cannot fail its batch."""

    sent: BatchDocument
    document: Document


def validated[Schema: BaseModel](
    schema: type[Schema], fields: Any, within: Sequence[str | int] = (), **options: Any
) -> Schema:
    try:
        return schema.model_validate(fields, **options)
    except ValidationError as error:
        raise explain(error.errors(include_input=False), within) from None


def link_options(choices: Choices) -> LinkOptions:
    return validated(LinkOptions, {"world": "", **choices})


def check(given: Any, options: LinkOptions, index: int | None = None) -> Checked:
    """`index` is the document's place among several."""
    place = "" if index is None else f" of document {index + 1}"
    sent = validated(BatchDocument, _as_fields(given), () if index is None else ("documents", index))
    if len(sent.mentions or ()) > limits.MENTIONS:
        raise InputError("too_many_mentions", f"`mentions`{place} has over {limits.MENTIONS:,}. Split the text.")
    return Checked(sent, checked_document(sent, options, place))


def _as_fields(document: Any) -> Any:
    if isinstance(document, str):
        return {"text": document}
    if isinstance(document, Mapping) and isinstance(mentions := document.get("mentions"), list | tuple):
        spans = [{"start": m[0], "end": m[1]} if isinstance(m, list | tuple) and len(m) == 2 else m for m in mentions]
        return {**document, "mentions": spans}
    return document


def as_columns(given: ColumnsLike) -> Columns | None:
    return validated(Columns, given, ("columns",)) if given else None


def as_entities(given: Iterable[EntityLike]) -> Iterator[Entity]:
    for index, entity in enumerate(several(given, "entities")):
        fields = {"title": entity} if isinstance(entity, str) else entity
        yield validated(Entity, fields, ("entities", index), extra="forbid")


def several(items: Iterable[Any], what: str) -> Iterable[Any]:
    """Python would go through a string's letters, a dict's keys or a data frame's column names."""
    if isinstance(items, str | bytes | Mapping | BaseModel) or hasattr(items, "columns"):
        remedy = 'Put a single one in a list; of a data frame, pass `to_dict("records")`.'
        raise InputError("invalid_request", f"Expected several {what}, but got a {type(items).__name__}. {remedy}")
    return items
