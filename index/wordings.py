"""A wording is a name or a mention, described in every way by which two of them can match."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.analysis import AFTER_BRACKET, AFTER_PAUSE, CAPITALISED, NUMBER, SIGN, Words, singular_hash, split
from worldlink.index.arrays import Ints, Ragged
from worldlink.index.characters import FOLDS, KINDS, MAX_FOLD, SPACE, code_points
from worldlink.index.compiled import compiled
from worldlink.index.hashing import hash_of, mix

TRIGRAM_BUCKETS = 1 << 16


class Keys(NamedTuple):
    """Hashes of whole wordings, from the strictest to the loosest. 0 where there is none."""

    verbatim: Ints
    """Every character but spaces."""
    folded: Ints
    """The same, without case and accents."""
    phrase: Ints
    """The terms in order."""
    core: Ints
    """The terms before a bracketed qualifier, as in "Mercury (planet)"."""
    opening: Ints
    """The terms before the first pause, as in "Paris, France" or "HTML: the language"."""
    unordered: Ints
    """The terms in any order."""
    joined: Ints
    """The letters and digits of the core, however they are spaced and punctuated."""
    initials: Ints
    """The core's acronym, which equals the `joined` key of that acronym."""
    main_initials: Ints
    """The same without short uncapitalised words, as in "Department of Energy"."""


class Wordings(NamedTuple):
    words: Ragged
    """Their terms."""
    shapes: Ints
    """Of each word."""
    first_letters: Ints
    """Of each word."""
    core_lengths: Ints
    trigrams: Ragged
    """Distinct buckets of three letters in a row, in the core."""
    keys: Keys


def describe(texts: Sequence[str]) -> tuple[Wordings, Words]:
    points = code_points(texts)
    words = split(points)
    trigrams = Ragged(np.zeros(len(texts) + 1, np.int64), np.empty(len(words.letters.values) + len(texts), np.uint16))
    keys = Keys(*np.zeros((len(Keys._fields), len(texts)), np.int64))
    first_letters = words.letters.values[words.letters.starts[:-1]]
    wordings = Wordings(
        Ragged(words.starts, words.terms), words.shapes, first_letters, np.zeros(len(texts), np.int32), trigrams, keys
    )
    _hash_characters(points, KINDS, FOLDS, keys.verbatim, keys.folded)
    _hash_words(words, wordings)
    return wordings._replace(trigrams=Ragged(trigrams.starts, trigrams.values[: trigrams.starts[-1]])), words


@compiled
def _hash_characters(texts: Ragged, kinds: Ints, folds: Ints, verbatim: Ints, folded: Ints) -> None:
    for text in range(len(verbatim)):
        for point in texts.values[texts.starts[text] : texts.starts[text + 1]]:
            if kinds[point] != SPACE:
                verbatim[text] = mix(verbatim[text], np.int64(point))
                for j in range(MAX_FOLD):
                    if folds[point, j]:
                        folded[text] = mix(folded[text], np.int64(folds[point, j]))


@compiled
def _hash_words(words: Words, out: Wordings) -> None:
    keys, spelled, letters = out.keys, words.letters.starts, words.letters.values
    joined = np.empty(len(letters), np.uint32)
    seen_in = np.full(TRIGRAM_BUCKETS, -1, np.int32)
    used = 0
    for text in range(len(words.starts) - 1):
        first, stop = words.starts[text], words.starts[text + 1]
        end = min(first + 1, stop)
        while end < stop and not words.shapes[end] & AFTER_BRACKET:
            end += 1
        out.core_lengths[text] = end - first
        size = 0
        for word in range(first, end):
            if not words.shapes[word] & SIGN:
                for i in range(spelled[word], spelled[word + 1]):
                    joined[size] = letters[i]
                    size += 1
        for i in range(size):
            before, after = np.int64(joined[i - 1]) if i else 0, np.int64(joined[i + 1]) if i + 1 < size else 0
            bucket = mix(mix(before, np.int64(joined[i])), after) % TRIGRAM_BUCKETS
            if seen_in[bucket] != text:
                seen_in[bucket] = text
                out.trigrams.values[used] = bucket
                used += 1
        out.trigrams.starts[text + 1] = used
        if size:
            keys.joined[text] = singular_hash(joined, 0, size)
        if stop > first:
            keys.phrase[text], keys.core[text] = hash_of(words.terms, first, stop), hash_of(words.terms, first, end)
            pause = first + 1
            while pause < stop and not words.shapes[pause] & AFTER_PAUSE:
                pause += 1
            keys.opening[text] = hash_of(words.terms, first, pause)
            keys.unordered[text] = mix(1, words.terms[first:stop].sum())
            keys.initials[text] = _acronym(words, first, end, 0, joined)
            keys.main_initials[text] = _acronym(words, first, end, 4, joined)


@compiled
def _acronym(words: Words, first: int, end: int, shortest: int, room: Ints) -> int:
    spelled = words.letters.starts
    size = count = 0
    for word in range(first, end):
        shape, length = words.shapes[word], spelled[word + 1] - spelled[word]
        if not shape & SIGN and (length >= shortest or shape & (CAPITALISED | NUMBER)):
            count += 1
            for i in range(length if shape & NUMBER else 1):
                room[size] = words.letters.values[spelled[word] + i]
                size += 1
    return singular_hash(room, 0, size) if count > 1 else 0
