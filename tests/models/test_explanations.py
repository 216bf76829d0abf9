from dataclasses import replace

import pytest

from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Label, LabelledDocument, Mention
from worldlink.index.entity import Entity
from worldlink.models.linker import Options, World
from worldlink.models.modes import MODES

DOCUMENTS = [Document("From Токио to Java.", [Mention(5, 10), Mention(14, 18)])]


@pytest.fixture(scope="module")
def world(vectors, example_entities):
    return World(Dictionary.of(example_entities, vectors))


@pytest.mark.parametrize("mode", MODES)
def test_explaining_changes_no_answer_and_shows_the_stages_that_ran(linker, world, mode):
    (plain,), (explained,) = (linker.link(world, DOCUMENTS, Options(mode, explain=on)) for on in (False, True))
    assert [replace(link, explanations=None) for link in explained] == plain
    assert all(len(link.explanations) == len(link.ids) for link in explained)
    java = explained[1].explanations[0]
    assert (java.ranker is None, java.labels) == (mode == "paper", None)
    assert mode == "balanced" or (java.cross_encoder is None) == (mode == "fast")


def test_the_name_that_matched_may_be_an_alias_or_an_edits(linker, world):
    edited = World(world.dictionary.edited({"coffee": Entity(id="coffee", title="Coffee", aliases=["brew", "java"])}))
    ((tokyo, java),) = linker.link(edited, DOCUMENTS, Options("fast", explain=True))
    assert tokyo.explanations[0].name == "Токио"
    assert java.explanations[java.ids.index("coffee")].name == "java"
    assert [explanation.ranker for explanation in java.explanations] == pytest.approx(java.confidences, abs=1e-4)


def test_scores_stay_with_their_candidates_when_labels_reorder_them(linker, world):
    ((_, before),) = linker.link(world, DOCUMENTS, Options("fast"))
    taught = World(
        world.dictionary, world.memory.updated([LabelledDocument("", "Java", [Label(0, 4, before.ids[1])] * 9)])
    )
    ((_, after),) = linker.link(taught, DOCUMENTS, Options("fast", explain=True))
    explanation = after.explanations[after.ids.index(before.ids[1])]
    assert explanation.ranker == pytest.approx(before.confidences[1], abs=0.02)
    assert explanation.labels == pytest.approx(after.confidences[after.ids.index(before.ids[1])], abs=1e-4)
    assert explanation.labels > explanation.ranker
