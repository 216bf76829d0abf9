import json

import pytest

PATH = "/worlds/w/reconcile"


def reconcile(api, **queries):
    reply = api.ok("POST", PATH, data={"queries": json.dumps(queries)})
    return {key: answer["result"] for key, answer in reply.items()}


def ids(results):
    return [result["id"] for result in results]


def test_the_manifest_leads_to_suggestions_and_previews(api):
    api.ok("POST", "/worlds/w/entities", json={"entities": [{"title": "Io", "types": ["moon"]}]})
    manifest = api.ok("GET", PATH)
    assert manifest["versions"] == ["0.2"]
    assert ids(manifest["defaultTypes"]) == ["element", "planet", "moon"]
    suggest = manifest["suggest"]["entity"]
    found = api.ok("GET", suggest["service_url"] + suggest["service_path"], params={"prefix": "quicksil"})["result"]
    assert found[0] == {
        "id": "Hg",
        "name": "Mercury (element)",
        "description": "A liquid metal.",
        "notable": [{"id": "element", "name": "element"}],
    }
    assert "A liquid metal." in api.get(manifest["preview"]["url"].replace("{{id}}", "Hg")).text


def test_suggestions_go_on_from_a_cursor(api):
    def suggested(**params):
        return ids(api.ok("GET", f"{PATH}/suggest", params=params)["result"])

    assert suggested(prefix="Mercury", cursor=1) == suggested(prefix="Mercury")[1:] != []
    assert suggested(prefix=" ") == []


def test_a_cell_and_its_row_are_answered_as_link_answers_them(api):
    row = [{"pid": "a", "v": ["planet", 88]}, {"pid": "b", "v": {"id": "x", "name": "Sun"}}]
    queries = {"bare": {"query": " quicksilver "}, "row": {"query": "Mercury", "properties": row}}
    results = reconcile(api, **queries)
    for key, cell, text in [("bare", "quicksilver", None), ("row", "Mercury", "Mercury; planet; 88; Sun")]:
        candidates = api.link(cell, text, mode=None)["candidates"]
        assert ids(results[key]) == ids(candidates)
        assert [r["score"] for r in results[key]] == pytest.approx([100 * c["confidence"] for c in candidates], abs=0.1)
    assert api.ok("GET", PATH, params={"queries": json.dumps(queries)})["row"]["result"] == results["row"]


def test_other_columns_tell_namesakes_apart(api):
    rows = {"Hg": "liquid metal", "p1": "planet near the Sun"}
    results = reconcile(api, **{k: {"query": "Mercury", "properties": [{"pid": "p", "v": v}]} for k, v in rows.items()})
    assert all(found[0]["id"] == key for key, found in results.items())


def test_only_a_confident_candidate_is_a_match(api):
    cells = {"sure": "Jupiter", "namesakes": "Mercury", "absent": "Saturn"}
    results = reconcile(api, **{key: {"query": cell} for key, cell in cells.items()})
    matched = {key: [result["id"] for result in found if result["match"]] for key, found in results.items()}
    assert matched == {"sure": ["p5"], "namesakes": [], "absent": []}


def test_types_and_limits_narrow_the_results(api):
    api.ok("POST", "/worlds/w/entities", json={"entities": [{"title": "Mercury ore", "types": ["element", "Rock"]}]})
    results = reconcile(
        api,
        one={"query": "Mercury", "type": "planet", "type_strict": "should", "limit": 1},
        both={"query": "Mercury", "type": ["element", "rock"], "type_strict": "all"},
        blank={"query": "Mercury", "type": "", "limit": 1000},
    )
    assert (ids(results["one"]), ids(results["both"])) == (["p1"], ["Mercury ore"])
    assert {"Hg", "p1"} <= set(ids(results["blank"]))


def test_an_odd_cell_does_not_fail_its_batch(api):
    cells = {"blank": " ", "none": None, "long": "Gold " * 1000, "number": 79, "good": "Gold"}
    results = reconcile(api, **{key: {"query": cell} for key, cell in cells.items()})
    assert (results["blank"], results["none"], results["good"][0]["id"]) == ([], [], "Au")
    assert reconcile(api) == {}


def test_bad_requests_are_explained(api):
    assert api.problem("POST", PATH, data={"queries": "{"})[:2] == (422, "invalid_json")
    assert "`limit` of `q7`" in api.problem("GET", PATH, params={"queries": '{"q7": {"limit": "many"}}'})[2]
    assert "`queries`" in api.problem("POST", PATH, data={"extend": "{}"})[2]
    assert api.problem("POST", PATH, json={})[0] == 415
    assert api.problem("GET", f"{PATH}/preview?id=x")[1] == "entity_not_found"
    for rest in ("", "?queries={}", "/suggest", "/preview?id=x", "/address"):
        assert api.problem("GET", f"/worlds/other/reconcile{rest}")[1] == "world_not_found"


def test_a_preview_keeps_text_as_text_and_takes_an_id_escaped_or_not(api):
    entity = {"id": "R&D+ x", "title": "<b>R</b>", "description": "<img src=x>", "url": "javascript:alert(1)"}
    api.ok("POST", "/worlds/w/entities", json={"entities": [entity]})
    for written in ("R&D+%20x", "R%26D%2B+x"):
        page = api.get(f"{PATH}/preview?id={written}").text
        assert "&lt;b&gt;R&lt;/b&gt;" in page
        assert "<img" not in page and "javascript:" not in page
