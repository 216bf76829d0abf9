"""Several aliases, or types, in one cell."""

import re
from collections.abc import Iterable

_QUOTED = r"""(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)')"""
_LIST_LITERAL = re.compile(rf"\[\s*+(?:{_QUOTED}\s*+,?\s*+)*+\]")
# Not the commas of 1,2-dichloroethane, N,N-dimethylamine, (R,S)-ketamine or Acme, Inc.
_LISTING_COMMA = re.compile(
    r"(?!(?<=\d),\d|(?<=\d['′]),\d|(?<=\b[A-Z]),[A-Z]['′]?[-,]),(?![^()]{0,80}\))(?!\s?(?i:inc|ltd|llc|jr|sr)\b)"
)


def list_separator(cells: Iterable[str]) -> str:
    """One separator serves a whole column, so that where bars divide names, their commas stay."""
    joined = "".join(cells)
    return next((separator for separator in "|;\n、；" if separator in joined), ",")


def split_cell(cell: str, separator: str) -> list[str]:
    if not separator:
        parts = [cell]
    elif _LIST_LITERAL.fullmatch(cell):
        # As pandas writes a list.
        parts = [re.sub(r"""\\(["'\\])""", r"\1", double or single) for double, single in re.findall(_QUOTED, cell)]
    elif separator == "," and not re.search(r"[|;\n]", cell):
        parts = _LISTING_COMMA.split(cell)
    elif separator == ",":
        parts = re.split(r"[|;\n]", cell)
    else:
        parts = cell.replace(separator, "\n").split("\n")
    return [part for part in map(str.strip, parts) if part]
