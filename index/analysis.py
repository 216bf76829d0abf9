"""Splits text of any script into words, and gives each a term that ignores case, accents and plurals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Ints, Ragged
from worldlink.index.characters import (
    ATTACHED,
    DIGIT,
    FOLDS,
    KINDS,
    LOWER,
    MAX_FOLD,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    UPPER,
    code_points,
)
from worldlink.index.compiled import compiled
from worldlink.index.hashing import hash_of, mix

# The bits of a word's shape.
CAPITALISED, NUMBER, SIGN, AFTER_PAUSE, AFTER_BRACKET = 1, 2, 4, 8, 16

_E, _H, _I, _O, _S, _U, _X, _Y, _Z = map(ord, "ehiosuxyz")
_POINT, _APOSTROPHE, _NEWLINE, _HYPHEN, _UNDERSCORE, _ROUND, _SQUARE = map(ord, ".'\n-_([")


class Words(NamedTuple):
    """The words of several texts: those of text `t` are `starts[t]:starts[t + 1]` of the other fields."""

    starts: Ints
    terms: Ints
    begins: Ints
    ends: Ints
    shapes: Ints
    letters: Ragged
    """Folded, but with any plural ending."""


def analyse(texts: Sequence[str]) -> Words:
    """A word is a run of letters, a number, one symbol (as in C++), or one character of an unspaced script."""
    return split(code_points(texts))


def split(texts: Ragged) -> Words:
    size = len(texts.values)
    room = Words(
        np.zeros(len(texts.starts), np.int64),
        np.empty(size, np.int64),
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.uint8),
        Ragged(np.empty(size + 1, np.int64), np.empty(size * MAX_FOLD, np.uint32)),
    )
    _split(texts, KINDS, FOLDS, room)
    count = room.starts[-1]
    letters = Ragged(room.letters.starts[: count + 1], room.letters.values[: room.letters.starts[count]])
    return Words(
        room.starts,
        room.terms[:count].copy(),
        room.begins[:count],
        room.ends[:count],
        room.shapes[:count].copy(),
        letters,
    )


@compiled
def _split(texts: Ragged, kinds: Ints, folds: Ints, words: Words) -> None:
    points, letters = texts.values, words.letters.values
    count = used = 0
    words.letters.starts[0] = 0
    for text in range(len(texts.starts) - 1):
        origin, stop = texts.starts[text], texts.starts[text + 1]
        at, shape = origin, AFTER_PAUSE
        while at < stop:
            kind, plain = kinds[points[at]], folds[points[at], 0]
            if kind <= PUNCTUATION:
                if plain in (_ROUND, _SQUARE) and at > origin and kinds[points[at - 1]] == SPACE:
                    shape |= AFTER_BRACKET
                if plain == _NEWLINE or (kind == PUNCTUATION and plain not in (_HYPHEN, _UNDERSCORE, _APOSTROPHE)):
                    shape |= AFTER_PAUSE
                at += 1
                continue
            begin, first = at, used
            at = _word_end(points, kinds, folds, at, stop)
            is_clitic = begin > origin + 1 and folds[points[begin - 1], 0] == _APOSTROPHE
            if is_clitic and plain == _S and at == begin + 1 and kinds[points[begin - 2]] > PUNCTUATION:
                continue
            for i in range(begin, at):
                for j in range(MAX_FOLD):
                    if folds[points[i], j]:
                        letters[used] = folds[points[i], j]
                        used += 1
            words.terms[count] = singular_hash(letters, first, used)
            words.begins[count], words.ends[count] = begin - origin, at - origin
            words.shapes[count] = (
                shape | (kind == UPPER) * CAPITALISED | (kind == DIGIT) * NUMBER | (kind == SYMBOL) * SIGN
            )
            count, shape = count + 1, 0
            words.letters.starts[count] = used
        words.starts[text + 1] = count


@compiled
def _word_end(points: Ints, kinds: Ints, folds: Ints, at: int, stop: int) -> int:
    first = kinds[points[at]]
    at += 1
    while at < stop:
        kind = kinds[points[at]]
        if first == DIGIT:
            is_point = folds[points[at], 0] == _POINT and at + 1 < stop and kinds[points[at + 1]] == DIGIT
            if kind != DIGIT and not is_point:
                break
        elif kind != ATTACHED and (first > UPPER or not LOWER <= kind <= UPPER):
            break
        at += 1
    return at


@compiled
def singular_hash(letters: Ints, begin: int, end: int) -> int:
    """One hash for a word and its regular English plural: city and cities, box and boxes, movie and movies."""
    if end - begin > 3 and letters[end - 1] == _S and letters[end - 2] not in (_S, _U, _I):
        end -= 1
    if end - begin > 3 and letters[end - 1] == _E and letters[end - 2] in (_S, _X, _Z, _H, _O):
        end -= 1
    if end - begin > 2 and letters[end - 1] == _Y:
        return mix(mix(hash_of(letters, begin, end - 1), _I), _E)
    return hash_of(letters, begin, end)
