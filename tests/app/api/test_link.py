import pytest

from worldlink.app import limits
from worldlink.app.schemas.link import BatchReply, LinkReply


def request(text="Gold and iron", mentions=((0, 4),), **options):
    return {"world": "w", "text": text, "mentions": [{"start": s, "end": e} for s, e in mentions], **options}


@pytest.mark.parametrize("mode", [None, "fast", "balanced", "thorough", "paper"])
def test_mentions_are_answered_in_order_in_the_documented_shape(api, linker, mode):
    reply = api.ok("POST", "/link", json=request(mentions=[(9, 13), (0, 4), (9, 13)], mode=mode))
    assert LinkReply.model_validate(reply).model_dump() == reply
    assert (reply["world"], reply["revision"], reply["model"]) == ("w", 1, "base")
    assert reply["mode"] == (mode or linker.default_mode)
    found = [(mention["text"], mention["candidates"][0]["id"]) for mention in reply["mentions"]]
    assert found == [("iron", "Fe"), ("Gold", "Au"), ("iron", "Fe")]


def test_top_k_and_min_confidence_change_only_what_is_shown(api):
    full = api.link("Mercury", top_k=64, min_confidence=0)
    assert len(full["candidates"]) > 1
    assert full["entity"] == full["candidates"][0]
    assert api.link("Mercury", top_k=1, min_confidence=1) == full | {"entity": None, "candidates": [full["entity"]]}


def test_a_mentions_types_replace_the_requests(api):
    mentions = [{"start": 0, "end": 7}, {"start": 0, "end": 7, "types": ["element"]}]
    reply = api.ok("POST", "/link", json=request("Mercury", types=["planet"]) | {"mentions": mentions})
    assert [mention["candidates"][0]["id"] for mention in reply["mentions"]] == ["p1", "Hg"]
    assert api.link("Mercury", types=["no such type"])["candidates"] == []


@pytest.mark.parametrize(("unit", "at"), [("codepoint", 3), ("utf16", 4), ("utf8", 7)])
def test_the_reply_keeps_the_unit_of_offsets(api, unit, at):
    (mention,) = api.ok("POST", "/link", json=request("é😀 Gold", [(at, at + 4)], offsets=unit))["mentions"]
    assert (mention["start"], mention["end"], mention["text"]) == (at, at + 4, "Gold")


def test_no_mentions_are_no_work(api):
    assert api.ok("POST", "/link", json=request("", []))["mentions"] == []
    assert api.ok("POST", "/link/batch", json={"world": "w", "documents": []})["documents"] == []


def test_bad_requests_name_their_cause_and_place(api):
    for body, status, code, words in [
        (request(world="nowhere"), 404, "world_not_found", "'nowhere'"),
        (request(mentions=[(0, 4), (9, 14)]), 422, "span_outside_text", "Mention 2 (9 to 14)"),
        (request(mentions=[(-1, 4)]), 422, "span_outside_text", "Mention 1"),
        (request(mentions=[(4, 5)]), 422, "empty_span", "blank"),
        (request(mentions=[(4, 2)]), 422, "empty_span", "empty"),
        (request("😀 Gold", [(1, 4)], offsets="utf16"), 422, "span_splits_character", "inside a character"),
        (request() | {"mentions": [{"start": 0, "end": 3, "text": "Gold"}]}, 422, "text_mismatch", "'Gol'"),
        (request() | {"mentions": [{"start": 0}]}, 422, "invalid_request", "`end` of mention 1"),
        (request(top_k=65), 422, "invalid_request", "`top_k`"),
        (request(topk=3), 422, "invalid_request", "`topk`"),
        (request("x" * (limits.TEXT_CHARACTERS + 1)), 422, "invalid_request", "`text`"),
        (request("x" * 3000, [(0, 3000)]), 422, "span_too_long", "2,000"),
        (request(mentions=[(0, 4)] * (limits.MENTIONS + 1)), 413, "too_many_mentions", "10,000"),
    ]:
        problem = api.problem("POST", "/link", json=body)
        assert problem[:2] == (status, code)
        assert words in problem[2]


