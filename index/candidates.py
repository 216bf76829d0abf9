"""From mentions to the entities worth a closer look: the paper's BM25, or the hybrid of several channels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged, grouped, owners, spans
from worldlink.index.compiled import compiled
from worldlink.index.dictionary import Dictionary, Segment
from worldlink.index.hashing import capacity, mix, slot
from worldlink.index.mentions import Mentions
from worldlink.index.nearest import nearest
from worldlink.index.search import FIELDS, KEY, MAX_CLAUSES, NAME, TEXT, TYPE, Field, Queries

_CONTEXT_REACH, _OPENING_WORDS, _CONTEXT_WORDS = 24, 6, 10
_BY_MEANING, _LEAST_COSINE = 24, 0.1


class Clauses(NamedTuple):
    """Terms to look for in one field, each for the query of its mention."""

    field: Field
    mentions: Ints
    terms: Ints
    boosts: Floats | float


@dataclass(frozen=True)
class Channel:
    clauses: Callable[[Mentions], Iterator[Clauses]]
    limit: int


def _words(mentions: Mentions) -> tuple[Ints, Ints]:
    """The words of every wording: their mentions and their terms."""
    words = mentions.spoken.wordings.words
    return owners(mentions.spoken.starts)[owners(words.starts)], words.values


def as_written(mentions: Mentions) -> Iterator[Clauses]:
    """The mention's own words against the whole entry."""
    words = mentions.spoken.wordings.words.take(mentions.spoken.starts[:-1])
    yield Clauses(TEXT, owners(words.starts), words.values, 1.0)


def by_name(mentions: Mentions) -> Iterator[Clauses]:
    """Whole names, acronyms and codes; the words of names; words that are spelled alike or mean the same."""
    keys, of_wording = mentions.spoken.wordings.keys, owners(mentions.spoken.starts)
    for key in (keys.folded, keys.core, keys.unordered, keys.joined):
        yield Clauses(KEY, of_wording, key, 1.5)
    yield Clauses(KEY, of_wording, keys.initials, 0.5)
    of_word, terms = _words(mentions)
    yield Clauses(NAME, of_word, terms, 1.0)
    alike, spelling, meaning = mentions.spoken.neighbours
    yield Clauses(
        NAME, np.repeat(of_word, alike.shape[1]), alike.ravel(), 0.6 * np.maximum(spelling, meaning).ravel() ** 2
    )


def by_description(mentions: Mentions) -> Iterator[Clauses]:
    """Entries that speak of the mention's words, whatever they are called."""
    yield Clauses(TEXT, *_words(mentions), 1.0)


def by_context(mentions: Mentions) -> Iterator[Clauses]:
    """Among the many that the mention could name, those that share rare words with its surroundings."""
    yield Clauses(NAME, *_words(mentions), 3.0)
    yield Clauses(TEXT, *_words(mentions), 1.5)
    texts, places = mentions.texts, mentions.places
    if not len(texts.rarity):
        return
    opening, end = texts.words.starts[places.texts, None], texts.words.starts[places.texts + 1, None]
    firsts, ends, steps = places.firsts[:, None], places.ends[:, None], np.arange(_CONTEXT_REACH)
    words = np.hstack([firsts - 1 - steps, ends + steps, opening + steps[:_OPENING_WORDS]])
    nearness = np.concatenate([20 / (20 + steps), 20 / (20 + steps), np.full(_OPENING_WORDS, 0.8)])
    is_context = (words >= opening) & (words < end) & ((words < firsts) | (words >= ends))
    rarity = np.where(is_context, texts.rarity.take(words, mode="clip"), 0)
    # Words that most entries hold say little, and their posting lists are the longest. Those of none say nothing.
    worth = np.where(rarity > 0.2, rarity * nearness, 0)
    best = np.argsort(-worth, axis=1, kind="stable")[:, :_CONTEXT_WORDS]
    terms = texts.words.values.take(np.take_along_axis(words, best, 1), mode="clip")
    boosts = 0.5 * nearness[best] * (np.take_along_axis(worth, best, 1) > 0)
    yield Clauses(TEXT, np.repeat(np.arange(len(mentions)), _CONTEXT_WORDS), terms.ravel(), boosts.ravel())


def named_nearby(mentions: Mentions) -> Iterator[Clauses]:
    """A vague mention often points back to an entity that the text has just named."""
    places = mentions.places
    mention, at = np.nonzero(places.near)
    word = places.nearest[mention, at]
    is_name = mentions.texts.name_at[word] == places.near[mention, at]
    mention, word = mention[is_name], word[is_name]
    yield Clauses(
        KEY,
        mention,
        mentions.texts.name_at[word],
        mentions.texts.rarity[word] / (10 + abs(word - places.firsts[mention])),
    )


