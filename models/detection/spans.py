"""Every run of words that could be a mention, with what speaks for and against it. No search is made yet."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from worldlink.index.analysis import SIGN, Words, singular_hash
from worldlink.index.arrays import Bools, Floats, Ints, spans
from worldlink.index.compiled import compiled
from worldlink.index.dictionary import Dictionary
from worldlink.index.hashing import hash_of, mix
from worldlink.index.mentions import MAX_CHARACTERS
from worldlink.index.phrases import MAX_WORDS
from worldlink.index.statistics import count
from worldlink.models.detection.known import bearers_of, holds, labelled_wordings, name_keys, used_abbreviations
from worldlink.models.detection.words import JOINTS, TRAITS, Survey
from worldlink.models.features.columns import records
from worldlink.models.memory import LabelMemory

OWN = {
    "name": "it is a name, but for case, accents and plurals",
    "reordered": "it is a name with the words in another order",
    "respaced": "it is a name that is spaced or punctuated otherwise",
    "code": "it is an entity's id, however it is punctuated",
    "abbreviation": "it is one that this text, or another of the world's, defines",
    "labels": "the logarithm of the labels with this wording",
    "labelled": "there are any",
    "beginning": "it is not a name, but one begins with it",
    "namesakes": "the logarithm of the entities with this name",
    "cited": "the share of descriptions that hold this name, on a logarithmic scale",
    "cited_capitalised": "the share of those where it is capitalised, from -1 to 1, and near 0 if they are few",
    "single": "it is one word",
    "length": "the logarithm of its words",
    "letters": "the logarithm of its letters",
}
SPAN_FEATURES = [
    *OWN,
    *(f"{word}_{trait}" for word in ("first", "last", "mean", "previous", "next") for trait in TRAITS),
    *(f"{joint}_{kind}" for joint in ("opening", "closing", "inner") for kind in JOINTS),
]
_KNOWN = [list(OWN).index(kind) for kind in ("name", "reordered", "respaced", "code", "labelled")]
_WORDS_AT_ONCE = 4096
_LOOSE_WORDS, _MOST_LETTERS = 8, 100


class Spans(NamedTuple):
    firsts: Ints
    ends: Ints
    """A span's words are `firsts[s]:ends[s]` of the survey's."""
    features: Floats

    @property
    def is_known(self) -> Bools:
        """It is a name, a code or a labelled wording, and does not merely resemble one."""
        return _is_known(self.features)

    def take(self, rows: Ints) -> Spans:
        return Spans(self.firsts[rows], self.ends[rows], self.features[rows])


def propose_spans(dictionary: Dictionary, memory: LabelMemory, survey: Survey) -> Iterator[Spans]:
    """In text order, a block of words at a time."""
    for start in range(0, len(survey.texts), _WORDS_AT_ONCE):
        block = np.arange(start, min(start + _WORDS_AT_ONCE, len(survey.texts)))
        block = block[~survey.unbreakable[block]]
        starts, ends = spans(block + 1, 1 + np.minimum(block + MAX_WORDS, survey.words.starts[survey.texts[block] + 1]))
        firsts, is_whole = np.repeat(block, np.diff(starts)), ~survey.unbreakable[ends]
        if (kept := is_whole & (survey.words.ends[ends - 1] - survey.words.begins[firsts] <= MAX_CHARACTERS)).any():
            yield _plausible(dictionary, memory, survey, firsts[kept], ends[kept])


def _plausible(dictionary: Dictionary, memory: LabelMemory, survey: Survey, firsts: Ints, ends: Ints) -> Spans:
    """The spans that are a known wording, and the short ones that are made mostly of the words of names."""
    snapshots, words, lengths = [segment.snapshot for segment in dictionary.segments], survey.words, ends - firsts
    keys, (phrase, unordered, joined) = [name_keys(snapshot) for snapshot in snapshots], _keys(words, firsts, ends)
    bearers = np.max([bearers_of(snapshot.phrases, phrase) for snapshot in snapshots], axis=0)
    unbroken = _sums(survey.joint("pause"), firsts + 1, ends) == 0
    out, own = records(len(firsts), OWN)
    out["name"], out["beginning"], out["namesakes"] = bearers > 0, bearers == 0, np.log(np.maximum(bearers, 1))
    out["reordered"] = (bearers <= 0) & unbroken & holds((k.unordered for k in keys), unordered)
    out["respaced"] = (bearers <= 0) & holds((k.joined for k in keys), joined)
    out["code"] = holds((k.codes for k in keys), joined)
    out["abbreviation"] = (_sums(survey.trait("capitals"), firsts, ends) > 0) & (
        holds([survey.defined], phrase + survey.texts[firsts]) | holds([used_abbreviations(dictionary.usage)], phrase)
    )
    labels = count([labelled_wordings(memory)], phrase)
    out["labels"], out["labelled"] = np.log1p(labels), labels > 0
    cited = count([snapshot.statistics.cited for snapshot in snapshots], phrase)
    capitalised = count([snapshot.statistics.cited_capitalised for snapshot in snapshots], phrase)
    out["cited"] = np.log1p(cited) / np.log(len(dictionary) + 10)
    out["cited_capitalised"] = (2 * capitalised - cited) / (cited + 2)
    out["single"], out["length"] = lengths == 1, np.log(lengths)
    out["letters"] = np.log1p(words.letters.starts[ends] - words.letters.starts[firsts])

    familiar = _sums(survey.trait("in_names"), firsts, ends) + _sums(survey.trait("resembles"), firsts, ends)
    is_loose = unbroken & (lengths <= _LOOSE_WORDS) & (familiar >= lengths / 2)
    kept = np.flatnonzero(_is_known(own) | is_loose | (out["abbreviation"] > 0))
    return _described(survey, firsts[kept], ends[kept], own[kept])


def _is_known(features: Floats) -> Bools:
    return features[:, _KNOWN].sum(axis=1) > 0


def _described(survey: Survey, firsts: Ints, ends: Ints, own: Floats) -> Spans:
    traits, joints, lengths, pause = survey.traits, survey.joints, (ends - firsts)[:, None], survey.joint("pause")
    previous = traits[firsts - 1] * (1 - pause[firsts, None])
    following = traits.take(ends, axis=0, mode="clip") * (1 - pause[ends, None])
    of_words = [traits[firsts], traits[ends - 1], _sums(traits, firsts, ends) / lengths, previous, following]
    of_joints = [joints[firsts], joints[ends], _sums(joints, firsts + 1, ends) / np.maximum(lengths - 1, 1)]
    return Spans(firsts, ends, np.hstack([own, *of_words, *of_joints], dtype=np.float16))


def _sums(values: Floats, firsts: Ints, ends: Ints) -> Floats:
    """Of `values[firsts[s]:ends[s]]`. Each is added up by itself, so it does not depend on the text before."""
    sums = np.zeros((len(firsts), *values.shape[1:]), np.float32)
    _add_up(values.reshape(len(values), -1), firsts, ends, sums.reshape(len(firsts), values[0].size))
    return sums


@compiled
def _add_up(values: Floats, firsts: Ints, ends: Ints, out: Floats) -> None:
    for span in range(len(firsts)):
        for row in range(firsts[span], ends[span]):
            for column in range(values.shape[1]):
                out[span, column] += values[row, column]


@compiled
def _keys(words: Words, firsts: Ints, ends: Ints) -> Ints:
    """The `phrase`, `unordered` and `joined` keys that each span would have as a wording."""
    keys, spelled = np.zeros((3, len(firsts)), np.int64), words.letters.starts
    for span in range(len(firsts)):
        first, end = firsts[span], ends[span]
        keys[0, span], keys[1, span] = hash_of(words.terms, first, end), mix(1, words.terms[first:end].sum())
        if spelled[end] - spelled[first] <= _MOST_LETTERS and not (words.shapes[first] | words.shapes[end - 1]) & SIGN:
            joined, size = np.empty(spelled[end] - spelled[first], np.uint32), 0
            for word in range(first, end):
                for i in range(spelled[word], spelled[word] if words.shapes[word] & SIGN else spelled[word + 1]):
                    joined[size] = words.letters.values[i]
                    size += 1
            keys[2, span] = singular_hash(joined, 0, size)
    return keys
