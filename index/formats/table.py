"""From rows of cells to entities, whichever kind of file the rows come from."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import filterfalse, islice

from worldlink.index.formats.header import Row, find_start
from worldlink.index.formats.layout import Layout
from worldlink.index.formats.limits import MAX_COLUMNS, past_limit
from worldlink.index.formats.reader import Reader
from worldlink.index.formats.unique_ids import Placed

SAMPLE_ROWS = 2_000
SAMPLE_CELLS = 500_000


class TableReader(Reader):
    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """All the rows, empty ones too. May be called again."""

    def entities(self) -> Iterator[Placed]:
        sample = self._sample()
        if not sample:
            return
        layout = Layout(sample, find_start(sample, self.columns), self.columns, self.report)
        further_rows = self._further_rows(layout) if layout.has_name_columns else {}
        merged = {row.number for rows in further_rows.values() for row in rows}
        for row in filterfalse(layout.is_header, self.rows()):
            place = f"row {row.number}"
            if reason := "merged into an earlier row of its entity" if row.number in merged else layout.unusable(row):
                self.report.skip(reason, place)
            else:
                yield layout.entity(row, further_rows.get(row.number, []), place)

    def _sample(self) -> list[Row]:
        sample: list[Row] = []
        width = 0
        for row in islice((row for row in self.rows() if row.cells), SAMPLE_ROWS):
            width = max(width, len(row.cells))
            if width > MAX_COLUMNS:
                raise past_limit(f"Row {row.number} has over {MAX_COLUMNS:,} columns. Put one entity in each row.")
            sample.append(row)
            if width * len(sample) > SAMPLE_CELLS:
                break
        return sample

    def _further_rows(self, layout: Layout) -> dict[int, list[Row]]:
        """For the first row of each entity that has one row for each alias, its other rows.

        They may stand anywhere below it, so they are gathered in a pass of their own; only they are held in memory.
        """
        first_rows: dict[int, int] = {}
        further: dict[int, list[Row]] = {}
        above, first = None, 0
        for row in self.rows():
            if above and layout.continues(row, above):
                further.setdefault(first, []).append(layout.names_only(row))
            elif not layout.unusable(row):
                above, first = row, first_rows.setdefault(hash(layout.identity(row)), row.number)
                if first != row.number:
                    further.setdefault(first, []).append(layout.names_only(row))
            else:
                above = None
        return further
