TEXT = "The shiny stuff rusts."


def teach(api, *labels, text=TEXT, **fields):
    mentions = [{"start": start, "end": end, "entity_id": entity_id} for start, end, entity_id in labels]
    return api.ok("POST", "/worlds/w/documents", json={"documents": [{"text": text, "mentions": mentions, **fields}]})


def labels(api, document_id):
    return [tuple(label.values()) for label in api.ok("GET", f"/worlds/w/documents/{document_id}")["mentions"]]


def test_sending_twice_changes_nothing(api):
    stored = teach(api, (4, 15, "Au"), (16, 21, None))
    assert (stored["revision"], stored["document_count"], stored["label_count"]) == (2, 1, 2)
    assert teach(api, (16, 21, None), (4, 15, "Au")) == stored == teach(api)


def test_a_span_has_one_label_and_another_text_starts_afresh(api):
    teach(api, (4, 15, "Au"), (16, 21, None), id="d")
    assert api.candidates("shiny stuff", TEXT)[0] == "Au"
    teach(api, (4, 15, "Fe"), id="d")
    assert labels(api, "d") == [(4, 15, "Fe"), (16, 21, None)]
    assert api.candidates("shiny stuff", TEXT)[0] == "Fe"
    assert teach(api, (0, 4, "p4"), id="d", text="Ares")["label_count"] == 1
    assert labels(api, "d") == [(0, 4, "p4")]


def test_a_removed_entitys_labels_sleep_until_it_returns(api, entities):
    teach(api, (4, 15, "Au"))
    api.ok("DELETE", "/worlds/w/entities/Au")
    assert "Au" not in api.candidates("shiny stuff", TEXT)
    api.ok("POST", "/worlds/w/entities", json={"entities": entities})
    assert api.candidates("shiny stuff", TEXT)[0] == "Au"


def test_offsets_are_stored_as_code_points(api):
    document = {"id": "d", "text": "😀 Ares", "mentions": [{"start": 3, "end": 7, "entity_id": "p4"}]}
    api.ok("POST", "/worlds/w/documents", json={"documents": [document], "offsets": "utf16"})
    assert labels(api, "d") == [(2, 6, "p4")]


def test_one_bad_label_stores_nothing(api):
    for label, code in [
        ({"end": 4, "entity_id": "Zz"}, "unknown_entity"),
        ({"end": 9, "entity_id": "p4"}, "span_outside_text"),
    ]:
        documents = [{"text": "Fine."}, {"text": "Ares", "mentions": [{"start": 0} | label]}]
        problem = api.problem("POST", "/worlds/w/documents", json={"documents": documents})
        assert (problem[1], "Mention 1 of document 2" in problem[2]) == (code, True)
    assert api.ok("GET", "/worlds/w/documents")["total"] == 0


def test_documents_are_paged_and_exported_whole(api):
    api.ok("POST", "/worlds/w/documents", json={"documents": [{"id": n, "text": f"Text {n}"} for n in range(650)]})
    api.ok("DELETE", "/worlds/w/documents/0")
    page = api.ok("GET", "/worlds/w/documents?offset=647&limit=5")
    assert ([document["id"] for document in page["documents"]], page["total"]) == (["648", "649"], 649)
    assert api.get("/worlds/w/export").text.count('{"document"') == 649
    assert api.problem("DELETE", "/worlds/w/documents/0")[:2] == (404, "document_not_found")


def test_labels_under_another_name_are_refused_and_not_dropped(api):
    document = {"text": "Gold", "labels": [{"start": 0, "end": 4, "entity_id": "Au"}]}
    status, _, detail = api.problem("POST", "/worlds/w/documents", json={"documents": [document]})
    assert (status, "document 1: It has 'labels' but no `mentions`" in detail) == (422, True)
    assert api.ok("POST", "/worlds/w/documents", json={"documents": [{"text": "Gold", "tags": ["old"]}]})["ids"]
