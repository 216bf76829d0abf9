"""What a column's cells look like, for when its name says too little."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

# A number, a date, an address, a truth value, or a code such as Q17 and GO:0005634.
_NOT_A_NAME = re.compile(
    r"(?i)[\W\d_]+|\w+://\S+|\S+@\S+\.\w+|true|false|yes|no|[a-z]{0,12}[-_:.]?\d[\d.:_-]*[a-z]?|(?=.*\d)[\da-f-]{12,}"
)
_NOTHING = frozenset({"-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none", "\\n"})
PROSE_LENGTH = 40


def is_code(cell: str) -> bool:
    return len(cell) <= 300 and _NOT_A_NAME.fullmatch(cell) is not None


@dataclass(frozen=True)
class Contents:
    filled: float
    """The share of rows with a value. The others are measured on those values."""
    distinct: float
    codes: float
    length: float
    words: float
    blanks: frozenset[str]
    """What this column writes for "nothing". One NA is Namibia or sodium; several are missing values."""

    @classmethod
    def of(cls, cells: Sequence[str]) -> Contents:
        counts = Counter(filter(None, cells))
        total = max(counts.total(), 1)
        return cls(
            filled=counts.total() / max(len(cells), 1),
            distinct=len(counts) / total,
            codes=sum(count for cell, count in counts.items() if is_code(cell)) / total,
            length=sum(len(cell) * count for cell, count in counts.items()) / total,
            words=sum((cell.count(" ") + 1) * count for cell, count in counts.items()) / total,
            blanks=frozenset(cell for cell, count in counts.items() if count > 1 and cell.lower() in _NOTHING),
        )

    @property
    def are_codes(self) -> bool:
        return self.codes > 0.7

    @property
    def are_prose(self) -> bool:
        return self.length >= PROSE_LENGTH and self.words >= 4 and self.distinct > 0.5

    @property
    def are_varied(self) -> bool:
        return self.filled > 0.7 and self.distinct > 0.6

    @property
    def are_names(self) -> bool:
        return self.are_varied and not self.are_codes and not self.are_prose
