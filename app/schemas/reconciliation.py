"""The messages of the Reconciliation Service API 0.2."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter
from pydantic.alias_generators import to_camel

from worldlink.app import limits
from worldlink.app.schemas.link import Types


def _as_list(value: Any) -> Any:
    """OpenRefine sends "" for no type."""
    return [item for item in (value if isinstance(value, list) else [value]) if item not in ("", None)]


def _as_text(value: Any) -> Any:
    """A cell that was itself reconciled comes as an object."""
    if isinstance(value, dict):
        value = value.get("name") or value.get("id")
    return str(value) if isinstance(value, int | float) else value


Cell = Annotated[str, BeforeValidator(_as_text)]


class Property(BaseModel):
    v: Annotated[list[Cell], BeforeValidator(_as_list)] = []


class Query(BaseModel):
    query: Cell | None = None
    type: Annotated[Types, BeforeValidator(_as_list)] = []
    type_strict: Literal["any", "should", "all"] | None = None
    limit: int | None = Field(None, ge=0)
    properties: list[Property] | None = None

    def context(self) -> Iterator[str]:
        return (value for column in self.properties or () for value in column.v)


QUERIES = TypeAdapter[dict[str, Query]](Annotated[dict[str, Query], Field(max_length=limits.MENTIONS)])


class Type(BaseModel):
    id: str
    name: str


class Described(BaseModel):
    id: str
    name: str
    description: str


class Match(Described):
    type: list[Type]
    score: float = Field(description="The confidence, in per cent.")
    match: bool = Field(description="Confident enough to be accepted unseen.")


class Result(BaseModel):
    result: list[Match]


class Suggestion(Described):
    notable: list[Type]


class Suggestions(BaseModel):
    result: list[Suggestion]


class Manifest(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)

    versions: list[str]
    name: str
    identifier_space: str
    schema_space: str
    default_types: list[Type]
    view: dict[str, str]
    preview: dict[str, str | int]
    suggest: dict[str, dict[str, str]]


class Address(BaseModel):
    url: str = Field(examples=["http://localhost:8000/worlds/example/reconcile"])