def test_a_bad_document_fails_the_batch_or_only_itself(api):
    good = {"text": "Gold", "mentions": [{"start": 0, "end": 4}]}
    documents = [good | {"id": 7}, good | {"id": "short", "text": "Au"}, {"id": "no text"}, "nonsense", good]
    body = {"world": "w", "documents": documents, "mode": "fast"}
    assert "Mention 1 of document 2" in api.problem("POST", "/link/batch", json=body)[2]
    reply = api.ok("POST", "/link/batch", json=body | {"on_error": "report"})
    BatchReply.model_validate(reply)
    first, short, no_text, nonsense, last = reply["documents"]
    assert first == {"id": 7, "mentions": [api.link("Gold")]}
    assert last == {"mentions": first["mentions"]}
    assert (short["id"], short["error"]["code"]) == ("short", "span_outside_text")
    assert no_text["id"] == "no text"
    assert "`text` of document 3" in no_text["error"]["detail"]
    assert nonsense["error"]["status"] == 422


def test_null_is_an_options_default(api):
    assert api.link("Gold", top_k=None, offsets=None, min_confidence=None, types=None) == api.link("Gold")


def test_a_document_of_a_batch_may_have_its_own_types(api):
    document = {"text": "Mercury", "mentions": [{"start": 0, "end": 7}]}
    body = {
        "world": "w",
        "mode": "fast",
        "types": ["element"],
        "documents": [document, document | {"types": ["planet"]}],
    }
    answers = api.ok("POST", "/link/batch", json=body)["documents"]
    assert [answer["mentions"][0]["candidates"][0]["id"] for answer in answers] == ["Hg", "p1"]


def test_a_bad_id_is_named_plainly(api):
    body = {"world": "w", "documents": [{"id": 1.5, "text": "", "mentions": []}]}
    assert api.problem("POST", "/link/batch", json=body)[2].startswith("Cannot use `id` of document 1:")


def test_mentions_that_are_left_out_are_found_and_placed_in_the_requests_unit(api):
    body = {"world": "w", "text": "😀 We sold the Gold.", "offsets": "utf16"}
    (found,) = api.ok("POST", "/link", json=body)["mentions"]
    assert (found["start"], found["end"], found["text"]) == (15, 19, "Gold")
    assert api.ok("POST", "/link", json=body | {"mentions": [{"start": 15, "end": 19}]})["mentions"] == [found]


def test_found_mentions_keep_to_the_types_and_to_the_size_of_a_reply(api, monkeypatch):
    documents = [
        {"text": "We sold the Gold on Jupiter."},
        {"text": "We sold the Gold on Jupiter.", "types": ["planet"]},
    ]
    body = {"world": "w", "documents": documents, "mode": "fast"}
    answers = api.ok("POST", "/link/batch", json=body)["documents"]
    assert [[mention["text"] for mention in answer["mentions"]] for answer in answers] == [
        ["Gold", "Jupiter"],
        ["Jupiter"],
    ]
    monkeypatch.setattr(limits, "CANDIDATES_IN_REPLY", 10)
    assert api.problem("POST", "/link/batch", json=body)[:2] == (413, "too_many_mentions")
    api.ok("POST", "/link/batch", json=body | {"top_k": 3})


def test_explain_adds_the_name_that_matched_and_each_stages_score(api):
    reply = api.ok("POST", "/link", json=request("quicksilver", [(0, 11)], mode="thorough", explain=True))
    assert LinkReply.model_validate(reply).model_dump() == reply
    explanation = reply["mentions"][0]["candidates"][0]["explanation"]
    assert (explanation["name"], explanation["labels"]) == ("quicksilver", None)
    assert {type(explanation["ranker"]), type(explanation["cross_encoder"])} == {float}
    assert "explanation" not in api.link("quicksilver")["entity"]
