"""Worlds, their entities and their documents."""

import re
from dataclasses import asdict
from datetime import datetime
from operator import not_
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from worldlink.app import limits
from worldlink.app.errors import quoted
from worldlink.app.schemas.spans import OffsetUnit, Span, Text
from worldlink.index.document import LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.formats import Columns

_ENTITIES: list[Any] = [
    {"id": "Q17", "title": "Mercury (element)", "description": "A liquid metal.", "aliases": ["quicksilver", "Hg"]},
    {"id": "Q3", "title": "Mercury (planet)", "description": "The planet nearest to the Sun."},
]
_DOCUMENT: dict[str, Any] = {"text": "Hg is toxic.", "mentions": [{"start": 0, "end": 2, "entity_id": "Q17"}]}
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")
Name = Annotated[str, Field(pattern=f"^{NAME.pattern}$", examples=["elements"])]
# A misspelt field would otherwise be lost without a word.
SentEntity = Annotated[Entity, BeforeValidator(lambda fields: Entity.model_validate(fields, extra="forbid"))]


class WorldInfo(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    name: Name
    revision: int = Field(description="Every change raises it.")
    entity_count: int
    document_count: int
    label_count: int
    model: str = Field(examples=["base"])
    created_at: datetime
    updated_at: datetime


class WorldList(BaseModel):
    worlds: list[WorldInfo]


class DictionaryJson(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"name": "elements", "entities": _ENTITIES}]}
    )

    name: Name | None = Field(None, description="Of a new world.")
    entities: list[Entity] = Field(min_length=1)


class DictionaryForm(BaseModel):
    name: Name | None = Field(None, description="Of a new world.")
    file: bytes = Field(json_schema_extra={"format": "binary"})
    columns: Columns | None = None


class EntitiesToPut(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"entities": _ENTITIES}]})

    entities: list[SentEntity] = Field(max_length=limits.ITEMS_TO_STORE, fail_fast=True)


class EntityPage(BaseModel):
    entities: list[Entity]
    total: int = Field(description="In the dictionary, or found by `q`.")
    revision: int


class LabelledSpan(Span):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    entity_id: str | None = Field(description="Null says that the entity is not in the dictionary.")
    picked: bool = Field(False, description="Labelled for being doubtful, so no fair sample to calibrate or test on.")


class DocumentToStore(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = Field(None, min_length=1, description="Defaults to a hash of the text.")
    text: Text
    mentions: Annotated[list[LabelledSpan], Field(fail_fast=True)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_misnamed_labels(cls, fields: Any) -> Any:
        """Other fields are let pass, so that a corpus can be sent as it is."""
        for name, value in fields.items() if isinstance(fields, dict) and "mentions" not in fields else ():
            if name != "text" and isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
                raise PydanticCustomError("misnamed_labels", "It has {name} but no `mentions`", {"name": quoted(name)})
        return fields


class DocumentsToPut(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"documents": [_DOCUMENT]}]})

    documents: list[DocumentToStore] = Field(max_length=limits.ITEMS_TO_STORE, fail_fast=True)
    offsets: OffsetUnit = "codepoint"


class DocumentsStored(WorldInfo):
    ids: list[str] = Field(description="Of the documents sent, in their order.")


class StoredLabel(BaseModel):
    start: int
    end: int
    entity_id: str | None
    picked: bool = Field(False, exclude_if=not_)


class StoredDocument(BaseModel):
    id: str
    text: str
    mentions: list[StoredLabel] = Field(description="Offsets count code points.")

    @classmethod
    def of(cls, document: LabelledDocument) -> Self:
        return cls(id=document.id, text=document.text, mentions=[StoredLabel(**asdict(x)) for x in document.labels])


class DocumentPage(BaseModel):
    documents: list[StoredDocument]
    total: int
    revision: int
