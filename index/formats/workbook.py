"""Excel workbooks.

openpyxl, because it streams: calamine is faster, but allots a cell for the whole rectangle, and so a small file with
one cell in the far corner aborts the process.
"""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from typing import IO, Any

import openpyxl

from worldlink.index.errors import InputError
from worldlink.index.formats.header import MAX_ROWS_ABOVE, Row, known_names
from worldlink.index.formats.limits import MAX_SHEET_CELLS, MAX_SHEET_ROWS, past_limit
from worldlink.index.formats.roles import find_column, listed
from worldlink.index.formats.source import Source
from worldlink.index.formats.table import TableReader
from worldlink.index.formats.xml_files import check_xml

# These tell of styles, charts and validations that a saved copy would lose. None is saved.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


class WorkbookReader(TableReader):
    def rows(self) -> Iterator[Row]:
        return iter(self._rows)

    @cached_property
    def _rows(self) -> list[Row]:
        """Held, since parsing is slow, and a sheet's strings are all in memory anyway."""
        with self.source.open() as stream:
            try:
                _check_parts(stream)
                workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
                return list(_rows_of(self._choose(workbook.worksheets)))
            except InputError:
                raise
            except Exception as error:  # openpyxl has no error of its own: a damaged part can raise anything.
                detail = f"The workbook cannot be read: {error}. Save it again as .xlsx, or as CSV."
                raise InputError("invalid_file", detail) from error

    def _choose(self, sheets: list[Any]) -> Any:
        titles = [sheet.title for sheet in sheets]
        if self.columns.sheet is not None:
            if (position := find_column(self.columns.sheet, titles)) is None:
                detail = f"`columns` gives the sheet {self.columns.sheet!r}, but the sheets are {listed(titles)}."
                raise InputError("unknown_column", f"{detail} Give one of these.")
            return sheets[position]
        sheet = max(sheets, key=_promise)
        if len(sheets) > 1:
            self.report.note(
                f"Read the sheet {sheet.title!r}, of {listed(titles)}. `sheet` in `columns` picks another."
            )
            self.columns = self.columns.model_copy(update={"sheet": sheet.title})
        return sheet


def _check_parts(stream: IO[bytes]) -> None:
    archive = zipfile.ZipFile(stream)
    for member in archive.infolist():
        part = Source(member.filename, partial(archive.open, member))
        if part.opening.startswith("<") and part.suffix != ".vml":
            check_xml(part)


def _promise(sheet: Any) -> tuple[bool, bool, bool, int]:
    """The dictionary is the first visible sheet with a header and many rows: covers and notes have few."""
    rows = [row for row in islice(_rows_of(sheet), MAX_ROWS_ABOVE) if row.cells]
    has_header = any(known_names(row) and row.filled > 1 for row in rows[:10])
    return bool(rows), sheet.sheet_state == "visible", has_header, min(len(rows), 20)


def _rows_of(sheet: Any) -> Iterator[Row]:
    # Some programs state the sheet's size wrongly, and openpyxl would stop there.
    sheet.reset_dimensions()
    cell_count = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        cell_count += len(cells)
        if number > MAX_SHEET_ROWS or cell_count > MAX_SHEET_CELLS:
            raise past_limit(
                f"The sheet {sheet.title!r} spans over {MAX_SHEET_ROWS:,} rows or {MAX_SHEET_CELLS:,} cells. "
                "Delete its unused rows and columns, or save it as CSV."
            )
        yield Row.of(number, ["" if cell.value is None else _shown(cell) for cell in cells])


def _shown(cell: Any) -> str:
    """The cell as its owner sees it: 7 in the format 000 is the id 007."""
    value = cell.value
    if cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return value.replace("_x000D_", "")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        digits = str(int(value)) if float(value).is_integer() else f"{value:.15g}"
        return digits.zfill(len(cell.number_format)) if re.fullmatch("0{1,30}", cell.number_format) else digits
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
