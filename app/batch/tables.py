"""A column of a CSV, TSV or xlsx table, read by the readers of dictionaries."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from worldlink.app.batch.records import Record, TableRow, whole_name
from worldlink.app.linking.documents import Json
from worldlink.app.schemas.spans import OffsetUnit
from worldlink.index.errors import InputError
from worldlink.index.formats import Columns, ReadReport
from worldlink.index.formats.archives import ZIP
from worldlink.index.formats.delimited import DelimitedReader
from worldlink.index.formats.header import Row, Start, find_start
from worldlink.index.formats.roles import find_column, listed
from worldlink.index.formats.separator import ONE_COLUMN, SEPARATORS
from worldlink.index.formats.source import Source
from worldlink.index.formats.table import SAMPLE_ROWS, TableReader


class _Table(NamedTuple):
    reader: TableReader
    start: Start
    names: list[str]


@dataclass(frozen=True)
class Tables:
    column: str
    has_names: bool
    """A cell is one mention, and not text to scan."""
    id_column: str | None
    layout: Columns
    """What the user has said of the sheet, the header, the separator and the encoding."""
    unit: OffsetUnit
    say: Callable[[str], None]

    def of_file(self, source: Source) -> Iterator[Record]:
        try:
            yield from self._records(source)
        except InputError as error:
            # The readers name a dictionary's options.
            detail = re.sub(r"in `columns`, as in .*", "with --encoding.", error.detail).replace("`columns`", "--sheet")
            raise InputError(error.code, detail) from None

    def _records(self, source: Source) -> Iterator[Record]:
        reader, start, names = self._open(source)
        column, id_column = _position(self.column, names), _position(self.id_column, names) if self.id_column else None
        self._describe(reader, start, names[column])
        for row in reader.rows():
            cells = row.cells + [""] * (len(names) - len(row.cells))
            is_data = row.number >= start.first_data_row and row.cells
            parse = partial(self._document, cells, column, id_column) if is_data else None
            whole = TableRow(cells, names, reader.report.separator, row == start.header) if self.has_names else None
            yield Record(f"{source.name}:{row.number}", "\t".join(row.cells), parse, whole, is_name=self.has_names)

    def _document(self, cells: list[str], column: int, id_column: int | None) -> Json:
        document = whole_name(cells[column], self.unit) if self.has_names else {"text": cells[column]}
        return document | {"id": None if id_column is None else cells[id_column] or None}

    def _open(self, source: Source) -> _Table:
        if source.head.startswith(ZIP):
            from worldlink.index.formats.workbook import WorkbookReader

            return self._table(WorkbookReader(source, self.layout, ReadReport(), ExitStack()))
        return next(filter(self._has_column, self._readings(source)), None) or next(self._readings(source))

    def _readings(self, source: Source) -> Iterator[_Table]:
        """Text is full of commas, so the likeliest separator may be wrong. The column's name tells."""
        for separator in [self.layout.separator] if self.layout.separator else [None, ONE_COLUMN, *SEPARATORS]:
            layout = self.layout.model_copy(update={"separator": separator})
            table = self._table(DelimitedReader(source, layout, ReadReport(), ExitStack()))
            header = table.start.header
            if separator or not (header and len(header.cells) == 1 < len(table.names)):
                yield table

    def _table(self, reader: TableReader) -> _Table:
        sample = list(islice((row for row in reader.rows() if row.cells), SAMPLE_ROWS))
        if not sample:
            raise InputError("invalid_file", "The table is empty.")
        start = find_start(sample, self.layout.model_copy(update={"title": self.column}))
        return _Table(reader, start, _column_names(start.header, max(len(row.cells) for row in sample)))

    def _has_column(self, table: _Table) -> bool:
        return find_column(self.column, table.names) is not None

    def _describe(self, reader: TableReader, start: Start, column: str) -> None:
        sheet = "" if reader.columns.sheet is None else f" of the sheet {reader.columns.sheet!r}"
        header = f"header in row {start.header.number}" if start.header else "no header"
        encoding = f", {reader.report.encoding}" if reader.report.encoding else ""
        self.say(f"{reader.source.name}: reading {column!r}{sheet} ({header}{encoding}).")


def _column_names(header: Row | None, width: int) -> list[str]:
    cells = header.cells if header else []
    return [name or f"column {n}" for n, name in enumerate(cells + [""] * (width - len(cells)), 1)]


def _position(column: str, names: list[str]) -> int:
    if (position := find_column(column, names)) is None:
        remedy = "Give one of these or its number, or say where the table is with --sheet or --header."
        raise InputError("unknown_column", f"It has no column {column!r}, only {listed(names)}. {remedy}")
    return position
