"""How a file was read."""

from pydantic import BaseModel, Field

from worldlink.index.entity import Entity
from worldlink.index.formats.columns import Columns

SHOWN = 5


class Skipped(BaseModel):
    reason: str
    count: int = 0
    examples: list[str] = Field(default_factory=list, description="Where the first few are.")


class ReadReport(BaseModel):
    format: str = Field(default="", description="Such as csv, xlsx, jsonl, obo, turtle or mediawiki.")
    encoding: str | None = None
    separator: str | None = None
    available_columns: list[str] = Field(default_factory=list)
    columns: Columns | None = Field(default=None, description="Send it as `columns` to read a file in the same way.")
    entity_count: int = 0
    document_count: int = 0
    label_count: int = 0
    skipped: list[Skipped] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list, description="Choices that the reader made, and how to change them.")
    first_entities: list[Entity] = Field(default_factory=list)

    def skip(self, reason: str, place: str) -> None:
        skipped = next((skipped for skipped in self.skipped if skipped.reason == reason), None)
        if skipped is None:
            skipped = Skipped(reason=reason)
            self.skipped.append(skipped)
        skipped.count += 1
        if len(skipped.examples) < SHOWN:
            skipped.examples.append(place[:200])

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
