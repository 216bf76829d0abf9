"""How the rows of one table are read, as worked out from its first rows."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from worldlink.index.entity import Entity
from worldlink.index.formats.cell_lists import list_separator, split_cell
from worldlink.index.formats.column_names import OBSOLETE_FLAGS, name_key
from worldlink.index.formats.columns import Column, Columns
from worldlink.index.formats.header import Row, Start
from worldlink.index.formats.report import ReadReport
from worldlink.index.formats.roles import RoleChooser, given_roles, unclear_title
from worldlink.index.formats.unique_ids import Placed


class Layout:
    def __init__(self, sample: Sequence[Row], start: Start, columns: Columns, report: ReadReport) -> None:
        self._start = start
        self._report = report
        self._header = start.header.cells if start.header else []
        data = [row for row in sample if not self._outside_table(row)] or [Row(0, [])]
        if self._header and all(
            len(row.cells) > len(self._header) and row.cells[0] == str(n) for n, row in enumerate(data, 1)
        ):
            self._header = ["", *self._header]  # R numbers the rows, and gives that column no place in the header.
        self._width = max(len(self._header), *(len(row.cells) for row in data), 1)
        self._names = _distinct_names(self._header, self._width)
        cells = [self._padded(row) for row in data]

        chooser = RoleChooser(self._names, given_roles(columns, self._names), cells)
        self._roles = chooser.choose(has_header=start.header is not None)
        if not self._roles["title"] and data[0].cells:
            # A first row that did not look like a header may yet be one. Naming a cell of it makes it so.
            shown = self._names if start.header else cells[0]
            likeliest = chooser.likeliest_title()
            if start.header or columns.header == 0:
                raise unclear_title(shown, self._reference(likeliest))
            number = f', or, if that row is an entity and no header, {{"title": {likeliest + 1}}}'
            raise unclear_title(shown, shown[likeliest], otherwise=number)
        self._blanks = [contents.blanks for contents in chooser.contents]
        self._name_columns = {*self._roles["aliases"], *self._roles["related_names"]} - {*self._roles["title"]}
        self._used = {column for columns in self._roles.values() for column in columns}
        self._obsolete_flags = [at for at, name in enumerate(self._names) if name_key(name) in OBSOLETE_FLAGS]
        self._separators = self._list_separators(data, columns.list_separator)

        chosen = columns.with_roles({role: [*map(self._reference, at)] for role, at in self._roles.items()})
        report.columns = chosen if start.header else chosen.model_copy(update={"header": 0})
        report.available_columns = self._names
        if not start.header and columns.header is None:
            report.note('Found no header, so the first row is an entity. If it is a header, send {"header": 1}.')
        for note in chooser.notes:
            report.note(note)

    def is_header(self, row: Row) -> bool:
        return row == self._start.header

    @property
    def has_name_columns(self) -> bool:
        return bool(self._name_columns)

    def unusable(self, row: Row) -> str | None:
        """Why `row` is no entity."""
        if reason := self._outside_table(row):
            return reason
        cells = self._padded(row)
        if any(cells[column].lower() in ("true", "yes", "1") for column in self._obsolete_flags):
            return "is obsolete"
        return None if self._title(cells) else "has no title"

    def identity(self, row: Row) -> tuple[str, ...]:
        """Rows are one entity when they differ in nothing but their aliases."""
        return tuple(cell for column, cell in enumerate(self._padded(row)) if column not in self._name_columns)

    def continues(self, row: Row, above: Row) -> bool:
        """Whether `row` adds an alias to the entity above, whose other cells it leaves blank, as merged cells do."""
        return any(self.names_only(row).cells) and all(
            cell in ("", upper) for cell, upper in zip_longest(self.identity(row), self.identity(above), fillvalue="")
        )

    def names_only(self, row: Row) -> Row:
        return Row(row.number, [cell if column in self._name_columns else "" for column, cell in enumerate(row.cells)])

    def entity(self, row: Row, further_rows: Sequence[Row], place: str) -> Placed:
        rows = [self._padded(row), *map(self._padded, further_rows)]
        cells = rows[0]
        title = self._title(cells)
        own_id = "".join(cells[column] for column in self._roles["id"])
        if self._header and len(row.cells) > len(self._header):
            self._report.note("Some rows have more cells than the header. If a cell holds the separator, quote it.")
        entity = Entity(
            id=own_id,
            title=title,
            description="\n\n".join(self._values("description", cells)),
            aliases=[alias for alias in self._listed("aliases", rows) if alias != title],
            related_names=self._listed("related_names", rows),
            types=self._listed("types", rows[:1]),
            url=next(iter(self._values("url", cells)), None),
            metadata={self._name(at): cell for at, cell in enumerate(cells) if cell and at not in self._used},
        )
        return Placed(entity, place, has_own_id=bool(own_id))

    def _outside_table(self, row: Row) -> str | None:
        if not row.cells:
            return "is empty"
        if row.number < self._start.first_data_row:
            return "stands above the table"
        if len(self._header) > 1 and row.cells == self._header:
            return "repeats the header"
        if len(row.cells) == 1 and row.cells[0].partition(" ")[0] in ("#", "```"):
            return "is a comment"
        if row.number == self._start.first_data_row and all(re.fullmatch(r"(:?[-=]{3,}:?)?", c) for c in row.cells):
            return "underlines the header"
        return None

    def _title(self, cells: list[str]) -> str:
        return " ".join(word for column in self._roles["title"] for word in cells[column].split())

    def _padded(self, row: Row) -> list[str]:
        return row.cells + [""] * (self._width - len(row.cells))

    def _name(self, column: int) -> str:
        return self._names[column] if column < self._width else f"column {column + 1}"

    def _reference(self, column: int) -> Column:
        return self._names[column] if self._header[column : column + 1] == [self._names[column]] else column + 1

    def _values(self, role: str, cells: list[str]) -> list[str]:
        return [cells[at] for at in self._roles[role] if cells[at] and cells[at] not in self._blanks[at]]

    def _listed(self, role: str, rows: list[list[str]]) -> list[str]:
        cells = ((row[at], at) for row in rows for at in self._roles[role] if row[at] not in self._blanks[at])
        return list(
            dict.fromkeys(part for cell, at in cells if cell for part in split_cell(cell, self._separators[at]))
        )

    def _list_separators(self, data: Sequence[Row], given: str | None) -> dict[int, str]:
        named = [row for row in data if any(self.names_only(row).cells)]
        row_for_each_alias = len({self.identity(row) for row in named}) < 0.8 * len({tuple(row.cells) for row in named})
        separators = {}
        for column in {*self._roles["aliases"], *self._roles["related_names"], *self._roles["types"]}:
            found = list_separator(self._padded(row)[column] for row in data)
            # In "Emerson, Roy" and "Oil, gas and coal" the comma belongs to the one value that the cell is meant for.
            is_single = row_for_each_alias or (column in self._roles["types"] and not self._names[column].endswith("s"))
            separators[column] = given if given is not None else "|" if found == "," and is_single else found
        return separators


def _distinct_names(header: Sequence[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    for number, name in zip_longest(range(1, width + 1), header):
        name = name or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return list(names)
