"""What holds on both databases with both indexes, between replicas that share no files."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from worldlink.app.store import sweep, tables

LABEL = {"id": "d", "text": "Add the shiny stuff.", "mentions": [{"start": 8, "end": 19, "entity_id": "Au"}]}


@pytest.fixture
def replicas(backend, start, tmp_path):
    first = start(merge_edits=5, **backend)
    second = start(worker=False, data=tmp_path / "second", merge_edits=5, **backend)
    second.onboard()
    return first, second


def test_a_world_made_through_one_replica_answers_alike_on_both(replicas):
    first, second = replicas
    assert first.candidates("quicksilver")[0] == "Hg"
    assert first.candidates("Mercury", types=["planet"])[0] == "p1"
    assert first.link("Mercury") == second.link("Mercury")


def test_an_edit_is_used_by_the_next_request_to_another_replica(replicas):
    first, second = replicas
    assert "Fe" in second.candidates("Iron")
    first.ok("POST", "/worlds/w/entities", json={"entities": [{"id": "Sn", "title": "Tin"}]})
    first.ok("DELETE", "/worlds/w/entities/Fe")
    assert second.candidates("Tin")[0] == "Sn"
    assert "Fe" not in second.candidates("Iron")


def test_a_label_counts_on_another_replica_until_it_is_deleted(replicas):
    first, second = replicas
    before = second.link("shiny stuff", LABEL["text"])
    first.ok("POST", "/worlds/w/documents", json={"documents": [LABEL]})
    assert second.link("shiny stuff", LABEL["text"])["entity"]["id"] == "Au"
    first.ok("DELETE", "/worlds/w/documents/d")
    assert second.link("shiny stuff", LABEL["text"]) == before


def test_a_replica_that_missed_a_swept_deletion_still_forgets(replicas):
    first, second = replicas
    before = second.link("shiny stuff", LABEL["text"])
    first.ok("POST", "/worlds/w/documents", json={"documents": [LABEL]})
    assert second.link("shiny stuff", LABEL["text"]) != before
    first.ok("DELETE", "/worlds/w/documents/d")
    sweep.sweep_history(first.service.database)
    assert rows(first, tables.documents) == 0
    assert second.link("shiny stuff", LABEL["text"]) == before


def test_a_replaced_dictionary_keeps_its_labels(replicas, entities):
    first, second = replicas
    first.ok("POST", "/worlds/w/documents", json={"documents": [LABEL]})
    assert "p5" in second.candidates("Jupiter")
    first.ok("PUT", "/worlds/w/entities?wait=true", json={"entities": [*entities[:-1], {"title": "Saturn"}]})
    assert "p5" not in second.candidates("Jupiter")
    assert second.candidates("Saturn")[0] == "Saturn"
    assert second.candidates("shiny stuff", LABEL["text"])[0] == "Au"


def test_concurrent_edits_and_links_lose_nothing_across_merges(replicas):
    def edit(number):
        entity = {"id": f"e{number}", "title": f"Comet {number}"}
        replicas[number % 2].ok("POST", "/worlds/w/entities", json={"entities": [entity]})
        assert entity["id"] in replicas[1 - number % 2].candidates(entity["title"], top_k=64)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(edit, range(24)))
    replicas[0].finish_jobs()
    world = replicas[0].ok("GET", "/worlds/w")
    assert (world["entity_count"], world["revision"], len(replicas[1].ids())) == (30, 25, 30)
    jobs = replicas[0].ok("GET", "/jobs")["jobs"]
    assert {(job["kind"], job["status"]) for job in jobs} == {("onboard", "succeeded"), ("merge", "succeeded")}
    assert rows(replicas[0], tables.edits) < 5


def test_one_of_many_claims_to_a_name_wins(replicas, entities):
    def create(number):
        return replicas[number % 2].post("/worlds", json={"name": "twin", "entities": entities}).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(create, range(4))) == [202, 409, 409, 409]


def test_any_string_is_stored_as_it_is(replicas):
    first, second = replicas
    odd = "nul\0 ' \" %s \\ \n 😀 " + "".join(map(chr, range(0x4E00, 0x5E00)))
    entity = {"id": odd, "title": "Odd one", "description": odd, "metadata": {odd: odd}}
    document = {"id": odd, "text": odd, "mentions": [{"start": 0, "end": 3, "entity_id": odd}]}
    first.ok("POST", "/worlds/w/entities", json={"entities": [entity]})
    first.ok("POST", "/worlds/w/documents", json={"documents": [document]})
    assert second.candidates("Odd one")[0] == odd
    assert second.ok("GET", "/worlds/w/documents")["documents"] == [document]
    assert second.problem("GET", "/worlds/%00")[0] == second.problem("GET", "/jobs/%00")[0] == 404


def test_a_deleted_world_leaves_nothing_and_its_name_starts_afresh(replicas):
    first, second = replicas
    first.ok("POST", "/worlds/w/documents", json={"documents": [LABEL]})
    first.ok("DELETE", "/worlds/w/entities/Fe")
    second.link("Gold")
    first.ok("DELETE", "/worlds/w")
    assert [rows(first, table) for table in (tables.worlds, tables.edits, tables.documents, tables.chunks)] == [0] * 4
    assert second.problem("POST", "/link", json={"world": "w", "text": "x", "mentions": []})[1] == "world_not_found"
    second.service.drop_stale_caches()
    assert not [path for r in replicas for path in (r.service.settings.data / "generations").iterdir()]
    first.onboard([{"title": "Gold coin"}])
    assert second.candidates("Gold") == ["Gold coin"]


def test_an_export_from_the_embedded_set_up_imports_whole(backend, start, tmp_path):
    source = start(data=tmp_path / "source")
    source.onboard()
    source.ok("POST", "/worlds/w/documents", json={"documents": [LABEL, {"text": "No labels."}]})
    source.ok("DELETE", "/worlds/w/entities/Au")
    export = source.get("/worlds/w/export").content
    target = start(**backend)
    target.ok("POST", "/worlds?wait=true", data={"name": "w"}, files={"file": ("w.jsonl", export)})
    assert target.get("/worlds/w/export").content == export
    world = target.ok("GET", "/worlds/w")
    assert (world["entity_count"], world["document_count"], world["label_count"]) == (5, 2, 1)


def rows(replica, table):
    with replica.service.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))
