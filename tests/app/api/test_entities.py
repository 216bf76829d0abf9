from urllib.parse import quote

import pytest


def test_an_edit_raises_the_revision_and_repeating_it_does_not(api):
    body = {"entities": [{"id": "Fe", "title": "Ferrum"}, {"id": 50, "title": "Tin"}]}
    world = api.ok("POST", "/worlds/w/entities", json=body)
    assert (world["revision"], world["entity_count"]) == (2, 7)
    assert api.ok("POST", "/worlds/w/entities", json=body) == world
    assert api.link("Ferrum")["candidates"][0]["title"] == "Ferrum"
    assert api.ok("GET", "/worlds/w/entities/50")["title"] == "Tin"


def test_a_bad_edit_changes_nothing(api):
    body = {"entities": [{"title": "Tin"}, {"id": "x", "title": "A"}, {"id": "x", "title": "B"}]}
    assert api.problem("POST", "/worlds/w/entities", json=body)[:2] == (422, "duplicate_id")
    assert api.problem("DELETE", "/worlds/w/entities/Tin")[:2] == (404, "entity_not_found")
    assert api.ok("GET", "/worlds/w")["revision"] == 1


@pytest.mark.parametrize("entity_id", ["http://example.org/a//b#c?d=1", "a b\nc", "ünï/", "007"])
def test_any_id_can_be_addressed(api, entity_id):
    path = f"/worlds/w/entities/{quote(entity_id, safe='')}"
    api.ok("POST", "/worlds/w/entities", json={"entities": [{"id": entity_id, "title": "Odd"}]})
    assert api.ok("GET", path)["id"] == entity_id
    api.ok("DELETE", path)
    assert api.problem("GET", path)[1] == "entity_not_found"


def test_search_finds_names_typos_and_ids(api):
    def first(query):
        return api.ok("GET", "/worlds/w/entities", params={"q": query, "limit": 1})["entities"][0]["id"]

    assert [first("quicksilver"), first("jupitre"), first("p4")] == ["Hg", "p5", "p4"]


def test_the_last_entity_stays(start):
    api = start()
    api.onboard([{"title": "Only"}])
    assert api.problem("DELETE", "/worlds/w/entities/Only")[:2] == (409, "last_entity")


def test_search_leaves_out_what_does_not_match(start):
    api = start()
    towns = [{"title": f"Town {n}", "description": "A market town in Mercia."} for n in range(40)]
    api.onboard([{"title": "Mercia", "description": "A kingdom."}, {"title": "Watermill"}, *towns])

    def found(query):
        return [entity["id"] for entity in api.ok("GET", "/worlds/w/entities", params={"q": query})["entities"]]

    assert "Mercia" in api.candidates("watermill", top_k=64)
    assert [found("watermill"), found("zzyzx"), found("kingdom"), found("Mercya")[0]] == [
        ["Watermill"],
        [],
        ["Mercia"],
        "Mercia",
    ]


@pytest.mark.parametrize("path", ["/worlds", "/worlds/w/entities"])
@pytest.mark.parametrize(("entity", "field"), [({"title": "Tin", "desc": "Soft."}, "desc"), ({"name": "Tin"}, "name")])
def test_an_unknown_field_is_refused_and_not_dropped(api, path, entity, field):
    body = {"entities": [{"title": "Zinc"}, entity]} | ({"name": "new"} if path == "/worlds" else {})
    status, _, detail = api.problem("POST", path, json=body)
    assert status == 422
    assert f"`{field}` of entity 2" in detail and "`metadata`" in detail


def test_a_long_number_keeps_its_digits(api):
    number = 10**22 + 1
    api.ok("POST", "/worlds/w/entities", json={"entities": [{"id": number, "title": "Tin", "metadata": {"n": number}}]})
    assert api.ok("GET", f"/worlds/w/entities/{number}")["metadata"] == {"n": number}
