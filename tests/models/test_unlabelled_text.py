from hypothesis import given
from hypothesis import strategies as st

from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, LabelledDocument, Mention
from worldlink.index.entity import Entity
from worldlink.models.linker import Options, World

ENTITIES = [Entity(title=title) for title in ("polymerase chain reaction", "patient care report", "Ann Lee", "Bo Lee")]
TEXTS = ["The patient care report (PCR) is due.", "We ran a polymerase chain reaction (PCR).", "Ask Bo Lee about it."]


def answer(linker, world, mention):
    return linker.link(world, [Document(mention, [Mention(0, len(mention))])], Options("fast"))[0][0]


def unlabelled(texts):
    return [LabelledDocument(str(number), text, []) for number, text in enumerate(texts)]


def test_a_worlds_texts_define_its_abbreviations(linker):
    world = World(Dictionary.of(ENTITIES, linker.vectors))
    assert answer(linker, world.updated(unlabelled(TEXTS[:1])), "PCR").ids[0] == "patient care report"
    assert answer(linker, world.updated(unlabelled(TEXTS[1:2])), "PCR").ids[0] == "polymerase chain reaction"


def test_a_name_that_the_texts_use_gains(linker):
    world = World(Dictionary.of(ENTITIES, linker.vectors))
    for name in ("Ann Lee", "Bo Lee"):
        assert (
            answer(linker, world.updated(unlabelled([f"Ask {name} on day {n}." for n in range(9)])), "Lee").ids[0]
            == name
        )


@given(st.lists(st.sampled_from(TEXTS), max_size=4), st.lists(st.sampled_from(TEXTS), max_size=4))
def test_removing_texts_takes_their_effect_back(linker, kept, removed):
    world = World(Dictionary.of(ENTITIES, linker.vectors)).updated(unlabelled(kept))
    later = world.updated(unlabelled(removed)).updated([], unlabelled(removed))
    assert [answer(linker, later, m) for m in ("PCR", "Lee")] == [answer(linker, world, m) for m in ("PCR", "Lee")]
