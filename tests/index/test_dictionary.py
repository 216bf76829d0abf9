import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from worldlink.index import intake
from worldlink.index.candidates import find_hybrid
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Mention
from worldlink.index.embedded import EmbeddedIndex
from worldlink.index.entity import Entity
from worldlink.index.mentions import read_mentions
from worldlink.index.snapshot import Snapshot

ids = st.sampled_from("abcdef")


def found(dictionary, text):
    (mentions,) = read_mentions(dictionary, [Document(text, [Mention(0, len(text))])])
    return dictionary.ids_and_titles(find_hybrid(dictionary, mentions).values)[0]


@given(edits=st.lists(st.tuples(ids, st.none() | st.text()), max_size=8))
def test_edits_act_as_on_a_plain_dict(vectors, edits):
    plain = {key: Entity(id=key, title="thing") for key in "abc"}
    dictionary = Dictionary.of(plain.values(), vectors)
    for key, description in edits:
        plain[key] = None if description is None else Entity(id=key, title="thing", description=description)
        dictionary = dictionary.edited({key: plain[key]})

    live = sorted(key for key, entity in plain.items() if entity)
    assert [dictionary.get(key) for key in "abcdef"] == [plain.get(key) for key in "abcdef"]
    assert sorted(found(dictionary, "thing")) == live
    assert len(dictionary) == len(live)


def test_saved_files_answer_as_before(vectors, example_entities, tmp_path):
    snapshot = Snapshot.build(example_entities, vectors)
    snapshot.save(tmp_path / "snapshot")
    EmbeddedIndex.build(snapshot).save(tmp_path / "index")

    opened = Dictionary(Snapshot.open(tmp_path / "snapshot"), EmbeddedIndex.open(tmp_path / "index"), vectors)

    assert found(opened, "mercuri") == found(Dictionary.of(example_entities, vectors), "mercuri") != []
    assert [opened.get(entity.id) for entity in example_entities] == example_entities


def test_a_snapshot_does_not_depend_on_how_its_entities_were_chunked(vectors, example_entities, monkeypatch):
    whole = Snapshot.build(example_entities, vectors)
    monkeypatch.setattr(intake, "_CHUNK_CHARACTERS", 500)
    progress = []

    chunked = Snapshot.build(example_entities, vectors, progress.append)

    np.testing.assert_equal((chunked.entries, chunked.weights), (whole.entries, whole.weights))
    assert len(progress) > 3
    assert progress[-1] == len(example_entities)
