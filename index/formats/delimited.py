"""CSV, TSV and their kin, and a plain list of names."""

import csv
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from itertools import chain, islice

from worldlink.index.errors import InputError
from worldlink.index.formats.header import Row, known_names
from worldlink.index.formats.limits import MAX_RECORD_CHARACTERS
from worldlink.index.formats.separator import ONE_COLUMN, SEPARATORS, declared_separator, likeliest_separator
from worldlink.index.formats.table import TableReader

csv.field_size_limit(MAX_RECORD_CHARACTERS)


class DelimitedReader(TableReader):
    def rows(self) -> Iterator[Row]:
        self.report.separator = None if self._separator == ONE_COLUMN else self._separator
        self.report.format = "tsv" if self._separator == "\t" else "csv"
        lines = self._lines()
        first = next(lines, "")
        records = _records(chain([] if declared_separator(first) else [first], lines), self._separator)
        return (Row.of(number, list(map(_unguarded, cells))) for number, cells in enumerate(records, 1))

    def _lines(self) -> Generator[str]:
        with closing(self.source.lines(self.encoding)) as lines:
            first = next(lines, "")
            if not _is_header_in_one_cell(first):
                yield from chain([first] if first else [], lines)
                return
            self.report.note("Each row was saved as one cell, so the cells were split again.")
            yield from ("".join(cells).rstrip("\n") + "\n" for cells in _records(chain([first], lines), ONE_COLUMN))

    @cached_property
    def _separator(self) -> str:
        with closing(self._lines()) as lines:
            sample = [line[:20_000] for line in islice(filter(str.strip, lines), 500)]
        return self.columns.separator or declared_separator("".join(sample[:1])) or likeliest_separator(sample)


def _is_header_in_one_cell(line: str) -> bool:
    """Excel shows a table in one column when it expects another separator, and saves it so."""
    cell = re.fullmatch(r'"([^"]{1,2000})"\n?', line)
    return cell is not None and any(known_names(Row.of(1, cell[1].split(between))) > 1 for between in SEPARATORS)


def _unguarded(cell: str) -> str:
    """Exports write ="007" so that Excel keeps the zeros."""
    return cell[2:-1] if cell.startswith('="') and cell.find('"', 2) == len(cell) - 1 else cell


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """As csv.reader, but a stray quotation mark cannot silently swallow the rows after it."""
    raw: list[str] = []
    number = 0

    def recorded() -> Iterator[str]:
        for line in chain(lines, [""]):
            raw.append(line)
            yield line

    try:
        for cells in csv.reader(recorded(), delimiter=separator, skipinitialspace=True):
            if raw == [""]:
                return
            may_be_unquoted = separator in ("\t", ONE_COLUMN)
            if (len(raw) > 1 or (may_be_unquoted and '"' in raw[0])) and not _is_well_quoted(raw, separator):
                if not may_be_unquoted:
                    raise _open_quote(number + 1)
                # Many programs write tabs with no quoting at all.
                yield from (line.split(separator) for line in raw if line)
            else:
                yield cells
            number += 1
            raw.clear()
    except csv.Error:
        raise _open_quote(number + 1) from None


def _is_well_quoted(lines: list[str], separator: str) -> bool:
    unpadded = (re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line) for line in lines)
    try:
        return bool(list(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error:
        return False


def _open_quote(row: int) -> InputError:
    detail = f'Row {row} opens a quotation that does not end with its cell. Close it, and write a " inside it as "".'
    return InputError("invalid_file", detail)
