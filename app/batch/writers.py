"""An answer as the bytes to write. A writer keeps nothing between records, so a run can resume at any."""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from worldlink.app.batch.records import Answer
from worldlink.app.linking.documents import Json

ADDED = ("link_id", "link_title", "link_confidence")
# With their full-width forms, which Excel takes alike in East Asia.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9.,]*([0-9][eE][+-]?[0-9]+)?%?")


class Writer(ABC):
    def opening(self) -> bytes:
        return b""

    @abstractmethod
    def write(self, answer: Answer) -> bytes: ...


class JsonLines(Writer):
    def write(self, answer: Answer) -> bytes:
        record, sent, mentions, _ = answer
        if sent is None:
            return b""
        fields: Json = {"id": answer.id}
        if record.shows_text:
            fields["text"] = sent.text
        if row := record.row:
            extra = [f"column {n + 1}" for n in range(len(row.names), len(row.cells))]
            fields["row"] = dict(zip(_unused([*row.names, *extra], ()), row.cells, strict=True))
        return orjson.dumps(fields | {"mentions": mentions}, option=orjson.OPT_APPEND_NEWLINE)


@dataclass(frozen=True)
class _Delimited(Writer):
    separator: str
    has_byte_order_mark: bool
    """Without one, Excel reads UTF-8 as the system's code page."""

    def opening(self) -> bytes:
        return "\ufeff".encode() if self.has_byte_order_mark else b""


class MentionRows(_Delimited):
    """A row for each mention."""

    def opening(self) -> bytes:
        return super().opening() + _rows([["document", "start", "end", "text", *ADDED]], self.separator)

    def write(self, answer: Answer) -> bytes:
        return _rows(([answer.id, m["start"], m["end"], m["text"], *_link(m)] for m in answer.mentions), self.separator)


class WholeTable(_Delimited):
    """Every row of the table, in its place, with the link added."""

    def write(self, answer: Answer) -> bytes:
        if not (row := answer.record.row):
            return b""
        added = _unused(ADDED, row.names) if row.is_header else _link(next(iter(answer.mentions), None))
        # Where Excel saves semicolons, it also expects them.
        separator = ";" if (row.separator, self.separator) == (";", ",") else self.separator
        # The cells of an overlong row come last, so that the link stays under its heading.
        return _rows([[*row.cells[: len(row.names)], *added, *row.cells[len(row.names) :]]], separator)


def inert(cell: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _link(mention: Json | None) -> list[Any]:
    entity = mention and mention["entity"]
    return [entity["id"], entity["title"], entity["confidence"]] if entity else ["", "", ""]


def _rows(rows: Iterable[Sequence[object]], separator: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([inert(str(cell)) for cell in row] for row in rows)
    return text.getvalue().encode()


def _unused(wanted: Iterable[str], taken: Iterable[str]) -> list[str]:
    """A table that is linked a second time gets link_id_2."""
    names, used = [], set(taken)
    for name in wanted:
        free, number = name, 1
        while free in used:
            free = f"{name}_{(number := number + 1)}"
        used.add(free)
        names.append(free)
    return names
