import pytest

from worldlink.app import review

PATH = "/worlds/w/review"


def store(api, **texts):
    api.ok("POST", "/worlds/w/documents", json={"documents": [{"id": k, "text": v} for k, v in texts.items()]})


def test_the_least_certain_come_first_with_the_answer_of_link(api):
    store(api, sure="Jupiter is the largest planet.", unsure="We spoke of Mercury.")
    reply = api.ok("GET", PATH)
    first, *_ = mentions = reply["mentions"]
    assert [mention["text"] for mention in mentions] == ["Mercury", "Jupiter"]
    assert first["certainty"] < mentions[1]["certainty"]
    linked = api.ok("POST", "/link", json={"world": "w", "text": reply["texts"]["unsure"], "mode": "fast", "top_k": 8})
    assert first["candidates"] == linked["mentions"][0]["candidates"]
    assert api.ok("GET", PATH, params={"limit": 1})["texts"].keys() == {"unsure"}


def test_a_labelled_mention_leaves_the_list(api):
    text = "😀😀😀😀😀😀😀😀 We saw Mercury and Jupiter."
    store(api, d=text)
    mentions = {m["text"]: m for m in api.ok("GET", PATH, params={"offsets": "utf16"})["mentions"]}
    label = mentions["Mercury"] | {"entity_id": "p1", "picked": True}
    body = {"documents": [{"id": "d", "text": text, "mentions": [label]}], "offsets": "utf16"}
    api.ok("POST", "/worlds/w/documents", json=body)
    assert [m["text"] for m in api.ok("GET", PATH, params={"offsets": "utf16"})["mentions"]] == ["Jupiter"]


def test_one_wording_does_not_fill_the_list(api):
    store(api, **{str(number): f"We saw Mercury {number} times." for number in range(6)})
    assert len(api.ok("GET", PATH)["mentions"]) == 3


@pytest.mark.parametrize(("limit", "value"), [("DOCUMENTS", 2), ("CHARACTERS", 35)])
def test_a_call_reads_only_so_much_and_says_where_to_go_on(api, monkeypatch, limit, value):
    monkeypatch.setattr(review, limit, value)
    store(api, a="We saw Jupiter.", b="We saw Mars.", c="We saw Mercury.")
    first = api.ok("GET", PATH)
    second = api.ok("GET", PATH, params={"offset": first["next_offset"]})
    assert (first["texts"].keys(), second["texts"].keys(), second["next_offset"]) == ({"a", "b"}, {"c"}, None)


def test_a_world_without_documents_has_nothing_to_review(api):
    reply = api.ok("GET", PATH)
    assert (reply["mentions"], reply["next_offset"]) == ([], None)
