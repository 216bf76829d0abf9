"""POST /link and /link/batch."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import ErrorDetails

from worldlink.app import limits
from worldlink.app.errors import Problem, StatusError
from worldlink.app.schemas.spans import OffsetUnit, Span, Text
from worldlink.models.choices import DEFAULT_MIN_CONFIDENCE, Mode

Types = Annotated[list[str], Field(max_length=limits.TYPES)]
DocumentId = str | Annotated[int, Field(ge=-(2**63), lt=2**63)]

_TEXT: dict[str, Any] = {"text": "The thermometer held mercury.", "mentions": [{"start": 21, "end": 28}]}


class MentionToLink(Span):
    types: Types | None = Field(None, description="In place of the request's `types`.")


class DocumentToLink(BaseModel):
    text: Text
    mentions: list[MentionToLink] | None = Field(
        None, description="Answered in this order. They may overlap or repeat. Left out, they are found."
    )


class LinkOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    world: str
    types: Types | None = Field(None, description="Only entities of one of these types are candidates.")
    offsets: OffsetUnit = "codepoint"
    top_k: int = Field(5, ge=1, le=limits.CANDIDATES, description="Candidates shown. It never changes the answer.")
    mode: Mode | None = Field(None, description="Unless set otherwise, `thorough` on a GPU and else `balanced`.")
    min_confidence: float = Field(DEFAULT_MIN_CONFIDENCE, ge=0, le=1, description="Under it, `entity` is null.")
    explain: bool = Field(False, description="Gives each candidate an `explanation`.")

    @model_validator(mode="before")
    @classmethod
    def _count_mentions(cls, body: Any) -> Any:
        """Before they are validated, so that the refusal is quick."""
        documents = [body, *_list_in(body, "documents")]
        if (count := sum(len(_list_in(document, "mentions")) for document in documents)) > limits.MENTIONS:
            detail = f"The request has {count:,} mentions, and the limit is {limits.MENTIONS:,}. Split it."
            raise StatusError(413, "too_many_mentions", detail)
        return body

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, body: Any) -> Any:
        """Many clients write null for an option that was not set."""
        return {name: value for name, value in body.items() if value is not None} if isinstance(body, dict) else body


def _list_in(value: Any, name: str) -> list[Any]:
    return value[name] if isinstance(value, dict) and isinstance(value.get(name), list) else []


class LinkRequest(DocumentToLink, LinkOptions):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"world": "example", **_TEXT}]})


class BatchDocument(DocumentToLink):
    id: DocumentId | None = Field(None, description="Comes back in the reply.")
    types: Types | None = Field(None, description="In place of the request's `types`.")


@dataclass(frozen=True)
class Malformed:
    """Stands in for a document that is not valid, so that `on_error` can decide what follows."""

    id: DocumentId | None
    errors: list[ErrorDetails]


def _or_malformed(value: Any, validate: ValidatorFunctionWrapHandler) -> BatchDocument | Malformed:
    try:
        return validate(value)
    except ValidationError as error:
        errors = error.errors(include_input=False)
        has_id = isinstance(value, dict) and not any(fault["loc"][:1] == ("id",) for fault in errors)
        return Malformed(value.get("id") if has_id else None, errors)


class BatchRequest(LinkOptions):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"world": "example", "documents": [{"id": "a", **_TEXT}]}]}
    )

    documents: list[Annotated[BatchDocument, WrapValidator(_or_malformed)]] = Field(max_length=limits.MENTIONS)
    on_error: Literal["fail", "report"] = Field(
        "fail", description="With `report`, a bad document gets an `error` and the others are answered."
    )


class Explanation(BaseModel):
    """A stage that did not look at the candidate gives null."""

    name: str = Field(description="The title or alias that is most like the mention.", examples=["quicksilver"])
    ranker: float | None = Field(description="The ranker's probability.", examples=[0.81])
    labels: float | None = Field(description="That probability, weighed against the world's labels.")
    cross_encoder: float | None = Field(description="Its score, which compares with the other candidates'.")


class Candidate(BaseModel):
    id: str = Field(examples=["Q17"])
    title: str = Field(examples=["Mercury (element)"])
    confidence: float = Field(description="The probability that it is right.", examples=[0.96])
    explanation: Explanation | None = Field(
        None, description="Only with `explain`.", exclude_if=lambda value: not value
    )


class LinkedMention(BaseModel):
    start: int = Field(examples=[21])
    end: int = Field(examples=[28])
    text: str = Field(examples=["mercury"])
    entity: Candidate | None = Field(description="The first candidate, or null if it is under `min_confidence`.")
    candidates: list[Candidate] = Field(description="By falling confidence. The confidences sum to at most 1.")


class Provenance(BaseModel):
    world: str = Field(examples=["example"])
    revision: int = Field(description="Of the world that answered. Every change raises it.", examples=[3])
    mode: Mode
    model: str = Field(examples=["base"])


class LinkReply(Provenance):
    mentions: list[LinkedMention]


class LinkedDocument(BaseModel):
    id: DocumentId | None = None
    mentions: list[LinkedMention]
    error: Problem | None = None


class BatchReply(Provenance):
    documents: list[LinkedDocument]
