"""Who names whom: the text names entities, and descriptions name each other. This gives popularity without labels."""

from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged
from worldlink.index.compiled import compiled
from worldlink.index.dictionary import Dictionary
from worldlink.index.hashing import capacity, slot
from worldlink.index.mentions import WINDOW, Mentions, Places, closeness
from worldlink.index.phrases import Citations, Phrases
from worldlink.index.snapshot import Snapshot, Weights
from worldlink.index.statistics import Counts
from worldlink.index.texts import Texts
from worldlink.models.features.columns import Records, records

OPENING_WORDS = 8
"""A text tends to name its subject within so many words."""
_READ_NAMES = 64

FEATURES = {
    "popularity": "the logarithm of the descriptions and the world's documents that name its title",
    "popularity_capitalised": "the same, counting only where that is capitalised",
    "alias_popularity": "the same for all its names, each shared among its bearers",
    "generality": "the logarithm of the longer names that hold its title",
    "alias_generality": "the same for all its names",
    "namesakes": "the logarithm of the entities with its title",
    "name_count": "the logarithm of its names",
    "title_in_text": "how often the text gives its title, unless the mention is that",
    "name_in_text": "the same for any name, shared among its bearers",
    "name_near": "how close to the mention such a name stands",
    "is_subject": "the text opens with one of its names",
    "cites_text": "names in its description that the text has",
    "cites_near": "the same, near the mention",
    "cites_subject": "its description names what the text opens with, and how early",
    "cited_near": "entities named near the mention name it in their descriptions",
    "cited_by_subject": "the entity that the text opens with names it, and how early",
}


class _Citing(NamedTuple):
    phrases: Phrases
    citations: Citations
    rarity: Floats
    hidden: Ints


def match_citations(mentions: Mentions, snapshot: Snapshot, dictionary: Dictionary, candidates: Ragged) -> Floats:
    out, matrix = records(len(candidates.values), FEATURES)
    base, usage = dictionary.segments[0], dictionary.usage
    names = Ragged(snapshot.entries.starts, snapshot.entries.names.keys.core)
    written = mentions.spoken.wordings.keys.core[mentions.spoken.starts[:-1]]
    _popularity(names, snapshot.weights, usage.cited, usage.cited_capitalised, candidates.values, out)
    texts, places = mentions.texts, mentions.places
    _named(texts, places, written, names, snapshot.weights.bearers, candidates, out)
    _cites(texts, places, written, snapshot.citations, snapshot.weights.citations, candidates, out)
    citing = _Citing(base.snapshot.phrases, base.snapshot.citations, base.snapshot.weights.citations, base.hidden)
    _cited(texts, places, written, citing, names, candidates, out)
    return matrix


@compiled
def _popularity(names: Ragged, weights: Weights, used: Counts, capitalised: Counts, rows: Ints, out: Records) -> None:
    (keys, positions), uses = used.table, used.counts
    for pair, row in enumerate(rows):
        match, title, cited, extended = out[pair], names.starts[row], 0.0, 0
        for name in range(title, names.starts[row + 1]):
            if name == title or names.values[name] != names.values[title]:
                times = weights.times_cited[name] + uses[positions[slot(keys, names.values[name])]]
                cited, extended = cited + times / max(1, weights.bearers[name]), extended + weights.times_extended[name]
                if name == title:
                    match.popularity, match.generality = np.log1p(times), np.log1p(extended)
        match.alias_popularity, match.alias_generality = np.log1p(cited), np.log1p(extended)
        at = capitalised.table.positions[slot(capitalised.table.keys, names.values[title])]
        match.popularity_capitalised = np.log1p(weights.times_cited_capitalised[title] + capitalised.counts[at])
        match.namesakes, match.name_count = (
            np.log(max(1, weights.bearers[title])),
            np.log(names.starts[row + 1] - title),
        )


@compiled
def _subject(texts: Texts, text: int, written: int) -> int:
    """The name at the rarest word of the text's opening, or 0."""
    subject, rarest = 0, 0.0
    for word in range(
        texts.words.starts[text], min(texts.words.starts[text] + OPENING_WORDS, texts.words.starts[text + 1])
    ):
        worth = texts.rarity[word] / (2 + word - texts.words.starts[text])
        if texts.name_at[word] not in (0, written) and worth > rarest:
            subject, rarest = texts.name_at[word], worth
    return subject


