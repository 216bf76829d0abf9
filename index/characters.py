"""What each character is, and what it folds to when case, accents and width are set aside."""

import sys
import unicodedata
from collections.abc import Sequence

import numpy as np

from worldlink.index.arrays import Ragged, starts_of

UNKNOWN, SPACE, ATTACHED, PUNCTUATION, LOWER, UPPER, DIGIT, SYMBOL, IDEOGRAPH = range(9)
"""An ATTACHED character is part of the word before it, if there is one."""
MAX_FOLD = 3

# Filled in as characters are met: describing all of Unicode would take seconds.
KINDS = np.zeros(sys.maxunicode + 1, np.uint8)
FOLDS = np.zeros((sys.maxunicode + 1, MAX_FOLD), np.uint32)

# Scripts that put no space between words. Each character of theirs is a word.
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR")
# Marks that writers may leave out. Other marks, such as Devanagari's, are vowels.
_OPTIONAL_MARKS = ("COMBINING", "HEBREW", "ARABIC", "VARIATION")
_VOICING = "\u3099\u309a"  # These marks make another kana: パス is not バス.
# Letters whose stroke or ligature Unicode does not decompose, and look-alikes of ASCII punctuation.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "‘": "'", "“": '"', "”": '"'}
    | dict.fromkeys("‐‑‒–—−", "-")
)


def code_points(texts: Sequence[str]) -> Ragged:
    """The texts' characters, each of which KINDS and FOLDS then describe."""
    points = np.frombuffer(bytearray("".join(texts), "utf-32-le"), np.uint32)
    for point in np.unique(points[KINDS[points] == UNKNOWN]).tolist():
        folded = _fold(chr(point))
        FOLDS[point, : len(folded)] = [ord(character) for character in folded]
        KINDS[point] = _kind(chr(point), folded)  # Last: another thread may read as soon as this is set.
    return Ragged(starts_of([len(text) for text in texts]), points)


def _fold(character: str) -> str:
    if character in "™®©\N{ARABIC TATWEEL}" or unicodedata.category(character) == "Cf":
        return ""
    if unicodedata.category(character) == "Nd":
        return str(unicodedata.digit(character))
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold()).translate(_PLAIN)
    return "".join(part for part in parts if not _is_optional_mark(part))[:MAX_FOLD]


def _is_optional_mark(character: str) -> bool:
    is_mark = unicodedata.category(character) == "Mn" and character not in _VOICING
    return is_mark and unicodedata.name(character, "").startswith(_OPTIONAL_MARKS)


def _kind(character: str, folded: str) -> int:
    if not folded or folded in _VOICING:
        return ATTACHED
    category = unicodedata.category(folded[0])
    if category[0] in "ZC":
        return SPACE
    if category[0] == "N":
        return DIGIT
    if category in ("Sm", "Sc", "So") or folded in "#%&*@":
        return SYMBOL
    if category[0] not in "LM":
        return PUNCTUATION
    if unicodedata.name(character, "").startswith(_UNSPACED):
        return IDEOGRAPH
    return UPPER if character.isupper() else LOWER
