"""What stands between the cells of a text table.

csv.Sniffer takes no account of a header, or of a title above it, and cuts a list of names at their spaces.
"""

import csv
import re
from collections import Counter
from typing import NamedTuple

from worldlink.index.formats.header import MAX_ROWS_ABOVE, Row, known_names

# Among equals the rarer in running text wins.
SEPARATORS = "\t;|,"
ONE_COLUMN = "\x1f"


def declared_separator(line: str) -> str | None:
    """Excel's way to name it."""
    declared = re.fullmatch(r'"?sep=([^"\n])"?\n?', line)
    return declared[1] if declared else None


def likeliest_separator(lines: list[str]) -> str:
    """The one that shows a header, or else cuts the most rows to one width. None of `lines` is blank."""
    fits = {separator: _fit(lines, separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    first = next((line for line in lines if not line.startswith("#")), "")
    # Under the one word "Name", "Emerson, Roy" is one cell.
    has_one_header = best == "," and "," not in first and not fits[best].header and known_names(Row.of(0, [first]))
    return best if fits[best].makes_table and not has_one_header else ONE_COLUMN


class _Fit(NamedTuple):
    makes_table: bool
    header: int
    evenness: float


def _fit(lines: list[str], separator: str) -> _Fit:
    rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
    table = [row for row in rows if not row[0].startswith("#")] or rows
    widths = Counter(len(row) for row in table if len(row) > 1)
    if not widths:
        return _Fit(False, 0, 0)
    ((width, count),) = widths.most_common(1)
    wide = [row for row in rows[:MAX_ROWS_ABOVE] if len(row) >= max(2, width - 1)]
    tops = [row for row in wide if row[0].startswith("#")] + wide[:5] + [row for row in table[:1] if len(row) > 1]
    header = max((known_names(Row.of(0, row)) for row in tops), default=0)
    text = "".join(lines)
    # A comma or a semicolon with a space after it is more likely a sentence's.
    in_sentences = text.count(f"{separator} ") / text.count(separator) if separator in ",;" else 0
    return _Fit(widths.total() > len(table) / 2 or header > 1, header, round(count / len(table) - in_sentences / 2, 1))
