import json

import pytest

from worldlink.index.entity import Entity

MERCURY = {
    "id": "Q17",
    "title": "Mercury",
    "description": "A metal",
    "aliases": ["Hg"],
    "related_names": ["metal"],
    "types": ["element"],
    "url": "https://example.org/17",
    "metadata": {"number": 80, "mass": 200.59, "found": {"by": None}},
}
BOTH = [MERCURY, {"id": 3, "title": "Venus"}]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "text",
    [
        lines(*BOTH),
        "\n" + lines(*BOTH).replace("\n", "\r\n\r\n"),
        json.dumps(BOTH),
        json.dumps(BOTH, indent=2),
        json.dumps({"name": "sky", "entities": BOTH}),
        json.dumps({"title": "Sky", "terms": BOTH}, indent=1),
        json.dumps({"glossary": {"items": BOTH}}),
        json.dumps({"Q17": MERCURY, "3": {"title": "Venus"}}),
        "".join(json.dumps(record, indent=2) for record in BOTH),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_our_fields_in_any_shape(read, text, encoding):
    assert read(text.encode(encoding)).entities == [Entity(**MERCURY), Entity(id="3", title="Venus")]


@pytest.mark.parametrize(
    ("record", "entity"),
    [
        (
            {"concept_id": "C1", "canonical_name": "Ash", "aliases": ["a", "a"], "types": ["T2"], "definition": None},
            Entity(id="C1", title="Ash", aliases=["a"], types=["T2"]),
        ),
        (
            {"text": "A tree", "idx": "https://example.org/?curid=1", "title": "Ash", "entity": "Ash"},
            Entity(id="https://example.org/?curid=1", title="Ash", description="A tree", metadata={"entity": "Ash"}),
        ),
        ({"title": "Ash", "text": "A tree", "document_id": "0A"}, Entity(id="0A", title="Ash", description="A tree")),
        (
            {"Term": "Ash", "Synonyms": "a|b", "type": {"of": 1}, "metadata": {"n": 1}},
            Entity(title="Ash", aliases=["a", "b"], metadata={"type": {"of": 1}, "n": 1}),
        ),
        ({"name": "ash", "title": "Ash"}, Entity(title="Ash", metadata={"name": "ash"})),
        (MERCURY, Entity(**MERCURY)),
    ],
    ids=["scispacy", "blink", "zeshel", "usual", "title-first", "ours"],
)
def test_field_names(read, record, entity):
    assert read(lines(record)).entities == read(lines(record, record)).entities == [entity]


def test_lists_and_maps_of_names(read):
    assert read('["Ash", "Elm"]').titles == ["Ash", "Elm"]
    assert read('{"Ash": "Tall", "Elm": "Broad", "Name": "What it is called"}')["Elm"].description == "Broad"
    assert read('{"Ash": ["Frêne"], "Elm": []}')["Ash"].aliases == ["Frêne"]
    assert read('{"Q1": "Ash", "Q2": "Elm"}')["Elm"].id == "Q2"


def test_columns_name_the_fields(read, refusal):
    text = lines({"baum": "Esche", "was": "Hoch"}, {"baum": "Ulme"})
    assert '{"title": "baum"}' in refusal(text).detail
    result = read(text, title="baum", description="was")
    assert [(entity.title, entity.description) for entity in result.entities] == [("Esche", "Hoch"), ("Ulme", "")]


def test_namesakes_without_ids_stay_apart(read):
    text = lines({"title": "Ash", "description": "A tree"}, {"title": "Ash", "description": "Burnt"})
    assert read(text).ids == ["Ash", "Ash#2"]


@pytest.mark.parametrize(
    ("text", "code", "place"),
    [
        ('{"title": "a"}\n{"title": "b"}\n{"title": c}\n', "invalid_file", "Line 3, column 11"),
        ('[\n{"title": "a"},\n{"title" "b"}\n]', "invalid_file", "Line 3"),
        ('[{"title": "a"},', "invalid_file", "Line 1"),
        ('{"title": "a"}\n{"id": "b"}\n', "invalid_entity", "line 2, the field 'title'"),
        ('{"id": "b"}', "invalid_entity", "entity 1, the field 'title'"),
        ('[{"title": "a", "aliases": [{}]}]', "invalid_entity", "entity 1, the field 'aliases'"),
        ('[{"title": "a"}, 7]', "invalid_entity", "entity 2"),
        (
            lines({"id": 1, "title": "a"}, {"id": "1", "title": "b"}),
            "duplicate_id",
            "Line 2 repeats the id '1' of line 1",
        ),
        ("[]", "empty_dictionary", "no entities"),
        ('{"entities": []}', "empty_dictionary", "no entities"),
        (" \n", "empty_dictionary", "no entities"),
    ],
)
def test_errors_name_their_place(refusal, text, code, place):
    error = refusal(text, "dictionary.json")
    assert error.code == code
    assert place in error.detail


def test_json_is_unicode(refusal):
    assert "is not UTF-8" in refusal('[{"title": "Café"}]'.encode("cp1252")).detail


def test_a_long_number_keeps_its_digits(read):
    records = [{"id": 10**22 + n, "title": "Ash"} for n in (1, 2)]
    assert read(lines(*records)).ids == read(json.dumps(records)).ids == [str(10**22 + 1), str(10**22 + 2)]


def test_one_type_needs_no_list(read):
    assert read(lines({"title": "Ash", "types": "tree"}))["Ash"].types == ["tree"]


@pytest.mark.parametrize("columns", [{}, {"title": "name"}])
def test_a_title_that_is_an_object_is_named_as_the_fault(refusal, columns):
    assert "'name' is not text" in refusal(lines({"id": 1, "name": {"en": "Ash"}}), **columns).detail


def test_the_report_says_that_title_was_preferred_to_name(read):
    assert "not 'name'" in read(lines({"name": "Ada Quill", "title": "Engineer"})).report.notes[0]
