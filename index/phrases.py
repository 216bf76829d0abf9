"""Finds a dictionary's names in running text, in time linear in the text."""

from typing import NamedTuple

import numpy as np

from worldlink.index.analysis import CAPITALISED
from worldlink.index.arrays import Ints, Ragged
from worldlink.index.compiled import compiled
from worldlink.index.hashing import Table, mix, slot
from worldlink.index.wordings import Wordings

MAX_WORDS = 12


class Phrases(NamedTuple):
    """The core of each name, and each of its beginnings, which tell a scan to read on."""

    table: Table
    bearers: Ints
    """How many entities have this name: 0 for a mere beginning."""
    rows: Ints
    """The first of them."""

    @classmethod
    def build(cls, names: Wordings, entity_of_name: Ints) -> Phrases:
        distinct = np.unique(_beginnings(names.words, names.core_lengths))
        table = Table.of(distinct)
        at = table.find(names.keys.core)
        pairs = np.unique((at << 32 | entity_of_name)[at >= 0])[::-1]
        rows = np.zeros(len(distinct), np.int32)
        rows[pairs >> 32] = pairs & 0xFFFFFFFF
        return cls(table, np.bincount(pairs >> 32, minlength=len(distinct)).astype(np.int32), rows)


NO_PHRASES = Phrases(Table(np.zeros(2, np.int64), np.full(2, -1, np.int32)), *np.zeros((2, 0), np.int32))


class Citations(NamedTuple):
    """The names in several texts: those in text `t` are `starts[t]:starts[t + 1]` of the other fields."""

    starts: Ints
    phrases: Ints
    positions: Ints
    """Of the first word, in its text."""
    lengths: Ints
    capitalised: Ints


def find_names(texts: Ragged, shapes: Ints, phrases: Phrases, more: Phrases = NO_PHRASES) -> Citations:
    """The longest name at each place, from left to right."""
    size = len(texts.values)
    found = Citations(
        np.zeros(len(texts.starts), np.int64),
        np.empty(size, np.int64),
        np.empty(size, np.int32),
        *np.empty((2, size), np.uint8),
    )
    _scan(texts, shapes, phrases, more, found)
    return Citations(found.starts, *(column[: found.starts[-1]].copy() for column in found[1:]))


@compiled
def _beginnings(names: Ragged, lengths: Ints) -> Ints:
    found, used = np.empty(len(names.values), np.int64), 0
    for name in range(len(lengths)):
        phrase = mix(0, 0)
        for i in range(min(lengths[name], MAX_WORDS)):
            phrase = found[used] = mix(phrase, names.values[names.starts[name] + i])
            used += 1
    return found[:used]


@compiled
def _scan(texts: Ragged, shapes: Ints, phrases: Phrases, more: Phrases, out: Citations) -> None:
    (keys, positions), (more_keys, more_positions) = phrases.table, more.table
    count = 0
    for text in range(len(texts.starts) - 1):
        at, stop = texts.starts[text], texts.starts[text + 1]
        while at < stop:
            phrase, longest = mix(0, 0), 0
            for end in range(at, min(stop, at + MAX_WORDS)):
                phrase = mix(phrase, texts.values[end])
                here, there = positions[slot(keys, phrase)], more_positions[slot(more_keys, phrase)]
                if here < 0 and there < 0:
                    break
                if (here >= 0 and phrases.bearers[here]) or (there >= 0 and more.bearers[there]):
                    out.phrases[count], longest = phrase, end + 1 - at
            if longest:
                out.positions[count], out.lengths[count] = at - texts.starts[text], longest
                out.capitalised[count] = shapes[at] & CAPITALISED
                count += 1
            at += max(longest, 1)
        out.starts[text + 1] = count
