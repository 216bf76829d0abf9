"""The index that needs no server: posting lists with their BM25 scores worked out ahead."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from worldlink.index.array_file import open_arrays, save_arrays
from worldlink.index.arrays import Floats, Ints, starts_of
from worldlink.index.compiled import compiled
from worldlink.index.hashing import Table, slot
from worldlink.index.search import FIELDS, TYPE, Bags, Hits, Indexable, Queries

_TYPE = FIELDS.index(TYPE)


class _Postings(NamedTuple):
    """One list for each term of each field, whose key is the term plus the field's position."""

    table: Table
    starts: Ints
    rows: Ints
    scores: Floats
    entities: Ints


class EmbeddedIndex:
    def __init__(self, postings: _Postings) -> None:
        self._postings = postings

    @classmethod
    def build(cls, snapshot: Indexable) -> EmbeddedIndex:
        fields = snapshot.bags
        terms, holders = zip(*(np.unique(bags.terms, return_counts=True) for bags in fields), strict=True)
        table = Table.of(np.concatenate([own + position for position, own in enumerate(terms)]))
        starts = starts_of(np.concatenate(holders))
        room = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
        postings, next_free = _Postings(table, starts, *room, np.array([len(snapshot)])), starts.copy()
        for position, (bags, field) in enumerate(zip(fields, FIELDS, strict=True)):
            _invert(bags, position, field.k1, field.b, postings, next_free)
        return cls(postings)

    @classmethod
    def open(cls, path: Path) -> EmbeddedIndex:
        return cls(open_arrays(_Postings, path))

    def save(self, path: Path) -> None:
        save_arrays(self._postings, path)

    def search(self, queries: Queries, hidden: Ints) -> Hits:
        queries = queries._replace(fields=queries.fields.astype(np.int64), boosts=queries.boosts.astype(np.float32))
        hits = Hits(np.zeros(len(queries.starts), np.int64), np.empty(queries.limits.sum(), np.int64))
        totals = np.zeros(self._postings.entities[0], np.float32)
        totals[hidden] = -np.inf
        _search(self._postings, queries, totals, np.zeros(len(totals), np.int32), hits)
        return Hits(hits.starts, hits.rows[: hits.starts[-1]])


@compiled
def _invert(bags: Bags, field: int, k1: float, b: float, postings: _Postings, next_free: Ints) -> None:
    # Lucene's statistics count only the documents that have the field.
    filled, total = np.count_nonzero(np.diff(bags.starts)), bags.counts.sum()
    (keys, positions), starts = postings.table, postings.starts
    for row in range(len(bags.starts) - 1):
        first, end = bags.starts[row], bags.starts[row + 1]
        norm = k1 * (1 - b + b * bags.counts[first:end].sum() * filled / total)
        for i in range(first, end):
            term = positions[slot(keys, bags.terms[i] + field)]
            holders, at = starts[term + 1] - starts[term], next_free[term]
            idf = np.log1p((filled - holders + 0.5) / (holders + 0.5))
            postings.rows[at], postings.scores[at] = row, idf * bags.counts[i] / (bags.counts[i] + norm)
            next_free[term] += 1


@compiled
def _search(postings: _Postings, queries: Queries, totals: Floats, allowed_in: Ints, hits: Hits) -> None:
    """Between queries `totals` is 0, or minus infinity for a hidden row."""
    touched = np.empty(len(totals) + 1, np.int32)
    best = np.empty(len(hits.rows), np.float32)
    for query in range(len(queries.limits)):
        count, filtered = 0, False
        for clause in range(queries.starts[query], queries.starts[query + 1]):
            field, boost = queries.fields[clause], queries.boosts[clause]
            filtered |= field == _TYPE
            term = postings.table.positions[slot(postings.table.keys, queries.terms[clause] + field)]
            if term < 0:
                continue
            for i in range(postings.starts[term], postings.starts[term + 1]):
                row = postings.rows[i]
                if field == _TYPE:
                    allowed_in[row] = query + 1
                else:
                    touched[count] = row
                    count += totals[row] == 0
                    totals[row] += boost * postings.scores[i]
        first = end = hits.starts[query]
        stop = first + queries.limits[query]
        for row in touched[:count]:
            total, totals[row] = totals[row], 0
            if filtered and allowed_in[row] != query + 1:
                continue
            at = end
            while at > first and (total > best[at - 1] or (total == best[at - 1] and row < hits.rows[at - 1])):
                if at < stop:
                    best[at], hits.rows[at] = best[at - 1], hits.rows[at - 1]
                at -= 1
            if at < stop:
                best[at], hits.rows[at] = total, row
                end = min(end + 1, stop)
        hits.starts[query + 1] = end
