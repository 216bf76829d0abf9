"""CSV, TSV and their kin, and a plain list of names."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property
from itertools import chain, islice

from worldlink.index.errors import InputError
from worldlink.index.formats.header import MAX_ROWS_ABOVE, Row, known_names
from worldlink.index.formats.limits import MAX_RECORD_CHARACTERS
from worldlink.index.formats.table import TableReader

SEPARATORS = "\t;|,"
ONE_COLUMN = "\x1f"

csv.field_size_limit(MAX_RECORD_CHARACTERS)


class DelimitedReader(TableReader):
    def rows(self) -> Iterator[Row]:
        self.report.encoding = self._encoding
        self.report.separator = None if self._separator == ONE_COLUMN else self._separator
        self.report.format = "tsv" if self._separator == "\t" else "csv"
        lines = self.source.lines(self._encoding)
        first = next(lines, "")
        records = _records(chain([] if _declared_separator(first) else [first], lines), self._separator)
        return (Row.of(number, cells) for number, cells in enumerate(records, 1))

    @cached_property
    def _encoding(self) -> str:
        return self.columns.encoding or self.source.detect_encoding()

    @cached_property
    def _separator(self) -> str:
        with closing(self.source.lines(self._encoding)) as lines:
            sample = [line[:20_000] for line in islice(filter(str.strip, lines), 500)]
        return self.columns.separator or _declared_separator("".join(sample[:1])) or _likeliest_separator(sample)


def _declared_separator(line: str) -> str | None:
    """Excel's way to name it."""
    declared = re.fullmatch(r'"?sep=([^"\n])"?\n?', line)
    return declared[1] if declared else None


def _likeliest_separator(lines: list[str]) -> str:
    """The one that shows a header, or else cuts the most rows to one width.

    csv.Sniffer takes no account of either a header or a title above it, and cuts a list of names at their spaces.
    """

    def fit(separator: str) -> tuple[bool, int, float, float]:
        rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
        table = [row for row in rows if not row[0].startswith("#")] or rows or [[""]]
        width, count = (
            Counter(len(row) for row in table if len(row) > 1).most_common(1)[0] if _any_cut(table) else (1, 0)
        )
        headers = [row for row in rows[:MAX_ROWS_ABOVE] if len(row) > 1 and len(row) >= width - 1]
        header = max((known_names(Row.of(0, row)) for row in headers[:5] + _commented(headers)), default=0)
        text = "".join(lines)
        # A comma or semicolon with a space after it is more likely a sentence's.
        in_sentences = text.count(f"{separator} ") / max(text.count(separator), 1) if separator in ",;" else 0
        evenness = round(count / len(table), 1)
        cut = sum(len(row) > 1 for row in table) / len(table)
        return cut > 0.5 or header > 1, header, evenness - in_sentences / 2, evenness

    first = [line for line in lines if not line.startswith("#")][:1]
    fits = {separator: fit(separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    is_table, header, _, _ = fits[best]
    lone_header = first and not set(first[0]) & set(SEPARATORS) and known_names(Row.of(0, first))
    return best if is_table and (header or best != "," or not lone_header) else ONE_COLUMN


def _any_cut(rows: list[list[str]]) -> bool:
    return any(len(row) > 1 for row in rows)


def _commented(rows: list[list[str]]) -> list[list[str]]:
    return [row for row in rows if row[0].startswith("#")]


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
            never_quotes = separator in ("\t", ONE_COLUMN)
            if (len(raw) > 1 or (never_quotes and '"' in raw[0])) and not _is_well_quoted(raw, separator):
                if not never_quotes:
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
