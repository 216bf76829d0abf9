"""The words that a dictionary's names use, and which of them resemble a given word in spelling or in meaning."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged, grouped
from worldlink.index.compiled import compiled
from worldlink.index.hashing import Table, hash_of, mix, slot
from worldlink.index.nearest import Sketches, nearest
from worldlink.index.vectors import StaticVectors

IN_SPELLING, IN_MEANING = 6, 13
"""How many neighbours a word has."""
MAX_VECTORS = 24_000
"""Meanings are compared with this many of the most used words, so the cost does not grow with the dictionary."""
MIN_SPELLING, MIN_MEANING = 0.6, 0.3
_SHORTEST, _LONGEST, _PREFIX, _MAX_BUCKET = 3, 32, 4, 200


class Lexicon(NamedTuple):
    terms: Ints
    letters: Ragged
    vectors: Ints
    sketches: Sketches
    probes: Table
    """A word, its first letters, and the word less any one letter. Words a typo apart have a probe in common."""
    buckets: Ragged
    """The words of each probe."""

    @classmethod
    def build(cls, terms: Ints, letters: Ragged, vectors: StaticVectors) -> Lexicon:
        """From distinct words, the most used first."""
        keys, words = _all_probes(letters)
        distinct, bucket = np.unique(keys, return_inverse=True)
        meanings = embed_words(letters.take(np.arange(min(len(terms), MAX_VECTORS))), vectors)
        sketches = Sketches.of(meanings, np.arange(len(meanings)))
        return cls(terms, letters, meanings, sketches, Table.of(distinct), grouped(bucket, words, len(distinct)))


class Neighbours(NamedTuple):
    """A row for each word asked about. A similarity of 0 pads the row."""

    terms: Ints
    spelling: Floats
    meaning: Floats


def embed_words(letters: Ragged, vectors: StaticVectors) -> Ints:
    text, starts = letters.values.tobytes().decode("utf-32-le"), letters.starts.tolist()
    return vectors.embed(vectors.pieces([text[start:end] for start, end in pairwise(starts)]))


def neighbours(lexicon: Lexicon, terms: Ints, letters: Ragged, meanings: Ints) -> Neighbours:
    shape = (len(terms), IN_SPELLING + IN_MEANING)
    found = Neighbours(np.zeros(shape, np.int64), np.zeros(shape, np.float32), np.zeros(shape, np.float32))
    _alike_in_spelling(lexicon, terms, letters, found.terms, found.spelling)
    if len(lexicon.vectors):
        words, cosines = nearest(meanings, lexicon.vectors, lexicon.sketches, IN_MEANING, MIN_MEANING)
        is_other = (words >= 0) & (lexicon.terms[words] != terms[:, None])
        found.terms[:, IN_SPELLING:] = lexicon.terms[words] * is_other
        found.meaning[:, IN_SPELLING:] = cosines * is_other
    return found


@compiled
def _probes(letters: Ints, begin: int, end: int, out: Ints, used: int) -> int:
    if not _SHORTEST <= end - begin <= _LONGEST:
        return used
    out[used], out[used + 1] = hash_of(letters, begin, end), hash_of(letters, begin, min(end, begin + _PREFIX))
    used += 2
    for gap in range(begin, end if end - begin > _SHORTEST else begin):
        out[used] = hash_of(letters, begin, gap)
        for i in range(gap + 1, end):
            out[used] = mix(out[used], np.int64(letters[i]))
        used += 1
    return used


@compiled
def _all_probes(letters: Ragged) -> tuple[Ints, Ints]:
    keys = np.empty(len(letters.values) + 2 * len(letters.starts), np.int64)
    words = np.empty(len(keys), np.int32)
    used = 0
    for word in range(len(letters.starts) - 1):
        first, used = used, _probes(letters.values, letters.starts[word], letters.starts[word + 1], keys, used)
        words[first:used] = word
    return keys[:used], words[:used]


@compiled
def _alike_in_spelling(lexicon: Lexicon, terms: Ints, letters: Ragged, found: Ints, scores: Floats) -> None:
    probes = np.empty(_LONGEST + 2, np.int64)
    room = np.empty((_LONGEST + 1, _LONGEST + 1), np.int64)
    known, buckets = lexicon.letters, lexicon.buckets
    for i in range(len(terms)):
        begin, end = letters.starts[i], letters.starts[i + 1]
        for probe in probes[: _probes(letters.values, begin, end, probes, 0)]:
            bucket = lexicon.probes.positions[slot(lexicon.probes.keys, probe)]
            if bucket < 0:
                continue
            for word in buckets.values[buckets.starts[bucket] : buckets.starts[bucket + 1]][:_MAX_BUCKET]:
                score = _likeness(
                    letters.values[begin:end], known.values[known.starts[word] : known.starts[word + 1]], room
                )
                if score >= MIN_SPELLING and lexicon.terms[word] != terms[i]:
                    _keep(found[i, :IN_SPELLING], scores[i, :IN_SPELLING], int(lexicon.terms[word]), score)


@compiled
def _keep(terms: Ints, scores: Floats, term: int, score: float) -> None:
    """Puts a new term in the place of the worst one, if it is better."""
    worst = 0
    for i in range(len(terms)):
        if terms[i] == term:
            return
        if scores[i] < scores[worst]:
            worst = i
    if score > scores[worst]:
        terms[worst], scores[worst] = term, score


@compiled
def _likeness(a: Ints, b: Ints, edits: Ints) -> float:
    """One less the share of letters to edit (a swap is one edit), or a little under the share of a common stem."""
    for i in range(len(a) + 1):
        for j in range(len(b) + 1):
            if i == 0 or j == 0:
                edits[i, j] = i + j
                continue
            edits[i, j] = min(edits[i - 1, j] + 1, edits[i, j - 1] + 1, edits[i - 1, j - 1] + (a[i - 1] != b[j - 1]))
            if i > 1 and j > 1 and a[i - 1] == b[j - 2] and a[i - 2] == b[j - 1]:
                edits[i, j] = min(edits[i, j], edits[i - 2, j - 2] + 1)
    stem = 0
    while stem < min(len(a), len(b)) and a[stem] == b[stem]:
        stem += 1
    return max(1 - edits[len(a), len(b)] / max(len(a), len(b)), 1.9 * stem / (len(a) + len(b)))
