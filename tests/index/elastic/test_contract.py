"""Both indexes give the answers that `index/search.py` specifies."""

import math
import random
from collections import Counter
from contextlib import closing

import pytest

from servers.bags import Rows, search
from worldlink.index.elastic import SearchConfig, SearchServer
from worldlink.index.embedded import EmbeddedIndex
from worldlink.index.search import FIELDS, MAX_CLAUSES


@pytest.fixture(
    params=[
        "embedded",
        pytest.param("server", marks=pytest.mark.servers),
        pytest.param("server as elasticsearch", marks=pytest.mark.servers),
    ]
)
def build(request):
    if request.param == "embedded":
        yield EmbeddedIndex.build
        return
    fixture = request.getfixturevalue
    url = fixture("search_server_url") if request.param == "server" else fixture("search_proxy").url
    with closing(SearchServer(SearchConfig(url, prefix=fixture("search_prefix")))) as server:

        def on_server(rows):
            server.build("world", "1", rows)
            return server.index("world", "1")

        yield on_server


def test_equals_come_in_the_order_of_their_rows(build):
    index = build(Rows({"name": {"a": 2 if row == 4321 else 1}} for row in range(5000)))
    assert search(index, [(4, [("name", "a", 1)])]) == [[4321, 0, 1, 2]]


def test_hidden_rows_make_room_for_others(build):
    index = build(Rows({"name": {"a": 1}} for _ in range(1100)))
    assert search(index, [(3, [("name", "a", 1)])], hidden=[*range(1000), 1001]) == [[1000, 1002, 1003]]


def test_types_filter_and_do_not_score(build):
    types = [{"metal": 1}, {"planet": 1}, {"planet": 1, "god": 1}, {}]
    index = build(Rows([*({"name": {"mercury": 1}, "type": own} for own in types), {"type": {"god": 1}}]))
    mercury, planet, god, unknown = ("name", "mercury", 1), *(("type", t, 9) for t in ("planet", "god", "unknown"))
    queries = [[mercury], [mercury, planet, god], [god, mercury], [mercury, unknown], [god]]
    assert search(index, [(9, clauses) for clauses in queries]) == [[0, 1, 2, 3], [1, 2], [2], [], []]


def test_queries_without_hits_keep_their_place(build):
    index = build(Rows([{"name": {"a": 1}}, {"text": {"a": 1}}, {}]))
    queries = [
        (5, []),
        (5, [("text", "a", 1)]),
        (5, [("key", "a", 1)]),
        (0, [("text", "a", 1)]),
        (5, [("name", "a", 1)]),
    ]
    assert search(index, queries) == [[], [1], [], [], [0]]
    assert search(index, queries[:1]) == [[]]
    assert search(index, []) == []


def test_an_index_may_be_empty(build):
    assert search(build(Rows()), [(5, [("text", "a", 1)])]) == [[]]


def test_the_longest_query_is_answered(build):
    index = build(Rows({"text": {f"w{row}": 1}, "type": {"t": 1}} for row in range(MAX_CLAUSES)))
    clauses = [("text", f"w{row}", row) for row in range(1, MAX_CLAUSES)]
    assert search(index, [(2, [("type", "t", 1), *clauses])], hidden=[MAX_CLAUSES - 1]) == [[998, 997]]


def bm25(rows, clauses):
    """Each row's score, straight from the definition."""
    scores = Counter()
    for name, word, boost in clauses:
        field = next(field for field in FIELDS if field.name == name)
        bags = {number: row[name] for number, row in enumerate(rows) if row[name]}
        mean_length = sum(bag.total() for bag in bags.values()) / len(bags)
        holders = [number for number, bag in bags.items() if word in bag]
        idf = math.log1p((len(bags) - len(holders) + 0.5) / (len(holders) + 0.5))
        for number in holders:
            norm = field.k1 * (1 - field.b + field.b * bags[number].total() / mean_length)
            scores[number] += boost * idf * bags[number][word] / (bags[number][word] + norm)
    return scores


@pytest.mark.parametrize(
    ("longest_text", "tolerance"),
    [(39, 1e-5), (400, 0.1)],  # Lucene keeps a length in one byte: exactly up to 39, then to within an eighth.
)
def test_random_queries_over_several_fields_rank_by_bm25(build, longest_text, tolerance):
    rng = random.Random(0)

    def words(most):
        return [f"w{int(300 ** rng.random())}" for _ in range(rng.randint(0, most))]

    def weighted(most):
        return Counter({word: rng.randint(1, 8) for word in words(most)})

    rows = Rows({"key": weighted(3), "name": weighted(5), "text": Counter(words(longest_text))} for _ in range(300))
    queries = [
        (rng.randint(1, 64), [(rng.choice(["key", "name", "text"]), w, rng.uniform(0.1, 5)) for w in words(12)])
        for _ in range(60)
    ]
    hidden = set(rng.sample(range(len(rows)), 30))

    for (limit, clauses), found in zip(queries, search(build(rows), queries, hidden), strict=True):
        scores = {row: score for row, score in bm25(rows, clauses).items() if row not in hidden}
        best = sorted(scores.values(), reverse=True)[:limit]
        assert len(set(found)) == len(found)
        assert [scores[row] for row in found] == pytest.approx(best, rel=tolerance)
