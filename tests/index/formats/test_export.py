import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats import checked_entities, write_export

# As version 1 was first written. Every release must read it.
VERSION_1 = """\
{"worldlink_export":1}
{"entity":{"id":"Q17","title":"Mercury","aliases":["Hg"]}}
{"document":{"id":"d1","text":"Hg or Mars","mentions":[{"start":0,"end":2,"entity_id":"Q17"},\
{"start":6,"end":10,"entity_id":null}]}}
{"end":{"entities":1,"documents":1}}
"""
ENTITIES = [Entity(id="Q17", title="Mercury", aliases=["Hg"])]
DOCUMENTS = [LabelledDocument("d1", "Hg or Mars", [Label(0, 2, "Q17"), Label(6, 10, None)])]


def test_version_1(read):
    assert b"".join(write_export(ENTITIES, DOCUMENTS)).decode() == VERSION_1
    result = read(gzip.compress(VERSION_1.encode()))
    assert (result.entities, result.documents) == (ENTITIES, DOCUMENTS)
    assert (result.report.format, result.report.label_count) == ("export", 2)


def test_a_picked_label_stays_so(read):
    documents = [LabelledDocument("d1", "Hg", [Label(0, 2, "Q17", picked=True)]), LabelledDocument("d2", "Bare", [])]
    assert read(b"".join(write_export(ENTITIES, documents))).documents == documents


def test_a_newer_export_is_refused(refusal):
    assert "Upgrade worldlink" in refusal(VERSION_1.replace('export":1', 'export":2')).detail


@pytest.mark.parametrize("kept", [1, 2, 3])
def test_an_export_cut_between_lines_is_refused(refusal, kept):
    assert "cut short" in refusal("".join(VERSION_1.splitlines(keepends=True)[:kept])).detail


def test_a_label_outside_its_text_is_refused(refusal):
    assert "line 3 lies outside" in refusal(VERSION_1.replace('"end":10', '"end":11')).detail


names = st.text(max_size=8)
values = st.recursive(st.none() | st.integers(-(2**63), 2**63) | names, lambda inner: st.lists(inner, max_size=2))
entities = st.builds(
    Entity,
    id=st.text(min_size=1, max_size=8),
    title=names.map("T{}".format),
    description=names,
    aliases=st.lists(names, max_size=2),
    metadata=st.dictionaries(names, values, max_size=2),
)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(entities, min_size=1, max_size=4, unique_by=lambda entity: entity.id), st.lists(names, max_size=3))
def test_any_world_comes_back_as_it_was(read, world, texts):
    documents = [LabelledDocument(str(n), f"x{text}", [Label(0, 1, "gone")]) for n, text in enumerate(texts)]
    result = read(b"".join(write_export(world, documents)))
    assert (result.entities, result.documents) == (world, documents)


def test_entities_from_elsewhere_get_the_same_checks():
    ash, elm = Entity(id="1", title="Ash"), Entity(id="1", title="Elm")
    assert list(checked_entities([ash, ash])) == [ash]
    with pytest.raises(InputError, match="Entity 2 repeats the id '1' of entity 1"):
        list(checked_entities([ash, elm]))
    with pytest.raises(InputError, match="no entities"):
        list(checked_entities([]))
