"""Entities as arrays: all that can be worked out from each entity alone, and the fields that an index holds of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.analysis import NUMBER, SIGN, Words, analyse
from worldlink.index.arrays import Ints, Ragged, owners, starts_of
from worldlink.index.compiled import compiled
from worldlink.index.entity import Entity
from worldlink.index.hashing import capacity, hash_strings, slot
from worldlink.index.search import Bags
from worldlink.index.vectors import StaticVectors
from worldlink.index.wordings import Wordings, describe

NAME_PIECES, LEAD_PIECES = 48, 128
_NAME_CHARACTERS, _LEAD_CHARACTERS = 400, 640


class Entries(NamedTuple):
    starts: Ints
    """The names of row `r` are `starts[r]:starts[r + 1]`, the title first."""
    ids: Ragged
    id_keys: Ints
    titles: Ragged
    records: Ragged
    """Each entity as JSON."""
    names: Wordings
    name_pieces: Ragged
    name_vectors: Ints
    related: Ragged
    """The terms of the related names."""
    codes: Ints
    """The `joined` key of an id that looks like a code: it has both letters and digits. Else 0."""
    types: Ragged
    descriptions: Ragged
    description_shapes: Ints
    lead_pieces: Ragged
    """The beginning of the description."""
    lead_vectors: Ints


def read_entries(entities: Sequence[Entity], vectors: StaticVectors) -> tuple[Entries, Words]:
    """Also returns the words of the names."""
    names_of = [entity.names for entity in entities]
    texts = [name for names in names_of for name in names]
    names, name_words = describe(texts)
    name_pieces = vectors.pieces([text[:_NAME_CHARACTERS] for text in texts], NAME_PIECES)
    lead_pieces = vectors.pieces([entity.description[:_LEAD_CHARACTERS] for entity in entities], LEAD_PIECES)
    descriptions = analyse([entity.description for entity in entities])
    related = analyse(["\n".join(entity.related_names) for entity in entities])
    ids = [entity.id for entity in entities]
    entries = Entries(
        starts=starts_of([len(names) for names in names_of]),
        ids=Ragged.of_strings(ids),
        id_keys=hash_strings(ids),
        titles=Ragged.of_strings(entity.title for entity in entities),
        records=Ragged.of_strings(entity.model_dump_json(exclude_defaults=True) for entity in entities),
        names=names,
        name_pieces=name_pieces,
        name_vectors=vectors.embed(name_pieces),
        related=Ragged(related.starts, related.terms),
        codes=_codes(ids),
        types=type_terms([entity.types for entity in entities]),
        descriptions=Ragged(descriptions.starts, descriptions.terms),
        description_shapes=descriptions.shapes,
        lead_pieces=lead_pieces,
        lead_vectors=vectors.embed(lead_pieces),
    )
    return entries, name_words


def type_terms(types: Sequence[Sequence[str]]) -> Ragged:
    terms = hash_strings(name.strip().casefold() for names in types for name in names)
    return Ragged(starts_of([len(names) for names in types]), terms)


def _codes(ids: Sequence[str]) -> Ints:
    wordings, _ = describe(ids)
    words = owners(wordings.words.starts)
    has_digits = np.bincount(words, wordings.shapes & NUMBER, len(ids)) > 0
    has_letters = np.bincount(words, (wordings.shapes & (NUMBER | SIGN)) == 0, len(ids)) > 0
    return np.where(has_digits & has_letters, wordings.keys.joined, 0)


def key_bags(entries: Entries) -> Bags:
    keys, codes = entries.names.keys, Ragged(np.arange(len(entries.codes) + 1), entries.codes)
    weighted = [(key, 6) for key in (keys.folded, keys.core, keys.unordered, keys.joined)]
    weighted += [(key, 3) for key in (keys.opening, keys.initials, keys.main_initials)]
    return _bags([*((Ragged(entries.starts, key), count) for key, count in weighted), (codes, 6)], add=False)


def name_bags(entries: Entries) -> Bags:
    names = entries.names
    name = owners(names.words.starts)
    is_core = np.arange(len(name)) - names.words.starts[name] < names.core_lengths[name]
    weights = np.where(is_core, np.maximum(2, np.rint(8 / np.sqrt(names.core_lengths[name]))), 2)
    return _bags([(_words_of_names(entries), weights), (entries.related, 3)], add=False)


def text_bags(entries: Entries) -> Bags:
    return _bags([(part, 1) for part in (_words_of_names(entries), entries.related, entries.descriptions)], add=True)


def type_bags(entries: Entries) -> Bags:
    return _bags([(entries.types, 1)], add=False)


def _words_of_names(entries: Entries) -> Ragged:
    return Ragged(entries.names.words.starts[entries.starts], entries.names.words.values)


def _bags(sources: Sequence[tuple[Ragged, Ints | int]], add: bool) -> Bags:
    """From each row's terms, and their counts. A term that repeats in a row gets their sum, or else the largest."""
    starts = np.add.reduce([terms.starts for terms, _ in sources])
    bags, next_free = Bags(starts, np.empty(starts[-1], np.int64), np.empty(starts[-1], np.int32)), starts.copy()
    for terms, counts in sources:
        _pour(terms, np.full(len(terms.values), counts, np.uint8), bags, next_free)
    size = _merge_repeats(bags, add)
    return Bags(starts, bags.terms[:size], bags.counts[:size])


@compiled
def _pour(terms: Ragged, counts: Ints, bags: Bags, next_free: Ints) -> None:
    for row in range(len(terms.starts) - 1):
        for i in range(terms.starts[row], terms.starts[row + 1]):
            bags.terms[next_free[row]], bags.counts[next_free[row]] = terms.values[i], counts[i]
            next_free[row] += 1


@compiled
def _merge_repeats(bags: Bags, add: bool) -> int:
    begin = used = 0
    for row in range(1, len(bags.starts)):
        seen = np.zeros(capacity(bags.starts[row] - begin), np.int64)
        kept_at = np.empty(len(seen), np.int64)
        for i in range(begin, bags.starts[row]):
            term, count = bags.terms[i], bags.counts[i]
            if term == 0:
                continue
            at = slot(seen, term)
            if seen[at]:
                so_far = bags.counts[kept_at[at]]
                bags.counts[kept_at[at]] = so_far + count if add else max(so_far, count)
            else:
                seen[at], kept_at[at], bags.terms[used], bags.counts[used] = term, used, term, count
                used += 1
        begin, bags.starts[row] = bags.starts[row], used
    return used
