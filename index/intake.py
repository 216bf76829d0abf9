"""Takes in a stream of entities, a chunk at a time, and gives their entries and their lexicon."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from worldlink.index.analysis import NUMBER, SIGN, Words
from worldlink.index.arrays import Ints, Ragged
from worldlink.index.entity import Entity
from worldlink.index.entries import Entries, read_entries
from worldlink.index.lexicon import Lexicon
from worldlink.index.pile import Pile
from worldlink.index.vectors import StaticVectors

_CHUNK_CHARACTERS = 1 << 20


class _UsedWords(NamedTuple):
    terms: Ints
    uses: Ints
    letters: Ragged


def take_in(
    entities: Iterable[Entity], vectors: StaticVectors, progress: Callable[[int], None]
) -> tuple[Entries, Lexicon]:
    piled, words, done = Pile(), Pile(), 0
    for chunk in _chunks(entities):
        entries, name_words = read_entries(chunk, vectors)
        piled.add(entries)
        words.add(_distinct_words(name_words))
        done += len(chunk)
        progress(done)
    terms, uses, letters = words.whole()
    distinct, firsts, word = np.unique(terms, return_index=True, return_inverse=True)
    order = np.argsort(-np.bincount(word, uses), kind="stable")
    return piled.whole(), Lexicon.build(distinct[order], letters.take(firsts[order]), vectors)


def _chunks(entities: Iterable[Entity]) -> Iterator[list[Entity]]:
    """At least one. Analysis needs many times the room of its text, so it takes a part at a time."""
    chunk: list[Entity] = []
    size = 0
    for entity in entities:
        if size > _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
        chunk.append(entity)
        size += 100 + len(entity.description) + sum(map(len, entity.aliases))
    yield chunk


def _distinct_words(words: Words) -> _UsedWords:
    """Numbers and signs are left out: one that is nearly right is wrong."""
    kept = np.flatnonzero((words.shapes & (NUMBER | SIGN)) == 0)
    terms, firsts, uses = np.unique(words.terms[kept], return_index=True, return_counts=True)
    return _UsedWords(terms, uses, words.letters.take(kept[firsts]))
