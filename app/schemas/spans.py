"""What linking and labelling have in common: a text, and spans in it."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from worldlink.app import limits

Text = Annotated[str, Field(max_length=limits.TEXT_CHARACTERS)]
OffsetUnit = Annotated[
    Literal["codepoint", "utf16", "utf8"],
    Field(description="What offsets count: code points (Python), UTF-16 units (JavaScript, Java) or UTF-8 bytes."),
]


class Span(BaseModel):
    start: int
    end: int = Field(description="Just past the last character.")
    text: str | None = Field(None, description="If given, it is checked against the offsets.")
