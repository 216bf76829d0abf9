"""The features of MATCH that compare a wording and a name word by word."""

from typing import NamedTuple

import numpy as np

from worldlink.index.analysis import AFTER_PAUSE, CAPITALISED, NUMBER, SIGN
from worldlink.index.arrays import Floats, Ints, Ragged, spans
from worldlink.index.compiled import compiled
from worldlink.index.hashing import mix, slot
from worldlink.index.mentions import Mentions, Places, Spoken, alike_words, closeness
from worldlink.index.wordings import Wordings
from worldlink.models.features.columns import Records

_INITIAL = 0.6
"""How alike a word and its initial are."""


class _Aligned(NamedTuple):
    """The words of the name in match `i` are `starts[i]:starts[i + 1]` of the other fields."""

    starts: Ints
    words: Ints
    """Where the word stands among all the names' words."""
    places: Ints
    """Which of the wording's words it is most like."""
    likeness: Floats


def match_words(mentions: Mentions, names: Wordings, rarity: Floats, asked: Ragged, out: Records) -> None:
    """`asked` holds the names that each wording meets, and `out` a record for each meeting."""
    starts, words = spans(names.words.starts[asked.values], names.words.starts[asked.values + 1])
    aligned = _Aligned(starts, words, np.empty(len(words), np.int64), np.empty(len(words)))
    _align(mentions.spoken, names, rarity, asked, aligned, out)
    _cover_name(mentions.spoken, names, rarity, asked, aligned, out)
    _find_rest(mentions.spoken.starts, mentions.places, mentions.texts.tables, names, rarity, asked, aligned, out)


@compiled
def _align(spoken: Spoken, names: Wordings, rarity: Floats, asked: Ragged, aligned: _Aligned, out: Records) -> None:
    """Fills in `aligned`, and how much of the wording the name covers."""
    said = spoken.wordings
    for wording in range(len(asked.starts) - 1):
        first, end = said.words.starts[wording], said.words.starts[wording + 1]
        keys, stands_for, likeness, is_spelling = alike_words(spoken, first, end)
        credit, total = np.empty(end - first), spoken.rarity[first:end].sum() + 1e-6
        for i in range(asked.starts[wording], asked.starts[wording + 1]):
            match = out[i]
            for j in range(end - first):
                credit[j] = 0
            for k in range(aligned.starts[i], aligned.starts[i + 1]):
                word = aligned.words[k]
                at = slot(keys, names.words.values[word])
                like, place = likeness[at], stands_for[at]
                initial = slot(keys, mix(mix(0, 0), np.int64(names.first_letters[word])))
                if not like and likeness[initial] == 1:
                    like, place = _INITIAL, stands_for[initial]
                    match.initials_found += (credit[place] == 0) / (end - first)
                if like:
                    credit[place] = max(credit[place], like)
                if is_spelling[at] and k - aligned.starts[i] < names.core_lengths[asked.values[i]]:
                    match.name_misspelled += rarity[word] * like
                aligned.likeness[k], aligned.places[k] = like, place
            for word in range(first, end):
                like = credit[stands_for[slot(keys, said.words.values[word])]]  # A repeated word has its first place.
                match.mention_found += spoken.rarity[word] * (like == 1) / total
                match.mention_alike += spoken.rarity[word] * like / total
                match.head_found += like * (word == spoken.heads[wording])
                match.rarest_found = max(match.rarest_found, spoken.name_rarity[word] * (like == 1))
                match.rarest_missing = max(match.rarest_missing, spoken.name_rarity[word] * (like < 1))
                if like < 1 and said.shapes[word] & (NUMBER | SIGN):
                    match.number_missing = 1


@compiled
def _cover_name(
    spoken: Spoken, names: Wordings, rarity: Floats, asked: Ragged, aligned: _Aligned, out: Records
) -> None:
    said = spoken.wordings
    for wording in range(len(asked.starts) - 1):
        first, end = said.words.starts[wording], said.words.starts[wording + 1]
        for i in range(asked.starts[wording], asked.starts[wording + 1]):
            match, begin, stop = out[i], aligned.starts[i], aligned.starts[i + 1]
            core_end = begin + names.core_lengths[asked.values[i]]
            core_weight, part_weight, part_alike, previous = 1e-6, 1e-6, 0.0, -2
            for k in range(begin, stop):
                word, like, place = aligned.words[k], aligned.likeness[k], aligned.places[k]
                part_weight, part_alike = part_weight + rarity[word], part_alike + rarity[word] * like
                if k + 1 == stop or names.shapes[word + 1] & AFTER_PAUSE:
                    match.part_alike = max(match.part_alike, part_alike / part_weight)
                    part_weight, part_alike = 1e-6, 0.0
                if like:
                    match.in_order += (place == previous + 1) / max(1, end - first - 1)
                    match.first_word += like * (k == begin and place == 0)
                    match.last_word += like * (k == core_end - 1 and first + place == spoken.heads[wording])
                previous = place if like else -2
                if k < core_end:
                    core_weight += rarity[word]
                    match.name_found += rarity[word] * (like == 1)
                    match.name_alike += rarity[word] * like
            match.name_found /= core_weight
            match.name_alike /= core_weight
            match.name_misspelled /= core_weight
            match.qualified = core_end < stop
            if stop > begin and end > first:
                match.same_capital = not (names.shapes[aligned.words[begin]] ^ said.shapes[first]) & CAPITALISED
                match.shortness = 1 / (core_end - begin)


@compiled
def _find_rest(
    wordings: Ints,
    places: Places,
    texts: Ragged,
    names: Wordings,
    rarity: Floats,
    asked: Ragged,
    aligned: _Aligned,
    out: Records,
) -> None:
    """Looks in the text for the name's words that the wording lacks."""
    for mention, text in enumerate(places.texts):
        near, in_text = places.near[mention], texts.values[texts.starts[text] : texts.starts[text + 1]]
        for i in range(asked.starts[wordings[mention]], asked.starts[wordings[mention + 1]]):
            match, total = out[i], 1e-6
            for k in range(aligned.starts[i], aligned.starts[i + 1]):
                if aligned.likeness[k] == 1:
                    continue
                term, weight = names.words.values[aligned.words[k]], rarity[aligned.words[k]]
                total += weight
                if names.shapes[aligned.words[k]] & (NUMBER | SIGN):
                    match.number_extra = 1
                if not in_text[slot(in_text, term)]:
                    match.rest_rarest = max(match.rest_rarest, weight * (1 - aligned.likeness[k]))
                    continue
                match.rest_in_text += weight
                at = slot(near, term)
                if near[at]:
                    nearest = places.nearest[mention, at]
                    match.rest_near += weight * closeness(nearest, places.firsts[mention], places.ends[mention])
            match.rest_near /= total
            match.rest_in_text /= total
            match.spelled_out = i >= asked.starts[wordings[mention] + 1]
