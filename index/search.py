"""The interface of an index: BM25 over bags of terms.

Text is analysed once, above the index, and a term is a 64-bit hash. So every index sees the same terms, and none ever
parses users' text. An index covers one snapshot, which never changes, and knows an entity by its row there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from worldlink.index.arrays import Floats, Ints


@dataclass(frozen=True)
class Field:
    """A bag of terms for each entity, scored by Lucene's BM25 with these parameters."""

    name: str
    k1: float
    b: float


# Whole names, acronyms and codes. As in NAME, a term's count is its weight, so counts barely saturate.
KEY = Field("key", k1=20.0, b=0.0)
# The words of names. A word counts for more the shorter its name is.
NAME = Field("name", k1=20.0, b=0.0)
# The whole entry, as in the paper.
TEXT = Field("text", k1=1.2, b=0.75)
# Only filters.
TYPE = Field("type", k1=0.0, b=0.0)
FIELDS = (KEY, NAME, TEXT, TYPE)


class Bags(NamedTuple):
    """One field of every entity. Row `r` holds the distinct `terms[starts[r]:starts[r + 1]]`, with their `counts`."""

    starts: Ints
    terms: Ints
    counts: Ints


class Queries(NamedTuple):
    """A batch of queries. Query `q` is made of the clauses `starts[q]:starts[q + 1]`, at most MAX_CLAUSES of them.

    A clause is a term, the position of its field in FIELDS, and a positive boost. An entity's score is the sum over
    the clauses of `boost * idf * count / (count + k1 * (1 - b + b * length / mean length))`. TYPE clauses score
    nothing: where a query has any, an entity must match one of them. An entity that matches no other clause is no hit.
    """

    starts: Ints
    terms: Ints
    fields: Ints
    boosts: Floats
    limits: Ints


MAX_CLAUSES = 1000


class Hits(NamedTuple):
    """Query `q` found `rows[starts[q]:starts[q + 1]]`: the best first, and the lower row first among equals."""

    starts: Ints
    rows: Ints


class Index(Protocol):
    def search(self, queries: Queries, hidden: Ints) -> Hits:
        """The best `limits[q]` rows for each query, leaving out the sorted rows `hidden`.

        Raises UnavailableError rather than answer in part.
        """


class Indexable(Protocol):
    """What an index is built from."""

    def __len__(self) -> int: ...

    @property
    def bags(self) -> Sequence[Bags]:
        """One for each of FIELDS."""
