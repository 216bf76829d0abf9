import gzip
import json
import shutil
import subprocess

import pytest

TABLE = b"Nr;Begriff;Notiz\n1;Amsel;Ein Vogel\n2;Birke;Ein Baum\n"
COLUMNS = json.dumps({"id": "Nr", "title": "Notiz"})


def test_onboarding_is_a_job_and_the_world_appears_when_whole(start, entities):
    api = start(worker=False)
    reply = api.post("/worlds", json={"name": "w", "entities": entities})
    assert (reply.status_code, reply.json()["status"], reply.json()["kind"]) == (202, "queued", "onboard")
    assert api.problem("GET", "/worlds/w")[:2] == (404, "world_not_ready")
    assert api.ok("GET", "/worlds") == {"worlds": []}
    assert api.problem("POST", "/worlds", json={"name": "w", "entities": entities})[:2] == (409, "world_exists")
    api.work()
    job = api.ok("GET", reply.headers["location"])
    assert (job["status"], job["progress"]) == ("succeeded", {"stage": "indexing", "done": 6, "total": 6})
    assert [(world["name"], world["entity_count"]) for world in api.ok("GET", "/worlds")["worlds"]] == [("w", 6)]


def test_a_world_survives_a_restart_and_lost_or_damaged_caches(api, start):
    api.ok("POST", "/worlds/w/entities", json={"entities": [{"title": "Mercury poisoning"}]})
    answer = api.link("Mercury")
    shutil.rmtree(api.service.settings.data / "generations")
    assert start(worker=False).link("Mercury") == answer
    for path in list((api.service.settings.data / "generations").glob("*/*")):
        half = path.read_bytes()[: path.stat().st_size // 2]
        path.unlink()
        path.write_bytes(half)
    assert start(worker=False).link("Mercury") == answer


def test_only_the_most_recently_used_worlds_stay_loaded(start):
    api = start(loaded_worlds=2)
    for name in "abc":
        api.onboard([{"id": name, "title": "Same"}], name)
    assert [api.candidates("Same", world=name) for name in "abca"] == [["a"], ["b"], ["c"], ["a"]]
    assert len(api.service.loaded) == 2


def test_a_bad_dictionary_is_refused_at_once_and_leaves_nothing(start):
    api = start(worker=False)
    deep = json.loads('{"a":' * 40 + "1" + "}" * 40)
    for body, code, words in [
        ({"name": "w", "entities": []}, "empty_dictionary", "no entities"),
        ({"name": "w", "entities": [{"id": 1, "title": "A"}, {"id": "1", "title": "B"}]}, "duplicate_id", "Entity 2"),
        ({"name": "w", "entities": [{"title": "A"}, {"id": "b"}]}, "invalid_request", "`title` of entity 2"),
        ({"name": "w", "entities": [{"title": "A", "metadata": deep}]}, "too_deep", "'A'"),
        ({"name": "My World", "entities": [{"title": "A"}]}, "invalid_name", "'My World'"),
        ({"entities": [{"title": "A"}]}, "invalid_name", "`name`"),
        ({"name": "w"}, "invalid_request", "entities"),
    ]:
        problem = api.problem("POST", "/worlds", json=body)
        assert problem[:2] == (422, code)
        assert words in problem[2]
    assert api.ok("GET", "/jobs")["total"] == 0


def test_a_bad_file_fails_its_job_and_frees_the_name(start):
    api = start()
    files = {"file": ("d.jsonl", b'{"title": "A"}\n{"title": "B"}\n{broken\n')}
    status, _, detail = api.problem("POST", "/worlds?wait=true", data={"name": "w"}, files=files)
    assert (status, "Line 3" in detail) == (422, True)
    assert api.ok("GET", "/jobs?status=failed")["jobs"][0]["error"]["detail"] == detail
    assert api.problem("GET", "/worlds/w")[1] == "world_not_found"
    assert api.onboard()["status"] == "succeeded"


@pytest.mark.parametrize(
    ("data", "words"),
    [({"columns": "{"}, "`columns`"), ({"columns": '{"titel": "x"}'}, "`titel`"), ({"dry_run": "true"}, "'dry_run'")],
)
def test_a_bad_form_is_refused(start, data, words):
    api = start(worker=False)
    assert words in api.problem("POST", "/worlds", data={"name": "w"} | data, files={"file": ("t.csv", TABLE)})[2]


def test_a_dry_run_reports_the_reading_and_makes_nothing(start):
    api = start()
    files = {"file": ("../../t.csv.gz", gzip.compress(TABLE))}
    job = api.ok("POST", "/worlds?dry_run=true&wait=true", data={"name": "w", "columns": COLUMNS}, files=files)
    assert [entity["title"] for entity in job["result"]["reading"]["first_entities"]] == ["Ein Vogel", "Ein Baum"]
    assert job["result"]["reading"]["columns"]["title"] == "Notiz"
    assert api.problem("GET", "/worlds/w")[1] == "world_not_found"


def test_a_replacement_is_read_as_last_time_and_reports_its_changes(start):
    api = start()
    api.ok("POST", "/worlds?wait=true", data={"name": "w", "columns": COLUMNS}, files={"file": ("t.csv", TABLE)})
    files = {"file": ("t.csv", TABLE.replace(b"Ein Baum", b"Ein Laubbaum") + b"3;Dachs;Ein Marder\n")}
    changes = {"added": 1, "changed": 1, "unchanged": 1, "removed": 0, "first_removed": []}
    assert api.ok("PUT", "/worlds/w/entities?wait=true&dry_run=true", files=files)["result"]["changes"] == changes
    assert api.ids() == ["1", "2"]
    assert api.ok("PUT", "/worlds/w/entities?wait=true", files=files)["result"]["changes"] == changes
    assert api.ok("GET", "/worlds/w/entities/3")["title"] == "Ein Marder"


def test_dropping_over_a_fifth_needs_force(api, entities):
    status, code, detail = api.problem("PUT", "/worlds/w/entities?wait=true", json={"entities": entities[:4]})
    assert (status, code, len(api.ids())) == (409, "too_many_removed", 6)
    assert "2 of the 6" in detail
    job = api.ok("PUT", "/worlds/w/entities?wait=true&force=true", json={"entities": entities[:4]})
    assert (job["result"]["changes"]["first_removed"], len(api.ids())) == (["p4", "p5"], 4)


def test_the_old_dictionary_answers_until_the_new_is_whole_and_later_edits_outlive_it(start, entities):
    api = start(worker=False, merge_edits=1)
    with api.worker():
        api.onboard()
    api.ok("POST", "/worlds/w/entities", json={"entities": [{"title": "Before"}]})
    api.ok("PUT", "/worlds/w/entities", json={"entities": [*entities, {"title": "Saturn"}]})
    api.ok("POST", "/worlds/w/entities", json={"entities": [{"title": "After"}]})
    api.ok("DELETE", "/worlds/w/entities/Fe")
    assert api.candidates("Before")[0] == "Before"
    api.work()
    assert api.ids() == ["Hg", "p1", "Au", "p4", "p5", "Saturn", "After"]
    assert api.ok("GET", "/worlds/w")["entity_count"] == 7


def test_an_edit_that_changes_only_the_coming_dictionary_is_kept(start, entities):
    api = start(worker=False)
    with api.worker():
        api.onboard()
    api.ok("PUT", "/worlds/w/entities", json={"entities": entities[1:]})
    api.ok("POST", "/worlds/w/entities", json={"entities": entities[:1]})
    api.work()
    assert api.ids() == ["p1", "Fe", "Au", "p4", "p5", "Hg"]


def test_an_unknown_option_changes_nothing(api, entities):
    status, _, detail = api.problem("PUT", "/worlds/w/entities?dry-run=true&wait=true", json={"entities": entities[1:]})
    assert (status, "'dry-run'" in detail, "dry_run" in detail) == (422, True, True)
    assert api.problem("DELETE", "/worlds/w?dry_run=true")[0] == 422
    assert len(api.ids()) == 6


def test_a_deleted_world_leaves_none_of_its_text_on_disk(start):
    api = start(worker=False)
    with api.worker():
        api.onboard()
        files = {"file": ("xyzzy.csv", b"title,xyzzy column\nxyzzy title,1\n")}
        api.ok("POST", "/worlds?wait=true", data={"name": "private"}, files=files)
    api.ok("POST", "/worlds/private/entities", json={"entities": [{"title": "xyzzy edit"}]})
    api.ok("POST", "/worlds/private/documents", json={"documents": [{"text": "xyzzy text " * 2000}]})

    def holders():
        # In another process, since closing SQLite's files here would release this one's locks on them.
        return subprocess.run(["grep", "-rl", "xyzzy", api.service.settings.data], capture_output=True).stdout

    assert holders()
    api.ok("DELETE", "/worlds/private")
    assert not holders()
