import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldlink.index.analysis import analyse
from worldlink.index.embedded import EmbeddedIndex
from worldlink.index.entity import Entity
from worldlink.index.search import FIELDS, TEXT, Queries
from worldlink.index.snapshot import Snapshot

phrases = st.lists(st.sampled_from(["ant", "bee", "cat", "dog", "eel"]), min_size=1, max_size=6)


def bm25(query, entry, entries):
    counts, norm = Counter(entry), 1.2 * (0.25 + 0.75 * len(entry) * len(entries) / sum(map(len, entries)))
    holders = {word: sum(word in other for other in entries) for word in query}
    idf = {word: math.log(1 + (len(entries) - n + 0.5) / (n + 0.5)) for word, n in holders.items()}
    return sum(idf[word] * counts[word] / (counts[word] + norm) for word in query)


@given(entries=st.lists(phrases, min_size=1, max_size=12), query=phrases, limit=st.integers(1, 8), hidden=st.booleans())
def test_hits_are_the_best_by_textbook_bm25(vectors, entries, query, limit, hidden):
    entities = [Entity(id=str(i), title=words[0], description=" ".join(words[1:])) for i, words in enumerate(entries)]
    index, terms = EmbeddedIndex.build(Snapshot.build(entities, vectors)), analyse([" ".join(query)]).terms
    fields, boosts = np.full(len(terms), FIELDS.index(TEXT)), np.ones(len(terms))

    hits = index.search(
        Queries(np.array([0, len(terms)]), terms, fields, boosts, np.array([limit])), np.arange(int(hidden))
    )

    scores = [bm25(query, entry, entries) for entry in entries]
    best = sorted(filter(None, scores[hidden:]), reverse=True)[:limit]
    assert [scores[row] for row in hits.rows] == pytest.approx(best, rel=1e-5)
    assert not (hidden and 0 in hits.rows)
