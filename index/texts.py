"""Documents, analysed once for all their mentions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.analysis import analyse
from worldlink.index.arrays import Floats, Ints, Ragged, owners, starts_of
from worldlink.index.compiled import compiled
from worldlink.index.dictionary import Dictionary
from worldlink.index.hashing import capacity, slot
from worldlink.index.phrases import find_names


class Texts(NamedTuple):
    words: Ragged
    """Their terms. The next fields hold a value for each word."""
    begins: Ints
    """Where the word begins, as if the texts were one."""
    rarity: Floats
    name_at: Ints
    """The dictionary's name that begins at this word, or 0."""
    origins: Ints
    """Where each text begins, as if they were one."""
    tables: Ragged
    """A hash table for each text, of its terms and names."""
    uses: Ints
    """For each slot of the tables."""
    vocabularies: Ragged
    """The distinct terms of each text."""


def read_texts(dictionary: Dictionary, texts: Sequence[str]) -> Texts:
    words = analyse(texts)
    terms, origins = Ragged(words.starts, words.terms), starts_of([len(text) for text in texts])
    citations = find_names(terms, words.shapes, *(s.snapshot.phrases for s in dictionary.segments))
    name_at = np.zeros(len(words.terms), np.int64)
    name_at[words.starts[owners(citations.starts)] + citations.positions] = citations.phrases
    starts = starts_of([capacity(count) for count in np.diff(words.starts + citations.starts).tolist()])
    tables, uses = Ragged(starts, np.zeros(starts[-1], np.int64)), np.zeros(starts[-1], np.int32)
    vocabularies = _count(terms, name_at, tables, uses)
    begins = words.begins + origins[owners(words.starts)]
    return Texts(terms, begins, dictionary.rarity(words.terms), name_at, origins, tables, uses, vocabularies)


@compiled
def _count(words: Ragged, name_at: Ints, tables: Ragged, uses: Ints) -> Ragged:
    """Fills the tables, and gives the vocabularies."""
    distinct, used = Ragged(np.zeros_like(words.starts), np.empty_like(words.values)), 0
    for text in range(len(words.starts) - 1):
        keys = tables.values[tables.starts[text] : tables.starts[text + 1]]
        for word in range(words.starts[text], words.starts[text + 1]):
            if not keys[slot(keys, words.values[word])]:
                distinct.values[used] = words.values[word]
                used += 1
            for key in (words.values[word], name_at[word]):
                if key:
                    at = slot(keys, key)
                    keys[at] = key
                    uses[tables.starts[text] + at] += 1
        distinct.starts[text + 1] = used
    return Ragged(distinct.starts, distinct.values[:used])
