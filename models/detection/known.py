"""What a world knows of wordings, as tables of hashes. Each is worked out when it is first needed, and only once."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from worldlink.index.arrays import Bools, Floats, Ints, owners
from worldlink.index.phrases import Phrases
from worldlink.index.snapshot import Snapshot
from worldlink.index.statistics import Counts
from worldlink.index.usage import Usage
from worldlink.index.vectors import StaticVectors
from worldlink.index.wordings import describe
from worldlink.models.memory import LabelMemory

_NAMES_FOR_THEME = 20_000


def _once[Owner, Value](work: Callable[[Owner], Value]) -> Callable[[Owner], Value]:
    """The result lives as long as the argument does."""
    results: WeakKeyDictionary[Owner, Value] = WeakKeyDictionary()

    @wraps(work)
    def remembering(owner: Owner) -> Value:
        if owner not in results:
            results[owner] = work(owner)
        return results[owner]

    return remembering


class NameKeys(NamedTuple):
    """Of a snapshot's names. All but `theme` are sorted."""

    unordered: Ints
    joined: Ints
    codes: Ints
    pairs: Ints
    """Of adjacent words."""
    firsts: Ints
    lasts: Ints
    theme: Floats
    """The sum of some of their static vectors."""


@_once
def name_keys(snapshot: Snapshot) -> NameKeys:
    entries, names = snapshot.entries, snapshot.entries.names
    (starts, terms), has_words = names.words, names.core_lengths > 0
    pairs = pair_keys(terms)[np.diff(owners(starts)) == 0]
    firsts, lasts = terms[starts[:-1][has_words]], terms[(starts[:-1] + names.core_lengths - 1)[has_words]]
    keys = (names.keys.unordered, names.keys.joined, entries.codes, pairs, firsts, lasts)
    unordered, joined, codes, pairs, firsts, lasts = (np.sort(column[column != 0]) for column in keys)
    theme = entries.name_vectors[:: 1 + len(has_words) // _NAMES_FOR_THEME].sum(axis=0, dtype=np.float32)
    return NameKeys(unordered, joined, codes, pairs, firsts, lasts, theme)


def pair_keys(terms: Ints) -> Ints:
    """For each word but the last, with the next."""
    return terms[:-1] * 3 + terms[1:]


def occurrences(tables: Iterable[Ints], keys: Ints) -> Ints:
    """How often the sorted tables hold each key."""
    return np.add.reduce([table.searchsorted(keys, "right") - table.searchsorted(keys) for table in tables])


def holds(tables: Iterable[Ints], keys: Ints) -> Bools:
    found = np.zeros(len(keys), bool)
    for table in tables:
        if len(table):
            found |= table.take(table.searchsorted(keys), mode="clip") == keys
    return found


@_once
def labelled_wordings(memory: LabelMemory) -> Counts:
    """For each phrase, the labels that gave it an entity."""
    labels = [sum(n for entity, n in counts.items() if entity is not None) for counts in memory.wordings.values()]
    keys = np.repeat(phrase_keys(memory.wordings), np.array(labels, np.int64))
    return Counts.of(keys[keys != 0], 0)


@_once
def used_abbreviations(usage: Usage) -> Ints:
    return np.sort(phrase_keys(usage.abbreviations))


def phrase_keys(wordings: Iterable[str]) -> Ints:
    return describe(list(wordings))[0].keys.phrase


@_once
def piece_commonness(vectors: StaticVectors) -> Floats:
    """From 1 for the commonest word to 0. A tokenizer lists its pieces by falling frequency, after the alphabet."""
    size = vectors.tokenizer.get_vocab_size()
    pieces = [(vectors.tokenizer.id_to_token(number) or "").lstrip("▁Ġ") for number in range(size)]
    is_word = np.array([piece.isalpha() and (len(piece) > 1 or piece.isascii()) for piece in pieces])
    ranks = 10 + np.cumsum(is_word)
    return (is_word * (1 - np.log(ranks / 10) / np.log(1 + size / 10))).astype(np.float32)


def bearers_of(phrases: Phrases, keys: Ints) -> Ints:
    """How many entities have each phrase as a name. -1 if no name even begins with it."""
    at = phrases.table.find(keys)
    return np.where(at >= 0, phrases.bearers[at], -1) if len(phrases.bearers) else at
