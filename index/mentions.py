"""Mentions, described for the search and for the features: their wordings and their surroundings."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from worldlink.index.abbreviations import defined_abbreviations, may_hold_abbreviation, spelled_out
from worldlink.index.analysis import NUMBER, SIGN, Words, analyse
from worldlink.index.arrays import Bools, Floats, Ints, Ragged, owners, starts_of
from worldlink.index.compiled import compiled
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Mention
from worldlink.index.entries import NAME_PIECES, type_terms
from worldlink.index.hashing import capacity, hash_rows, slot
from worldlink.index.lexicon import Neighbours, embed_words, neighbours
from worldlink.index.statistics import count, rarity
from worldlink.index.texts import Texts, read_texts
from worldlink.index.wordings import Wordings, describe

BATCH = 64
WINDOW = 60
"""How many words on each side count as near."""
MAX_CHARACTERS = 300
"""Of a longer mention, only so many are read."""
LINKING_WORDS = "of in on at to for from with without by under during between that which who"
"""In English, what follows one of these only qualifies what came before."""
_GROUP_CHARACTERS, _SMALLEST_SHARE = 200_000, 8
_CONTEXT_CHARACTERS = 100


class Spoken(NamedTuple):
    """How mentions are worded: as written and, if that holds an abbreviation, spelled out."""

    starts: Ints
    """The wordings of mention `m` are `starts[m]:starts[m + 1]`."""
    wordings: Wordings
    vectors: Ints
    rarity: Floats
    """For each word."""
    name_rarity: Floats
    """For each word, its rarity among names, or 0 if no name has it."""
    neighbours: Neighbours
    """For each word."""
    heads: Ints
    """For each wording, the word that says what kind of thing it is: "wall" in "the wall of a cell"."""


class Places(NamedTuple):
    """Where mentions stand."""

    texts: Ints
    firsts: Ints
    ends: Ints
    """A mention's words are `firsts[m]:ends[m]` of the texts' words."""
    near: Ints
    """A hash table for each mention, of the terms and names within WINDOW of it."""
    nearest: Ints
    """For each slot, the word where that key comes closest."""


@dataclass(frozen=True)
class Mentions:
    spans: Sequence[tuple[str, Mention]]
    """Each with its whole text."""
    texts: Texts
    spoken: Spoken
    pieces: Ragged
    """For each wording."""
    places: Places
    context_vectors: Ints
    types: Ragged

    def __len__(self) -> int:
        return len(self.spans)


def read_mentions(dictionary: Dictionary, documents: Sequence[Document]) -> Iterator[Mentions]:
    """All mentions in order, at most BATCH at a time."""
    return (read() for read in plan_batches(dictionary, documents))


def plan_batches(
    dictionary: Dictionary, documents: Sequence[Document], lanes: int = 1
) -> Iterator[Callable[[], Mentions]]:
    """Each reads a batch, on any thread. They are equal in size and, if that is not too small, fill all `lanes`."""
    for group in _groups(documents):
        texts = read_texts(dictionary, [document.text for document in group])
        abbreviations = cache(lambda text: ChainMap(defined_abbreviations(text), dictionary.usage.abbreviations))
        located = [(number, mention) for number, document in enumerate(group) for mention in document.mentions or ()]
        batches = lanes * -(-len(located) // (lanes * BATCH)) if len(located) >= lanes * _SMALLEST_SHARE else 1
        for first, end in pairwise(len(located) * part // batches for part in range(batches + 1)):
            yield partial(_read_batch, dictionary, group, texts, abbreviations, located[first:end])


def _read_batch(
    dictionary: Dictionary,
    group: list[Document],
    texts: Texts,
    abbreviations: Callable[[str], Mapping[str, str]],
    batch: list[tuple[int, Mention]],
) -> Mentions:
    spans, vectors = [(group[number].text, mention) for number, mention in batch], dictionary.vectors
    wordings = []
    for text, mention in spans:
        written = text[mention.start : min(mention.end, mention.start + MAX_CHARACTERS)]
        long = spelled_out(written, abbreviations(text)) if may_hold_abbreviation(written) else written
        wordings.append(list(dict.fromkeys([written, long[:MAX_CHARACTERS]])))
    spoken, pieces = _spoken(dictionary, wordings)
    contexts = vectors.embed(vectors.pieces([" ".join(context(*span, _CONTEXT_CHARACTERS)) for span in spans]))
    types = type_terms([mention.types for _, mention in batch])
    return Mentions(spans, texts, spoken, pieces, _places(texts, batch), contexts, types)


def context(text: str, mention: Mention, reach: int) -> tuple[str, str]:
    """What stands within `reach` characters before and after the mention."""
    return text[max(0, mention.start - reach) : mention.start], text[mention.end : mention.end + reach]


def _groups(documents: Sequence[Document]) -> Iterator[list[Document]]:
    group: list[Document] = []
    mentions = characters = 0
    for document in documents:
        if not document.mentions:
            continue
        mentions, characters = mentions + len(document.mentions), characters + len(document.text)
        if group and (mentions > 4 * BATCH or characters > _GROUP_CHARACTERS):
            yield group
            group, mentions, characters = [], len(document.mentions), len(document.text)
        group.append(document)
    if group:
        yield group


def _spoken(dictionary: Dictionary, wordings_of: list[list[str]]) -> tuple[Spoken, Ragged]:
    texts = [text for wordings in wordings_of for text in wordings]
    wordings, words = describe(texts)
    pieces = dictionary.vectors.pieces(texts, NAME_PIECES)
    starts = starts_of([len(wordings) for wordings in wordings_of])
    vectors = dictionary.vectors.embed(pieces)
    in_names = [segment.snapshot.statistics.in_names for segment in dictionary.segments]
    rarities = dictionary.rarity(words.terms), rarity(in_names, words.terms) * (count(in_names, words.terms) > 0)
    return Spoken(starts, wordings, vectors, *rarities, _neighbours(dictionary, words), _heads(words)), pieces


@cache
def _links() -> Ints:
    return analyse([LINKING_WORDS]).terms


def _heads(words: Words) -> Ints:
    heads, wording = words.starts[1:] - 1, owners(words.starts)
    is_link = (words.terms[:, None] == _links()).any(axis=1) & (np.arange(len(wording)) > words.starts[wording])
    np.minimum.at(heads, wording[is_link], np.flatnonzero(is_link) - 1)
    return heads


def _neighbours(dictionary: Dictionary, words: Words) -> Neighbours:
    # Distinct by letters and not by term: "cell" and "cells" have other neighbours, whichever comes first in a batch.
    _, firsts, which = np.unique(hash_rows(words.letters), return_index=True, return_inverse=True)
    letters = words.letters.take(firsts)
    meanings = embed_words(letters, dictionary.vectors)
    found = [neighbours(s.snapshot.lexicon, words.terms[firsts], letters, meanings) for s in dictionary.segments]
    is_word = (words.shapes[:, None] & (NUMBER | SIGN)) == 0
    return Neighbours(*(np.hstack(column)[which] * is_word for column in zip(*found, strict=True)))


def _places(texts: Texts, batch: list[tuple[int, Mention]]) -> Places:
    numbers, starts, ends = np.array([(number, mention.start, mention.end) for number, mention in batch]).T.copy()
    firsts, ends = (np.searchsorted(texts.begins, texts.origins[numbers] + offsets) for offsets in (starts, ends))
    places = Places(numbers, firsts, ends, *np.zeros((2, len(batch), capacity(4 * WINDOW)), np.int64))
    _fill_near(texts.words, texts.name_at, places)
    return places


@compiled
def _fill_near(words: Ragged, name_at: Ints, places: Places) -> None:
    for mention, text in enumerate(places.texts):
        keys = places.near[mention]
        for distance in range(WINDOW - 1, -1, -1):
            for word in (places.firsts[mention] - 1 - distance, places.ends[mention] + distance):
                if words.starts[text] <= word < words.starts[text + 1]:
                    for key in (words.values[word], name_at[word]):
                        if key:
                            at = slot(keys, key)
                            keys[at], places.nearest[mention, at] = key, word


@compiled
def closeness(word: int, first: int, end: int) -> float:
    """Of a word to the mention `first:end`: 1 when next to it, a half at ten words."""
    return 10 / (10 + max(first - 1 - word, word - end, 0))


@compiled
def alike_words(spoken: Spoken, first: int, end: int) -> tuple[Ints, Ints, Floats, Bools]:
    """A hash table of the words `first:end` and their neighbours.

    For each slot: which of the words the key stands for, how alike the two are, and whether that is in spelling.
    """
    terms, spelling, meaning = spoken.neighbours
    keys = np.zeros(2 * capacity((end - first) * (terms.shape[1] + 1)), np.int64)
    places, likeness, is_spelling = np.zeros_like(keys), np.zeros(len(keys)), np.zeros(len(keys), np.bool_)
    for word in range(first, end):
        for j in range(-1, terms.shape[1]):
            term = terms[word, j] if j >= 0 else spoken.wordings.words.values[word]
            like = 0.95 * min(1.0, max(spelling[word, j], meaning[word, j])) if j >= 0 else 1.0
            at = slot(keys, term)
            if like > likeness[at]:
                keys[at], places[at], likeness[at] = term, word - first, like
                is_spelling[at] = j >= 0 and spelling[word, j] > 0
    return keys, places, likeness, is_spelling
