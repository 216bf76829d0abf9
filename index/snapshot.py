"""Everything that linking needs to know of a fixed list of entities, in arrays that a file can hold."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from worldlink.index.array_file import open_arrays, save_arrays
from worldlink.index.arrays import Floats, Ints, Ragged, owners, spans
from worldlink.index.entity import Entity
from worldlink.index.entries import Entries, key_bags, name_bags, text_bags, type_bags
from worldlink.index.hashing import Table
from worldlink.index.intake import take_in
from worldlink.index.lexicon import Lexicon
from worldlink.index.nearest import Sketches
from worldlink.index.phrases import Citations, Phrases, find_names
from worldlink.index.search import Bags
from worldlink.index.statistics import Counts, cited_names, count, rarity
from worldlink.index.vectors import StaticVectors
from worldlink.index.wordings import Wordings

LAYOUT = 4
"""Raise it whenever the same entities would give other arrays or terms: every cache and index is then built anew."""
_MOST_CITED, _OFTEN = 20, 8
_PROMINENT = 16_000
_SAMPLE_WORDS = 250_000


def fingerprint(vectors: StaticVectors) -> str:
    return hashlib.sha256(f"{LAYOUT} {vectors.digest}".encode()).hexdigest()[:12]


class Statistics(NamedTuple):
    in_entries: Counts
    in_names: Counts
    cited: Counts
    """For each name, the descriptions that hold it."""
    cited_capitalised: Counts
    extended: Counts
    """For each name, the longer names that hold it."""


class Weights(NamedTuple):
    """Statistics laid beside the entries' own arrays, so that reading an entry needs no look-up."""

    name_words: Floats
    description_words: Ints
    """Their positions in the table of `in_entries`."""
    terms: Floats
    """By those positions."""
    citations: Floats
    times_cited: Ints
    """For each name."""
    times_cited_capitalised: Ints
    times_extended: Ints
    bearers: Ints
    """For each name, the entities that have it."""
    most_cited: Ints
    """A few rows."""
    prominent_names: Sketches
    """Those that are searched by meaning. Their number is bounded, and so is the cost of that search."""


class Contents(NamedTuple):
    entries: Entries
    ids: Table
    lexicon: Lexicon
    phrases: Phrases
    citations: Citations
    """The names in each description."""
    statistics: Statistics
    weights: Weights


class Snapshot:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.entries, self.ids, self.lexicon, self.phrases, self.citations, self.statistics, self.weights = contents

    @classmethod
    def build(
        cls,
        entities: Iterable[Entity],
        vectors: StaticVectors,
        progress: Callable[[int], None] = lambda done: None,
        base: Snapshot | None = None,
    ) -> Snapshot:
        """Ids must be distinct. A snapshot of edits takes its `base`'s names and statistics into account."""
        entries, lexicon = take_in(entities, vectors, progress)
        phrases = Phrases.build(entries.names, owners(entries.starts))
        known = [phrases, base.phrases] if base else [phrases]
        citations = find_names(entries.descriptions, entries.description_shapes, *known)
        keys = [text_bags(entries).terms, name_bags(entries).terms, *(cited_names(citations, c) for c in (False, True))]
        keys.append(_names_within(entries.names, known))
        statistics = Statistics(*(Counts.of(k, len(entries.codes)) for k in keys))
        counted = [statistics, base.statistics, _new_names_in(base, phrases)] if base else [statistics]
        weights = _weigh(entries, citations, known, counted)
        return cls(Contents(entries, Table.of(entries.id_keys), lexicon, phrases, citations, statistics, weights))

    @classmethod
    def open(cls, path: Path) -> Snapshot:
        return cls(open_arrays(Contents, path))

    def save(self, path: Path) -> None:
        save_arrays(self._contents, path)

    def __len__(self) -> int:
        return len(self.entries.codes)

    @property
    def bags(self) -> Sequence[Bags]:
        return [bags(self.entries) for bags in (key_bags, name_bags, text_bags, type_bags)]

    def entity(self, row: int) -> Entity:
        return Entity.model_validate_json(self.entries.records.row(row).tobytes())


def _names_within(names: Wordings, known: list[Phrases]) -> Ints:
    """The names that each name holds once its first or its last word is taken off."""
    firsts, ends = names.words.starts[:-1], names.words.starts[1:]
    starts, words = spans(
        np.append(np.minimum(firsts + 1, ends), firsts), np.append(ends, np.maximum(ends - 1, firsts))
    )
    return cited_names(find_names(Ragged(starts, names.words.values[words]), names.shapes[words], *known), False)


def _new_names_in(base: Snapshot, phrases: Phrases) -> Statistics:
    """How often the base's descriptions cite names that it lacks. A sample, so that an edit's cost is bounded."""
    descriptions = base.entries.descriptions
    stride = 1 + len(descriptions.values) // _SAMPLE_WORDS
    starts, words = spans(descriptions.starts[:-1:stride], descriptions.starts[1::stride])
    found = find_names(
        Ragged(starts, descriptions.values[words]), base.entries.description_shapes[words], phrases, base.phrases
    )
    names = (cited_names(found, capitalised) for capitalised in (False, True))
    cited = [Counts.of(np.repeat(keys[count([base.statistics.cited], keys) == 0], stride), 0) for keys in names]
    nothing = Counts.of(words[:0], 0)
    return Statistics(nothing, nothing, cited[0], cited[1], nothing)


def _weigh(entries: Entries, citations: Citations, phrases: list[Phrases], parts: list[Statistics]) -> Weights:
    in_entries, _, cited, cited_capitalised, extended = zip(*parts, strict=True)
    cores = entries.names.keys.core
    times_cited, capitalised, times_extended = (count(counts, cores) for counts in (cited, cited_capitalised, extended))
    of_titles = capitalised[entries.starts[:-1]]
    is_alias = np.arange(len(cores)) > entries.starts[owners(entries.starts)]
    most_cited = np.argsort(-of_titles, kind="stable")[:_MOST_CITED]
    prominent = np.sort(np.lexsort((-times_cited - times_extended, is_alias))[:_PROMINENT])
    vocabulary = in_entries[0].table
    return Weights(
        name_words=rarity(in_entries, entries.names.words.values),
        description_words=vocabulary.find(entries.descriptions.values).astype(np.uint32),
        terms=rarity(in_entries, vocabulary.in_order()),
        citations=rarity(cited, citations.phrases),
        times_cited=times_cited,
        times_cited_capitalised=capitalised,
        times_extended=times_extended,
        most_cited=most_cited[of_titles[most_cited] >= _OFTEN],
        prominent_names=Sketches.of(entries.name_vectors, prominent),
        bearers=np.max([np.append(p.bearers, 1)[p.table.find(cores)] for p in phrases], axis=0),
    )
