import json

import pytest

from worldlink.index.document import Label, LabelledDocument
from worldlink.index.formats import read_dictionary
from worldlink.index.formats.zeshel import read_zeshel

MILL = "Tide mill The mill stands by the sea wall ."


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def mention(text, start, end, label, context="A1", corpus="harbour"):
    ids = {"context_document_id": context, "label_document_id": label, "mention_id": text}
    return {"text": text, "start_index": start, "end_index": end, "corpus": corpus, **ids}


FILES = {
    "documents/harbour.json": lines(
        {"title": "Tide mill", "text": MILL, "document_id": "A1"},
        {"title": "Harbour wall", "text": "Harbour wall It is long .", "document_id": "A2"},
    ),
    "documents/forest.json": lines({"title": "Ash", "text": "Ash A tree .", "document_id": "B1"}),
    "mentions/train.json": lines(mention("sea wall", 7, 8, "A2"), mention("moved", 2, 2, "A2")),
    "mentions/val.json": lines(mention("mill", 3, 3, "A1"), mention("lost", 0, 0, "A2", context="A9")),
}
WALL, ITSELF = Label(33, 41, "A2"), Label(14, 18, "A1")


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "zeshel" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "zeshel" / name).write_text(text)
    return tmp_path / "zeshel"


def test_a_zip_is_one_dictionary_whose_worlds_are_types(read, zipped, folder):
    result = read(zipped({f"zeshel/{name}": text for name, text in FILES.items()}))
    assert {entity.id: entity.types for entity in result.entities} == {
        "B1": ["forest"],
        "A1": ["harbour"],
        "A2": ["harbour"],
    }
    assert result.documents == [LabelledDocument("A1", MILL, [ITSELF, WALL])]
    assert sum(result.skipped.values()) == 2
    assert list(read_dictionary(folder).entities()) == result.entities


def test_the_folder_gives_each_world_with_its_splits(folder):
    worlds = read_zeshel(folder)
    assert [entity.title for entity in worlds["forest"].entities] == ["Ash"]
    assert worlds["forest"].splits == {}
    assert worlds["harbour"].splits == {
        "train": [LabelledDocument("A1", MILL, [WALL])],
        "val": [LabelledDocument("A1", MILL, [ITSELF])],
    }


def test_mentions_alone_are_no_dictionary(refusal):
    assert "documents/" in refusal(FILES["mentions/val.json"]).detail
