"""How entities and queries are written for the server, so that it scores as the embedded index does.

Terms arrive as hashes. Each is written in hexadecimal and the server only splits on spaces, so it has no analysis of
its own that could differ. A document holds no text of the dictionary: only its row, and its terms.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from worldlink.index.arrays import Ints
from worldlink.index.search import FIELDS, TYPE, Bags, Queries

ROW = "row"

INDEX = {
    "settings": {
        "number_of_shards": 1,  # BM25's statistics are per shard.
        "auto_expand_replicas": "0-1",
        "refresh_interval": -1,  # It never changes once loaded.
        "similarity": {f"bm25_{field.name}": {"type": "BM25", "k1": field.k1, "b": field.b} for field in FIELDS},
    },
    "mappings": {
        "dynamic": "strict",
        "_source": {"enabled": False},
        "properties": {
            ROW: {"type": "integer"},
            **{
                field.name: {
                    "type": "text",
                    "analyzer": "whitespace",
                    "similarity": f"bm25_{field.name}",
                    "index_options": "freqs",
                    "norms": field.b > 0,
                }
                for field in FIELDS
            },
        },
    },
}


def documents(fields: Sequence[Bags]) -> Iterator[dict[str, Any]]:
    """One for each row, in order."""
    for row, texts in enumerate(zip(*map(_texts, fields), strict=True)):
        yield {ROW: row} | {field.name: text for field, text in zip(FIELDS, texts, strict=True) if text}


def searches(queries: Queries, hidden: Ints, legacy_bm25: bool) -> dict[int, dict[str, Any]]:
    """The request body of each query that can have a hit, by its position. A hit's `sort` is its score and its row."""
    scale = np.array([field.k1 + 1 if legacy_bm25 else 1 for field in FIELDS])
    names = [FIELDS[position].name for position in queries.fields.tolist()]
    boosts = (queries.boosts / scale[queries.fields]).tolist()
    clauses = list(zip(names, _written(queries.terms).split(), boosts, strict=True))
    exclusion = {"must_not": {"terms": {ROW: hidden.tolist()}}} if len(hidden) else {}
    bodies = {}
    for query, (start, end) in enumerate(pairwise(queries.starts.tolist())):
        own = clauses[start:end]
        scored = [{"term": {name: {"value": term, "boost": boost}}} for name, term, boost in own if name != TYPE.name]
        if not scored or not queries.limits[query]:
            continue
        condition: dict[str, Any] = {"should": scored, "minimum_should_match": 1, **exclusion}
        if len(scored) < len(own):
            condition["filter"] = {"terms": {TYPE.name: [term for name, term, _ in own if name == TYPE.name]}}
        bodies[query] = {
            "query": {"bool": condition},
            "size": int(queries.limits[query]),
            # The sort's values carry the row, so nothing stored is read: that alone would triple the server's work.
            "sort": ["_score", ROW],
            "stored_fields": "_none_",
            "track_total_hits": False,
        }
    return bodies


def _texts(bags: Bags) -> Iterator[str]:
    """Each row's terms, each as often as it counts."""
    for start, stop in pairwise(bags.starts):
        yield _written(bags.terms[start:stop].repeat(bags.counts[start:stop]))


def _written(terms: Ints) -> str:
    return terms.astype(">i8").tobytes().hex(" ", 8)
