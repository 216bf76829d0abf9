"""Abbreviations that a document defines, by the rule of Schwartz and Hearst (2003)."""

import re
from collections.abc import Mapping

_BRACKETED = re.compile(r"[(（]\s{0,3}([^()（）;,\n]{2,120}?)\s{0,3}[)）;,]")
_WORD = re.compile(r"\w+(?:[-/&.]\w+)*")
_SENTENCE_END = re.compile(r"[.;:!?()]\s|\n")
_REACH = 200


def defined_abbreviations(text: str) -> dict[str, str]:
    """Finds both "long form (LF)" and "LF (long form)". The first definition holds."""
    found: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        inside, before = match[1], text[max(0, match.start() - _REACH) : match.start()]
        if _is_short_form(inside):
            short, words = inside, _SENTENCE_END.split(before)[-1].split()
            long = _long_form(short, " ".join(words[-min(len(short) + 5, 2 * len(short)) :]))
        elif _is_short_form(short := "".join(before[-16:].split()[-1:])):
            long = inside if _long_form(short, inside) == inside else None
        else:
            continue
        if long:
            found.setdefault(_singular(short), long)
    return found


def may_hold_abbreviation(mention: str) -> bool:
    return any(map(_is_short_form, _WORD.findall(mention)))


def spelled_out(mention: str, abbreviations: Mapping[str, str]) -> str:
    """The mention with each abbreviation replaced, unless the mention holds its long form already."""

    def spell(word: re.Match[str]) -> str:
        if long := abbreviations.get(_singular(word[0])):
            return word[0] if long in mention else long
        return "-".join(abbreviations.get(_singular(part), part) for part in word[0].split("-"))

    return _WORD.sub(spell, mention)


def _is_short_form(word: str) -> bool:
    if not (2 <= len(word) <= 10 and _WORD.fullmatch(word)):
        return False
    return word[1:] != word[1:].lower() or (len(word) <= 4 and word.isalnum() and word[0].isupper())


def _singular(short: str) -> str:
    return short[:-1] if len(short) > 2 and short[-1] == "s" and short[-2].isupper() else short


def _long_form(short: str, words: str) -> str | None:
    """The shortest end of `words` that holds the characters of `short` in order, the first beginning a word."""
    characters = [character.lower() for character in _singular(short) if character.isalnum()]
    at = len(words)
    for place, character in reversed(list(enumerate(characters))):
        at -= 1
        while at >= 0 and (words[at].lower() != character or (place == 0 and at > 0 and words[at - 1].isalnum())):
            at -= 1
        if at < 0:
            return None
    long = words[words.rfind(" ", 0, at) + 1 :]
    return long if len(long) > len(short) + 1 and short not in long.split() else None