@compiled
def _named(
    texts: Texts, places: Places, written: Ints, names: Ragged, bearers: Ints, candidates: Ragged, out: Records
) -> None:
    for mention, text in enumerate(places.texts):
        origin = texts.tables.starts[text]
        in_text, near = texts.tables.values[origin : texts.tables.starts[text + 1]], places.near[mention]
        subject = _subject(texts, text, written[mention])
        for pair in range(candidates.starts[mention], candidates.starts[mention + 1]):
            match, row = out[pair], candidates.values[pair]
            for name in range(names.starts[row], names.starts[row + 1]):
                key = names.values[name]
                at = slot(in_text, key)
                if key == written[mention] or not in_text[at]:
                    continue
                often, share = 1 - 0.5 / texts.uses[origin + at], 1 / np.sqrt(max(1, bearers[name]))
                match.title_in_text += often * (name == names.starts[row])
                match.name_in_text = max(match.name_in_text, often * share)
                match.is_subject = max(match.is_subject, share * (key == subject))
                at = slot(near, key)
                if near[at]:
                    close = closeness(places.nearest[mention, at], places.firsts[mention], places.ends[mention])
                    match.name_near = max(match.name_near, close)


@compiled
def _cites(
    texts: Texts, places: Places, written: Ints, citations: Citations, rarity: Floats, candidates: Ragged, out: Records
) -> None:
    for mention, text in enumerate(places.texts):
        in_text = texts.tables.values[texts.tables.starts[text] : texts.tables.starts[text + 1]]
        near, subject = places.near[mention], _subject(texts, text, written[mention])
        counted_for = np.full(len(near), -1)
        for pair in range(candidates.starts[mention], candidates.starts[mention + 1]):
            match, first = out[pair], citations.starts[candidates.values[pair]]
            end = min(citations.starts[candidates.values[pair] + 1], first + _READ_NAMES)
            for i in range(first, end):
                key = citations.phrases[i]
                if key == written[mention] or not in_text[slot(in_text, key)]:
                    continue
                match.cites_text += rarity[i] ** 2 / np.sqrt(end - first)
                if key == subject:
                    match.cites_subject = max(match.cites_subject, rarity[i] / (1 + citations.positions[i]) ** 0.25)
                at = slot(near, key)
                if near[at] and counted_for[at] != pair:
                    counted_for[at] = pair
                    close = closeness(places.nearest[mention, at], places.firsts[mention], places.ends[mention])
                    match.cites_near += rarity[i] ** 2 * close
            match.cites_text, match.cites_near = np.sqrt(match.cites_text), np.sqrt(match.cites_near)


@compiled
def _cited(
    texts: Texts, places: Places, written: Ints, citing: _Citing, names: Ragged, candidates: Ragged, out: Records
) -> None:
    phrases, citations, rarity, hidden = citing
    room = capacity(_READ_NAMES * (WINDOW + 1))  # Never full: each word near, and the subject, adds _READ_NAMES.
    for mention, text in enumerate(places.texts):
        keys, support = np.zeros(room, np.int64), np.zeros((room, 2), np.float32)
        subject = _subject(texts, text, written[mention])
        for at in range(-1, places.near.shape[1]):
            source = places.near[mention, at] if at >= 0 else subject
            if source in (0, written[mention]) or (at >= 0 and texts.name_at[places.nearest[mention, at]] != source):
                continue
            phrase = phrases.table.positions[slot(phrases.table.keys, source)]
            if phrase < 0 or phrases.bearers[phrase] != 1 or phrases.rows[phrase] in hidden:
                continue
            close = closeness(places.nearest[mention, at], places.firsts[mention], places.ends[mention])
            first = citations.starts[phrases.rows[phrase]]
            end = min(citations.starts[phrases.rows[phrase] + 1], first + _READ_NAMES)
            for i in range(first, end):
                key = citations.phrases[i]
                if key != source:
                    to = slot(keys, key)
                    keys[to] = key
                    if at >= 0:
                        support[to, 0] += rarity[i] * close / np.sqrt(end - first)
                    else:
                        support[to, 1] = max(support[to, 1], 1 / (1 + citations.positions[i]) ** 0.25)
        for pair in range(candidates.starts[mention], candidates.starts[mention + 1]):
            match, row = out[pair], candidates.values[pair]
            for name in range(names.starts[row], names.starts[row + 1]):
                to = slot(keys, names.values[name])
                match.cited_near = max(match.cited_near, np.sqrt(support[to, 0]))
                match.cited_by_subject = max(match.cited_by_subject, support[to, 1])
