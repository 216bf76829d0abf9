"""The index that needs no server: posting lists with their BM25 scores worked out ahead."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from worldlink.index.array_file import open_arrays, save_arrays
from worldlink.index.arrays import Floats, Ints, owners, starts_of
from worldlink.index.compiled import compiled
from worldlink.index.hashing import Table, slot
from worldlink.index.search import FIELDS, TYPE, Bags, Field, Hits, Indexable, Queries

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
    def build(cls, snapshot: Indexable) -> "EmbeddedIndex":
        lists = [_invert(bags, field) for bags, field in zip(snapshot.bags, FIELDS, strict=True)]
        keys, lengths, rows, scores = (np.concatenate(column) for column in zip(*lists, strict=True))
        return cls(_Postings(Table.of(keys), starts_of(lengths), rows, scores, np.array([len(snapshot)])))

    @classmethod
    def open(cls, path: Path) -> "EmbeddedIndex":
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


def _invert(bags: Bags, field: Field) -> tuple[Ints, Ints, Ints, Floats]:
    rows = owners(bags.starts).astype(np.int32)
    terms, holders = np.unique(bags.terms, return_counts=True)
    term = Table.of(terms).find(bags.terms)
    lengths = np.bincount(rows, bags.counts)
    filled = max(1, int(np.count_nonzero(lengths)))  # Lucene's statistics count only the documents that have the field.
    idf = np.log1p((filled - holders + 0.5) / (holders + 0.5)).astype(np.float32)
    norms = (field.k1 * (1 - field.b + field.b * lengths * filled / max(1, lengths.sum()))).astype(np.float32)
    counts = bags.counts.astype(np.float32)
    order = _by_term(term, starts_of(holders))
    return terms + FIELDS.index(field), holders, rows[order], (idf[term] * counts / (counts + norms[rows]))[order]


@compiled
def _by_term(term: Ints, next_free: Ints) -> Ints:
    order = np.empty(len(term), np.int64)
    for i in range(len(term)):
        order[next_free[term[i]]] = i
        next_free[term[i]] += 1
    return order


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
