"""Generated entries among which real ones can hide.

Their words are those of real entries, as often as those use them, and a long tail of invented ones that follows Zipf's
law. So common words have long posting lists, real names have namesakes, and the vocabulary grows with the dictionary.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from worldlink.index.entity import Entity

_WORD = re.compile(r"[^\W_]+")
_INVENTED = 1_000_000
_REAL_IN_NAMES, _REAL_IN_TEXT = 0.4, 0.9
_MEDIAN_WORDS, _AT_ONCE = 30, 10_000


def filler(real: Sequence[Entity], count: int) -> Iterator[Entity]:
    """Names have two to four words, and a third of the entries have an alias. A smaller count is a prefix."""
    chance = np.random.default_rng(0)
    in_names = np.array([word for entity in real for word in _WORD.findall(entity.title)], object)
    in_text = np.array([word for entity in real for word in _WORD.findall(entity.description)], object)
    stems = sorted({word.lower() for word in (*in_names, *in_text) if len(word) > 4 and word.isalpha()})
    halves = chance.integers(len(stems), size=(_INVENTED, 2)).tolist()
    invented = np.array([(stems[a][:4] + stems[b][-4:]).capitalize() for a, b in halves], object)

    def phrases(words: np.ndarray, real_share: float, lengths: np.ndarray) -> Iterator[str]:
        total = lengths.sum()
        ranks = (_INVENTED ** chance.random(total)).astype(int) - 1
        drawn = iter(np.where(chance.random(total) < real_share, chance.choice(words, total), invented[ranks]))
        return (" ".join(islice(drawn, length)) for length in lengths)

    for first in range(0, count, _AT_ONCE):
        names = phrases(in_names, _REAL_IN_NAMES, chance.choice([2, 2, 2, 3, 3, 4], 2 * _AT_ONCE))
        texts = phrases(in_text, _REAL_IN_TEXT, chance.lognormal(np.log(_MEDIAN_WORDS), 0.8, _AT_ONCE).astype(int))
        for number in range(first, min(first + _AT_ONCE, count)):
            aliases = [] if number % 3 else [next(names)]
            yield Entity(id=f"filler/{number}", title=next(names), aliases=aliases, description=next(texts))
