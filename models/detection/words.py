"""What each word of a text is like, and how it relates to the dictionary's names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.abbreviations import defined_abbreviations
from worldlink.index.analysis import AFTER_PAUSE, CAPITALISED, NUMBER, SIGN, Words, split
from worldlink.index.arrays import Bools, Floats, Ints, Ragged, owners, spans
from worldlink.index.characters import DIGIT, FOLDS, KINDS, LOWER, UPPER, code_points
from worldlink.index.dictionary import Dictionary
from worldlink.index.hashing import hash_rows
from worldlink.index.lexicon import neighbours
from worldlink.index.phrases import find_names
from worldlink.index.statistics import count, rarity
from worldlink.index.vectors import UNIT
from worldlink.models.detection.known import (
    bearers_of,
    holds,
    name_keys,
    occurrences,
    pair_keys,
    phrase_keys,
    piece_commonness,
)
from worldlink.models.features.columns import Records, records

TRAITS = {
    "capitalised": "it begins with a capital, and no pause comes before it",
    "capitals": "share of its letters that are capitals",
    "lower_elsewhere": "it has capitals here, and none somewhere else in the text",
    "number": "it is a number",
    "sign": "it is a symbol",
    "shortness": "one over its letters",
    "commonness": "how common a word it is in the language, to judge by the word pieces",
    "rarity": "how few of the dictionary's entries have it",
    "in_names": "some name has it",
    "name_rarity": "how few entities have it in a name",
    "named_share": "the share of the entries with it that have it in a name",
    "opens_names": "how often it is the first word of a name, for how often it is in one",
    "ends_names": "the same for the last word",
    "resembles": "for a word that no name has, the likeness in spelling of one that a name has",
    "resembles_name": "the same, of a word that is a whole name",
    "on_theme": "cosine with the names taken together",
    "named": "it lies in one of the longest names that the text holds",
}
JOINTS = {
    "pause": "punctuation, or the edge of the text",
    "hyphen": "a hyphen and no space",
    "paired": "some name has these two words in a row",
    "in_name": "both words lie in the same one of the longest names",
}
_LONGEST_WORD = 64


class Survey(NamedTuple):
    """The words of some texts. Joint `w` lies just before word `w`, and one more ends the last text."""

    words: Words
    texts: Ints
    """For each word."""
    traits: Floats
    joints: Floats
    unbreakable: Bools
    """For each joint: it lies within a run of letters and digits, as in p53."""
    defined: Ints
    """Sorted: the phrase of each abbreviation that a text defines, plus that text's number."""

    def trait(self, name: str) -> Floats:
        return self.traits[:, list(TRAITS).index(name)]

    def joint(self, name: str) -> Floats:
        return self.joints[:, list(JOINTS).index(name)]


def survey_texts(dictionary: Dictionary, texts: Sequence[str]) -> Survey:
    points = code_points(texts)
    words = split(points)
    of_word, kinds = owners(words.starts), KINDS[points.values]
    begins, ends = (offsets + points.starts[of_word] for offsets in (words.begins, words.ends))
    (traits, trait_matrix), (joints, joint_matrix) = records(len(begins), TRAITS), records(len(begins) + 1, JOINTS)

    capitals = np.append(0, np.cumsum(kinds == UPPER))
    traits["capitals"] = (capitals[ends] - capitals[begins]) / (ends - begins)
    in_text, is_lower = words.terms + of_word, traits["capitals"] == 0
    traits["lower_elsewhere"] = ~is_lower & np.isin(in_text, in_text[is_lower])
    traits["capitalised"] = words.shapes & (CAPITALISED | AFTER_PAUSE) == CAPITALISED
    traits["number"], traits["sign"] = words.shapes & NUMBER > 0, words.shapes & SIGN > 0
    traits["shortness"] = 1 / (ends - begins)
    _look_up(dictionary, words, traits)

    snapshots = [segment.snapshot for segment in dictionary.segments]
    names = find_names(Ragged(words.starts, words.terms), words.shapes, *(s.phrases for s in snapshots))
    firsts = words.starts[owners(names.starts)] + names.positions
    traits["named"][spans(firsts, firsts + names.lengths)[1]] = 1
    joints["in_name"][spans(firsts + 1, firsts + names.lengths)[1]] = 1
    joints["pause"] = np.append(words.shapes & AFTER_PAUSE > 0, True)
    gaps, same_text = begins[1:] - ends[:-1], np.diff(of_word) == 0
    joints["hyphen"][1:-1] = same_text & (gaps == 1) & (FOLDS[points.values[ends[:-1]], 0] == ord("-"))
    joints["paired"][1:-1] = same_text & holds((name_keys(s).pairs for s in snapshots), pair_keys(words.terms))
    is_spaced, unbreakable = (kinds[begins] >= LOWER) & (kinds[begins] <= DIGIT), np.zeros(len(joints), bool)
    unbreakable[1:-1] = same_text & (gaps == 0) & is_spaced[1:] & is_spaced[:-1]

    shorts = [(number, short) for number, text in enumerate(texts) for short in defined_abbreviations(text)]
    defined = phrase_keys(short for _, short in shorts) + np.array([number for number, _ in shorts], np.int64)
    return Survey(words, of_word, trait_matrix, joint_matrix, unbreakable, np.sort(defined))


