"""Where a table begins: under which titles and comments, and with a header or without."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from worldlink.index.formats.column_contents import PROSE_LENGTH, Contents, is_code
from worldlink.index.formats.column_names import Tier, meaning_of, name_key
from worldlink.index.formats.columns import ROLES, Columns

MAX_ROWS_ABOVE = 100


class Row(NamedTuple):
    number: int
    """From 1, as a spreadsheet shows it."""
    cells: list[str]
    """Stripped, and without the empty ones at the end: an empty row has none."""

    @classmethod
    def of(cls, number: int, raw_cells: Sequence[str]) -> Row:
        cells = [cell.replace("\0", "").strip().strip("\ufeff\u200b") for cell in raw_cells]
        while cells and not cells[-1]:
            cells.pop()
        return cls(number, cells)

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def is_comment(self) -> bool:
        return bool(self.cells) and self.cells[0].startswith(("#", "//", "```"))


class Start(NamedTuple):
    header: Row | None
    first_data_row: int


def find_start(sample: Sequence[Row], columns: Columns) -> Start:
    """`sample` is the table's first rows that are not empty."""
    if columns.header:
        header = next((row for row in sample if row.number == columns.header), Row(columns.header, []))
        return Start(header, columns.header + 1)
    first = _first_of_table(sample)
    if columns.header is None:
        found = _row_with_given_names(sample, columns) or _row_with_known_names(sample)
        if found or _stands_out(sample[first], sample[first + 1 :]):
            header = found or sample[first]
            return Start(header, header.number + 1)
    return Start(None, sample[first].number)


def known_names(row: Row) -> int:
    """How many cells are usual names of columns, or 0 if the row reads as data."""
    if any(len(cell) > 200 for cell in row.cells):
        return 0
    known = {cell: meaning for cell in row.cells if (meaning := meaning_of(cell))}
    sure = sum(
        meaning.tier == Tier.SURE or cell.lower().endswith((" name", "_name")) for cell, meaning in known.items()
    )
    data = sum(_is_value(cell) or (cell.count(" ") >= 5 or (" " in cell and cell[-1] == ".")) for cell in row.cells)
    # Alone, a weaker word is as likely an entry: a glossary may define "Field".
    return len(known) if sure > data or len(known) > data + 1 or len(known) == row.filled else 0


def _is_value(cell: str) -> bool:
    return is_code(cell) and any(character.isdigit() for character in cell)


def _row_with_given_names(sample: Sequence[Row], columns: Columns) -> Row | None:
    given = [column for role in ROLES for column in columns.given(role) or []]
    wanted = {name_key(column) for column in given if isinstance(column, str) and not column.isdigit()}
    rows = [row for row in sample[:MAX_ROWS_ABOVE] if wanted and wanted <= {name_key(cell) for cell in row.cells}]
    return next((row for row in rows if row.filled > 1 or not _has_columns(sample)), None)


def _row_with_known_names(sample: Sequence[Row]) -> Row | None:
    narrowest = 2 if _has_columns(sample) else 1
    best, best_score = None, (0, True)
    for at, row in enumerate(sample[:MAX_ROWS_ABOVE]):
        above = [earlier for earlier in sample[:at] if not earlier.is_comment]
        # What stands above a header is narrower than it, or set off by an empty row. Else this row is one of many.
        set_off = len(above) <= 5 and row.number > sample[at - 1].number + 1
        if row.filled >= narrowest and (set_off or all(earlier.filled < row.filled for earlier in above)):
            score = (known_names(row), not row.is_comment)
            if score > best_score:
                best, best_score = row, score
    return best


def _has_columns(sample: Sequence[Row]) -> bool:
    rows = [row for row in sample if not row.is_comment] or sample
    return sum(row.filled > 1 for row in rows) > 0.3 * len(rows)


def _first_of_table(sample: Sequence[Row]) -> int:
    """Passes over comments, and over lone cells that an empty row or a header sets off from the table."""
    first = 0
    while first < len(sample) - 1 and sample[first].is_comment and not _fits_below(sample[first], sample[first + 1 :]):
        first += 1
    if not _has_columns(sample):
        return first
    wide = next((at for at in range(first, len(sample)) if sample[at].filled > 1), first)
    set_off = wide > first and sample[wide].number - sample[first].number > wide - first
    return wide if wide - first <= 5 and (set_off or _stands_out(sample[wide], sample[wide + 1 :])) else first


def _fits_below(row: Row, below: Sequence[Row]) -> bool:
    """True of "#1" and "#fff" at the start of a row of data, and of "#" as a column's name."""
    if row.cells[0].startswith(("# ", "##", "// ", "```")):
        return False
    return row.filled == median(other.filled for other in below[-50:])


def _stands_out(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` is a header by its looks: words above numbers or capitals, or a word or two above sentences."""
    votes = 0
    for column, cell in enumerate(row.cells):
        cells = [other.cells[column] for other in below[:200] if column < len(other.cells) and other.cells[column]]
        if not cell or not cells:
            continue
        contents = Contents.of(cells)
        if cell in cells or len(cell) > 60:
            votes -= 1
        elif contents.are_codes:
            votes += -1 if is_code(cell) and cell != "#" else 1
        elif len(cells) >= 3 and not cell.isupper() and all(map(str.isupper, cells)):
            votes += row.filled > 1
        elif contents.length >= 15 and cell.count(" ") < 3 and 2 * len(cell) < median(map(len, cells)):
            shorter = sum(len(other) <= len(cell) for other in cells)
            votes += row.filled > 1 and shorter <= max(0.02 * len(cells), contents.length >= PROSE_LENGTH)
        elif row.filled > 1 and (meaning := meaning_of(cell)) and meaning.tier == Tier.SURE:
            votes += 1
    return votes > 0
