"""The mentions that most need a label."""

from pydantic import Field

from worldlink.app.schemas.link import LinkedMention, Provenance


class DoubtfulMention(LinkedMention):
    document_id: str
    certainty: float = Field(description="The probability of the likeliest answer, which may be none.")


class Review(Provenance):
    mentions: list[DoubtfulMention] = Field(description="The least certain first.")
    texts: dict[str, str] = Field(description="Of their documents, by id.")
    next_offset: int | None = Field(description="Of the first document that was not read; null after the last.")
