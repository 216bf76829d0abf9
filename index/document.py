"""Texts and the spans in them. Offsets count code points."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    types: tuple[str, ...] = ()
    """When given, only entities of one of these types are candidates."""


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    mentions: Sequence[Mention] | None = None
    """None asks the linker to find them."""
    types: tuple[str, ...] = ()
    """Of the mentions to find."""


@dataclass(frozen=True, slots=True)
class Label:
    start: int
    end: int
    entity_id: str | None
    """None says that the mention's entity is not in the dictionary."""
    picked: bool = False
    """The mention was labelled because it was doubtful, so it is no fair sample to measure or calibrate on."""


@dataclass(frozen=True, slots=True)
class LabelledDocument:
    id: str
    text: str
    labels: Sequence[Label]

    def without(self, entity_ids: Container[str | None]) -> LabelledDocument:
        """As if these entities were not in the dictionary."""
        return replace(
            self, labels=[replace(x, entity_id=None) if x.entity_id in entity_ids else x for x in self.labels]
        )

    def unlabelled(self) -> Document:
        return Document(self.text, [Mention(label.start, label.end) for label in self.labels])