Retrieval = Callable[[Dictionary, Mentions], Ragged]
PAPER = (Channel(as_written, 64),)
HYBRID = (Channel(by_name, 48), Channel(by_description, 10), Channel(by_context, 36), Channel(named_nearby, 6))


def find_hybrid(dictionary: Dictionary, mentions: Mentions) -> Ragged:
    """HYBRID's finds, and two kinds that need no word in common and so no index."""
    more = np.hstack(
        [*(_by_meaning(segment, mentions) for segment in dictionary.segments), _famous(dictionary, mentions)]
    )
    to = np.repeat(np.arange(len(mentions)), more.shape[1])
    return add_candidates(dictionary, mentions, _search(dictionary, mentions, HYBRID), to, more.ravel())


def _by_meaning(segment: Segment, mentions: Mentions) -> Ints:
    """A row for each mention: the entities whose names have the closest static vectors. -1 pads."""
    entries, spoken = segment.snapshot.entries, mentions.spoken
    queries, among = spoken.vectors[spoken.starts[1:] - 1], segment.snapshot.weights.prominent_names
    names, _ = nearest(queries, entries.name_vectors, among, _BY_MEANING, _LEAST_COSINE)
    return segment.numbers(entries.starts.searchsorted(names, "right") - 1)


def _famous(dictionary: Dictionary, mentions: Mentions) -> Ints:
    """The few entities that the dictionary is mostly about go by many unlisted names."""
    base = dictionary.segments[0].snapshot
    return dictionary.numbers_by_key(base.entries.id_keys[base.weights.most_cited])[None].repeat(len(mentions), 0)


def find_bm25(dictionary: Dictionary, mentions: Mentions) -> Ragged:
    return _search(dictionary, mentions, PAPER)


def _search(dictionary: Dictionary, mentions: Mentions, channels: Sequence[Channel]) -> Ragged:
    """For each mention, the numbers of the entities that any channel found, in the order of the channels."""
    queries = _queries(mentions, channels)
    found = [(segment.searcher.search(queries, segment.hidden), segment.offset) for segment in dictionary.segments]
    return _union([(owners(hits.starts) % len(mentions), hits.rows + offset) for hits, offset in found], len(mentions))


def add_candidates(dictionary: Dictionary, mentions: Mentions, candidates: Ragged, to: Ints, numbers: Ints) -> Ragged:
    """Adds each entity of `numbers` to the candidates of the mention `to`, if the mention allows its type."""
    allowed = np.zeros(len(numbers), bool)
    for segment, positions, rows in dictionary.locate(numbers):
        allowed[positions] = np.diff(mentions.types.starts)[to[positions]] == 0
        for position, row in zip(positions[~allowed[positions]], rows[~allowed[positions]], strict=True):
            allowed[position] = np.isin(mentions.types.row(to[position]), segment.snapshot.entries.types.row(row)).any()
    return _union([(owners(candidates.starts), candidates.values), (to[allowed], numbers[allowed])], len(mentions))


def _union(parts: Sequence[tuple[Ints, Ints]], count: int) -> Ragged:
    mentions, numbers = (np.concatenate(column).astype(np.int64) for column in zip(*parts, strict=True))
    return _without_repeats(grouped(mentions, numbers, count))


@compiled
def _without_repeats(rows: Ragged) -> Ragged:
    """In place. The first of each value in a row stays."""
    begin = used = 0
    for row in range(1, len(rows.starts)):
        seen = np.zeros(capacity(rows.starts[row] - begin), np.int64)
        for i in range(begin, rows.starts[row]):
            key = mix(0, rows.values[i])
            at = slot(seen, key)
            if not seen[at]:
                seen[at], rows.values[used] = key, rows.values[i]
                used += 1
        begin, rows.starts[row] = rows.starts[row], used
    return Ragged(rows.starts, rows.values[:used])


def _queries(mentions: Mentions, channels: Sequence[Channel]) -> Queries:
    types = Clauses(TYPE, owners(mentions.types.starts), mentions.types.values, 1.0)
    parts = [(n * len(mentions), c) for n, channel in enumerate(channels) for c in (types, *channel.clauses(mentions))]
    of_clause = np.concatenate([first + clauses.mentions for first, clauses in parts])
    terms = np.concatenate([clauses.terms for _, clauses in parts])
    fields = np.concatenate([np.full(len(clauses.terms), FIELDS.index(clauses.field)) for _, clauses in parts])
    boosts = np.concatenate([np.full(len(clauses.terms), clauses.boosts, np.float32) for _, clauses in parts])
    useful = np.flatnonzero((terms != 0) & (boosts > 0))
    starts, order = grouped(of_clause[useful], useful, len(channels) * len(mentions))
    starts, kept = spans(starts[:-1], np.minimum(starts[1:], starts[:-1] + MAX_CLAUSES))
    order, limits = order[kept], np.repeat([channel.limit for channel in channels], len(mentions))
    return Queries(starts, terms[order], fields[order], boosts[order], limits)
