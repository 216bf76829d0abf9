"""Once a text has named an entity in full, it goes on with a surname, initials or an abbreviation."""

from collections.abc import Iterator, Sequence

import numpy as np

from worldlink.index.abbreviations import defined_abbreviations
from worldlink.models.detection.words import Survey

Run = tuple[int, int]
"""Words `first:end` of a survey."""
_COMMON = 0.5
"""The commonness of about the 500 commonest words. A capital that opens a sentence says nothing of those."""
_NAME_WORDS, _ABBREVIATION_WORDS = 4, 5


def short_forms(survey: Survey, number: int, text: str, found: Sequence[Run]) -> Iterator[Run]:
    """The runs of the survey's text of this `number` that stand for one that was `found`. They may overlap."""
    begins, ends, stop = survey.words.begins, survey.words.ends, int(survey.words.starts[number + 1])
    wordings = {text[begins[first] : ends[end - 1]] for first, end in found}
    abbreviations = _abbreviations(text, wordings)
    parts = {part for wording in wordings for part in _parts(wording)}
    start = survey.words.starts[number]
    for first in (start + np.flatnonzero(survey.trait("capitals")[start:stop])).tolist():
        if survey.unbreakable[first]:
            continue
        for end in range(min(first + _ABBREVIATION_WORDS, stop), first, -1):
            wording = text[begins[first] : ends[end - 1]]
            if not survey.unbreakable[end] and (
                wording in abbreviations
                or wording.removesuffix("s") in abbreviations
                or (wording in parts and _stands_alone(survey, first, end))
            ):
                yield first, end


def _abbreviations(text: str, wordings: set[str]) -> set[str]:
    """Those that the text defines by a long form that ends in a wording, and the initials that it does not define."""
    defined, folded = defined_abbreviations(text), {tuple(wording.casefold().split()) for wording in wordings}
    longs = {short: tuple(long.casefold().split()) for short, long in defined.items()}
    endings = {words[i:] for words in folded for i in range(len(words))}
    named = {s for s, long in longs.items() if long in endings or any(long[i:] in folded for i in range(len(long)))}
    initials = {
        "".join(word[0] for word in words).upper()
        for wording in wordings
        for words in (wording.split(), [word for word in wording.split() if word[0].isupper()])
        if len(words) > 1
    }
    return named | (initials - defined.keys())


def _parts(wording: str) -> list[str]:
    """The first and the last word of a proper name."""
    words = wording.split()
    is_proper = 1 < len(words) <= _NAME_WORDS and words[0].istitle() and words[-1][0].isupper()
    return [word for word in (words[0], words[-1]) if len(word) > 2] if is_proper else []


def _stands_alone(survey: Survey, first: int, end: int) -> bool:
    """It is a name here, and no part of another, as Curie is of Pierre Curie."""
    pause = survey.joint("pause")

    def is_name(word: int) -> bool:
        is_rare = survey.trait("commonness")[word] < _COMMON and not survey.trait("lower_elsewhere")[word]
        return bool(survey.trait("capitals")[word] and (is_rare or not pause[word]))

    return is_name(first) and not (not pause[first] and is_name(first - 1)) and not (not pause[end] and is_name(end))
