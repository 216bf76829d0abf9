"""What a world's own texts show with no labels: which names they use, and which abbreviations they define."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from worldlink.index.abbreviations import defined_abbreviations
from worldlink.index.analysis import analyse
from worldlink.index.arrays import Ragged
from worldlink.index.phrases import Phrases, find_names
from worldlink.index.statistics import Counts, cited_names

_NONE = Counts.of(np.zeros(0, np.int64), 0)


@dataclass(frozen=True, eq=False)
class Usage:
    cited: Counts = _NONE
    """For each name, the texts that hold it."""
    cited_capitalised: Counts = _NONE
    definitions: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """For each short and long form, the texts that define it."""

    def counting(self, texts: Sequence[str], phrases: Phrases, step: int) -> Usage:
        """A `step` of -1 takes back texts that were counted."""
        words = analyse(texts)
        citations = find_names(Ragged(words.starts, words.terms), words.shapes, phrases)
        definitions = Counter(self.definitions)
        for text in texts:
            definitions.update(dict.fromkeys(defined_abbreviations(text).items(), step))
        return Usage(
            self.cited.plus(cited_names(citations, False), step),
            self.cited_capitalised.plus(cited_names(citations, True), step),
            +definitions,
        )

    @cached_property
    def abbreviations(self) -> dict[str, str]:
        """The commonest long form of each."""
        return dict(sorted(self.definitions, key=lambda forms: (self.definitions[forms], forms)))
