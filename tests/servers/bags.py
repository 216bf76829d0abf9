"""Entities and queries written out by hand, term by term, in the arrays that an index takes."""

import numpy as np

from worldlink.index.arrays import starts_of
from worldlink.index.hashing import hash_strings
from worldlink.index.search import FIELDS, Bags, Queries

NAMES = [field.name for field in FIELDS]


class Rows(list):
    """An Indexable. A row is {field: {word: count}}."""

    @property
    def bags(self):
        return [self.field(name) for name in NAMES]

    def field(self, name):
        bags = [row.get(name, {}) for row in self]
        counts = np.array([count for bag in bags for count in bag.values()], np.int32)
        return Bags(starts_of([len(bag) for bag in bags]), hash_strings(word for bag in bags for word in bag), counts)


def search(index, queries, hidden=()):
    """A query is (limit, [(field, word, boost), ...]). Returns each query's rows."""
    clauses = [clause for _, own in queries for clause in own]
    batch = Queries(
        starts=starts_of([len(own) for _, own in queries]),
        terms=hash_strings(word for _, word, _ in clauses),
        fields=np.array([NAMES.index(field) for field, _, _ in clauses], np.int64),
        boosts=np.array([boost for _, _, boost in clauses], np.float32),
        limits=np.array([limit for limit, _ in queries], np.int64),
    )
    hits = index.search(batch, np.array(sorted(hidden), np.int64))
    return [hits.rows[hits.starts[q] : hits.starts[q + 1]].tolist() for q in range(len(queries))]