def _look_up(dictionary: Dictionary, words: Words, out: Records) -> None:
    """The traits that a word has wherever it stands."""
    _, firsts, which = np.unique(hash_rows(words.letters), return_index=True, return_inverse=True)
    terms, letters = words.terms[firsts], words.letters.take(firsts)
    snapshots, vectors = [segment.snapshot for segment in dictionary.segments], dictionary.vectors
    keys, in_names = [name_keys(s) for s in snapshots], [s.statistics.in_names for s in snapshots]
    bearers, entries = count(in_names, terms), count([s.statistics.in_entries for s in snapshots], terms)
    out["in_names"], out["rarity"] = (bearers > 0)[which], dictionary.rarity(terms)[which]
    out["name_rarity"] = (rarity(in_names, terms) * (bearers > 0))[which]
    out["named_share"] = (bearers / np.maximum(entries, 1))[which]
    out["opens_names"] = np.minimum(1, occurrences((k.firsts for k in keys), terms) / (bearers + 0.5))[which]
    out["ends_names"] = np.minimum(1, occurrences((k.lasts for k in keys), terms) / (bearers + 0.5))[which]

    spelled = letters.values.tobytes().decode("utf-32-le")
    bounds = zip(letters.starts[:-1].tolist(), letters.starts[1:].tolist(), strict=True)
    pieces = vectors.pieces([spelled[start : min(end, start + _LONGEST_WORD)] for start, end in bounds])
    meanings, theme = vectors.embed(pieces), sum(k.theme for k in keys)
    out["on_theme"] = (meanings @ theme / (UNIT * (1 + np.linalg.norm(theme))))[which]
    whole, commonness = np.flatnonzero(np.diff(pieces.starts) == 1), np.zeros(len(terms))
    commonness[whole] = piece_commonness(vectors)[pieces.values[pieces.starts[whole]]]
    out["commonness"] = commonness[which]

    new = np.flatnonzero((bearers == 0) & (words.shapes[firsts] & (NUMBER | SIGN) == 0))
    resembles, resembles_name = np.zeros((2, len(terms)))
    for snapshot in snapshots:
        by_spelling = snapshot.lexicon._replace(vectors=snapshot.lexicon.vectors[:0])
        alike, likeness, _ = neighbours(by_spelling, terms[new], letters.take(new), meanings[new])
        cores = hash_rows(Ragged(np.arange(alike.size + 1), alike.ravel()))
        is_name = bearers_of(snapshot.phrases, cores).reshape(alike.shape) > 0
        resembles[new] = np.maximum(resembles[new], likeness.max(axis=1))
        resembles_name[new] = np.maximum(resembles_name[new], (likeness * is_name).max(axis=1))
    out["resembles"], out["resembles_name"] = resembles[which], resembles_name[which]
