"""Building, swapping and removing indexes."""

from contextlib import closing

import pytest
import urllib3

from servers.bags import Rows, search
from worldlink.index.elastic import IndexMissingError, SearchConfig, SearchServer
from worldlink.index.errors import UnavailableError

QUERY = [(9, [("name", "a", 1)])]


def rows(count):
    return Rows({"name": {"a": 1}} for _ in range(count))


@pytest.fixture
def indexes(search_server_url, search_prefix):
    """Lists the indexes that a name stands for, without the prefix and the attempt."""

    def listed(name=".*"):
        found = urllib3.request("GET", f"{search_server_url}/{search_prefix}{name}/_alias").json()
        return sorted(index.removeprefix(search_prefix).rpartition(".")[0] for index in found)

    return listed


@pytest.fixture
def rival(search_server_url, search_prefix):
    """Another process of the same deployment."""
    with closing(SearchServer(SearchConfig(search_server_url, prefix=search_prefix))) as server:
        yield server


def test_building_twice_loads_once(server, proxy, indexes):
    reported = []
    server.build("w", "1", rows(2500), reported.append)
    proxy.requests.clear()
    server.build("w", "1", rows(2500))
    assert reported == [2000, 2500]
    assert len(proxy.requests) == 1
    assert indexes() == [".w.1"]


def test_a_half_built_index_never_answers_and_an_abort_removes_it(server, indexes):
    def abort(done):
        with pytest.raises(IndexMissingError):
            search(server.index("w", "1"), QUERY)
        raise InterruptedError

    with pytest.raises(InterruptedError):
        server.build("w", "1", rows(3), abort)
    assert indexes() == []


def test_of_two_builders_one_wins_and_both_succeed(server, rival, indexes):
    server.build("w", "1", rows(3), lambda done: rival.build("w", "1", rows(3)))
    assert search(server.index("w", "1"), QUERY) == [[0, 1, 2]]
    assert indexes() == [".w.1"]


def test_an_alias_is_never_given_to_two_attempts(server, rival, indexes, monkeypatch):
    monkeypatch.setattr(rival, "_delete", lambda indexes: None)  # The winner has not yet cleared up.
    server.build("w", "1", rows(3), lambda done: rival.build("w", "1", rows(3)))
    assert search(server.index("w", "1"), QUERY) == [[0, 1, 2]]
    assert indexes() == [".w.1"]


def test_an_index_deleted_while_loading_is_not_made_anew(server, rival, indexes):
    with pytest.raises(UnavailableError, match="refused an entity"):
        server.build("w", "1", rows(2001), lambda done: rival.remove_orphans(dict))
    assert indexes() == []


def test_publishing_swaps_the_alias_and_the_old_generation_still_answers(server, indexes):
    server.build("w", "1", rows(1))
    server.publish("w", "1")
    server.build("w", "2", rows(2))
    assert indexes(".w") == [".w.1"]
    server.publish("w", "2")
    server.publish("w", "2")
    assert indexes(".w") == [".w.2"]
    assert search(server.index("w", "1"), QUERY) == [[0]]
    with pytest.raises(IndexMissingError):
        server.publish("w", "3")


def test_a_lost_index_is_told_apart_and_can_be_built_again(server):
    index = server.index("w", "1")
    server.build("w", "1", rows(2))
    server.remove_orphans(dict)
    with pytest.raises(IndexMissingError):
        search(index, QUERY)
    server.build("w", "1", rows(2))
    assert search(index, QUERY) == [[0, 1]]


def test_only_orphans_of_this_prefix_are_removed(server, search_server_url, search_prefix, indexes):
    for world, generation in [("w", "1"), ("w", "2"), ("w-2", "2")]:
        server.build(world, generation, rows(1))
    left_by_killed_builds, not_ours = [".w.2.0000abcd", ".w.3.0000abcd"], [".notes.old", "-2.w.1.0000abcd"]
    for name in left_by_killed_builds + not_ours:
        urllib3.request("PUT", f"{search_server_url}/{search_prefix}{name}")
    server.remove_orphans(lambda: {"w": ["2", "3"]})
    assert indexes("*") == ["-2.w.1", ".notes", ".w.2", ".w.3"]
    assert search(server.index("w", "2"), QUERY) == [[0]]


def test_an_index_begun_while_orphans_are_sought_is_kept(server, rival, indexes):
    server.remove_orphans(lambda: rival.build("w", "1", rows(1)) or {})
    assert indexes() == [".w.1"]


def rejecting_the_first_row(status, times):
    """The row really is not stored, and says so inside a 200."""
    error = {"type": "busy_exception", "reason": "not now"}
    remaining = iter(range(times))

    def intercept(path, body, forward):
        if not path.endswith("_bulk") or next(remaining, None) is None:
            return forward(body)
        others = body.split(b"\n", 2)[2]
        items = forward(others)[1]["items"] if others else []
        return 200, {"items": [{"index": {"status": status, "error": error}}, *items]}

    return intercept


def test_a_row_that_meets_a_busy_server_is_sent_again(server, proxy):
    proxy.intercept = rejecting_the_first_row(429, times=2)
    server.build("w", "1", rows(3))
    assert search(server.index("w", "1"), QUERY) == [[0, 1, 2]]


def test_a_chunk_that_meets_a_busy_server_is_sent_again(server, proxy):
    refusals = [(429, {"error": {"type": "circuit_breaking_exception"}})]
    proxy.intercept = lambda path, body, forward: refusals.pop() if "_bulk" in path and refusals else forward(body)
    server.build("w", "1", rows(3))
    assert not refusals
    assert search(server.index("w", "1"), QUERY) == [[0, 1, 2]]


@pytest.mark.parametrize(("status", "complaint"), [(400, "busy_exception: not now"), (201, "holds 2 of 3")])
def test_a_row_that_is_not_stored_fails_the_build(server, proxy, indexes, status, complaint):
    proxy.intercept = rejecting_the_first_row(status, times=1)
    with pytest.raises(UnavailableError, match=complaint):
        server.build("w", "1", rows(3))
    assert indexes() == []


@pytest.mark.parametrize("name", ["*", "a.b", "a,b", "", "A"])
def test_a_name_cannot_reach_other_indexes(name):
    with pytest.raises(ValueError, match="index's name"):
        SearchServer(SearchConfig("http://127.0.0.1:9200")).index(name, "1")
