"""What the files to link are cut into: a text, a line or a row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from worldlink.app.linking.documents import Json
from worldlink.app.linking.spans import Spans
from worldlink.app.schemas.link import BatchDocument
from worldlink.app.schemas.spans import OffsetUnit
from worldlink.index.errors import InputError


class TableRow(NamedTuple):
    cells: list[str]
    names: Sequence[str]
    """Of the table's columns."""
    separator: str | None
    is_header: bool = False


@dataclass(frozen=True, slots=True)
class Record:
    place: str
    """FILE or FILE:LINE."""
    raw: str
    parse: Callable[[], Any] | None
    """Gives a document of the API, or raises InputError. None for a row that is only carried over, like a header."""
    row: TableRow | None = None
    """Of a table that is to come back whole."""
    shows_text: bool = False
    """The offsets count in a text that the user has nowhere else."""
    is_name: bool = False
    """Its text is one mention, and alone decides the answer."""

    @classmethod
    def unreadable(cls, place: str, error: InputError) -> Record:
        def fail() -> NoReturn:
            raise error

        return cls(place, "", fail)


class Answer(NamedTuple):
    record: Record
    sent: BatchDocument | None = None
    """None for a record that was set aside, or is only carried over."""
    mentions: Sequence[Json] = ()
    error: InputError | None = None

    @property
    def id(self) -> str | int:
        return self.record.place if self.sent is None or self.sent.id is None else self.sent.id


def with_mentions(text: str, places: Sequence[tuple[int, int]], unit: OffsetUnit) -> Json:
    """`places` count code points."""
    spans = Spans(text, unit)
    return {"text": text, "mentions": [{"start": spans.offset(a), "end": spans.offset(b)} for a, b in places]}


def whole_name(name: str, unit: OffsetUnit) -> Json:
    return with_mentions(name, [(0, len(name))] if name else [], unit)
