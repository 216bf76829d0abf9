from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Label, LabelledDocument, Mention
from worldlink.index.entity import Entity
from worldlink.models.linker import Options, World
from worldlink.models.memory import LabelMemory
from worldlink.models.modes import MODES

NAMES = [
    "Zürich",
    "Neoplasm, Breast",
    "photosynthesis",
    "Model 3",
    "Model 5",
    "IL-2",
    "IL-12",
    "chronic wasting disease",
    "Congress of World Dancers",
    "北京大学",
    "北京",
    "Звукозапись",
    "الرياض",
    "कोलकाता",
    "?!",
]


@pytest.fixture(scope="module")
def world(vectors, example_entities):
    coded = Entity(id="KX-204-B", title="Garden hose")
    return World(Dictionary.of([*example_entities, coded, *(Entity(title=name) for name in NAMES)], vectors))


def marked(text, types=()):
    start, end = text.index("["), text.index("]") - 1
    return Document(text.replace("[", "").replace("]", ""), [Mention(start, end, types)])


def answer(linker, world, text, mode="balanced", types=()):
    ((link,),) = linker.link(world, [marked(text, types)], Options(mode))
    return link.ids[0] if link.accepted else None


def labelled(text, entity_id):
    document = marked(text)
    return LabelledDocument(
        text, document.text, [Label(document.mentions[0].start, document.mentions[0].end, entity_id)]
    )


@pytest.mark.parametrize("mode", ["fast", "balanced"])
@pytest.mark.parametrize(
    ("text", "entity"),
    [
        ("A train to [ZURICH].", "Zürich"),
        ("Screening for [breast neoplasms].", "Neoplasm, Breast"),
        ("Leaves and [photosythesis].", "photosynthesis"),
        ("I ordered a [model 5].", "Model 5"),
        ("Cells made [IL12].", "IL-12"),
        ("It is written in [c++].", "cpp"),
        ("It is written in [C#].", "csharp"),
        ("Deer get chronic wasting disease (CWD). There is no cure for [CWD].", "chronic wasting disease"),
        ("Send two of [kx204b].", "KX-204-B"),
        ("他在[北京大学]读书。", "北京大学"),
        ("[звукозапись]", "Звукозапись"),
        ("سافر إلى [الرياض]", "الرياض"),
        ("[कोलकाता] में", "कोलकाता"),
        ("[?!]", "?!"),
        ("She ate a [sandwich].", None),
    ],
)
def test_a_name_is_found_however_it_is_written(linker, world, mode, text, entity):
    assert answer(linker, world, text, mode) == entity


@pytest.mark.parametrize("mode", MODES)
def test_context_tells_namesakes_apart(linker, world, example, mode):
    answers = linker.link(world, [document.unlabelled() for document in example.documents], Options(mode))
    labels = [label for document in example.documents for label in document.labels]
    links = [link for links in answers for link in links]
    right = sum(link.ids[:1] == [label.entity_id] for link, label in zip(links, labels, strict=True))
    assert right >= (0.6 if mode == "paper" else 0.9) * len(labels)


@pytest.mark.parametrize("mode", MODES)
def test_types_narrow_the_candidates(linker, world, mode):
    ((link,),) = linker.link(world, [marked("A thermometer of [mercury].", ("Planet", "deity"))], Options(mode, 64))
    assert {"mercury-planet", "mercury-god"} <= set(link.ids)
    assert all(set(world.dictionary.get(i).types) & {"planet", "deity"} for i in link.ids)


@pytest.mark.parametrize("mode", MODES)
def test_an_answer_is_the_same_alone_in_a_batch_and_in_a_crowd(linker, world, example, mode):
    documents, options = [document.unlabelled() for document in example.documents[:8]], Options(mode, top_k=3)

    def link_alone(document):
        return linker.link(world, [document], options)[0]

    alone = [link for document in documents for link in link_alone(document)]
    with ThreadPoolExecutor(8) as crowd:
        for answers in (linker.link(world, documents, options), crowd.map(link_alone, documents)):
            for link, expected in zip((link for links in answers for link in links), alone, strict=True):
                assert link.ids == expected.ids
                assert link.confidences == pytest.approx(expected.confidences, abs=1e-3)


@given(parts=st.tuples(st.text(), st.text(min_size=1).filter(str.strip), st.text()), mode=st.sampled_from(list(MODES)))
def test_any_text_gets_falling_confidences_that_sum_to_at_most_one(linker, world, parts, mode):
    before, wording, _ = parts
    document = Document("".join(parts), [Mention(len(before), len(before + wording))])
    ((link,),) = linker.link(world, [document], Options(mode, top_k=64))
    ((first,),) = linker.link(world, [document], Options(mode, top_k=1))
    assert link.confidences == sorted(link.confidences, reverse=True)
    assert 0 <= sum(link.confidences) <= 1
    assert (first.ids, first.confidences, first.accepted) == (link.ids[:1], link.confidences[:1], link.accepted)


def test_a_long_request_can_be_given_up_between_batches(linker, world):
    turns = [None]
    document = Document("Java " * 200, [Mention(5 * i, 5 * i + 4) for i in range(200)])
    with pytest.raises(IndexError):
        linker.link(world, [document], Options("fast"), checkpoint=turns.pop)
    assert len(linker.link(world, [document], Options("fast"))[0]) == 200


def test_a_labelled_wording_is_remembered_until_its_label_is_removed(linker, world):
    label = labelled("We toured [the big outpost] today.", "iss")
    memory = LabelMemory().updated([label])
    question = "Cargo left for [the big outpost]."
    assert answer(linker, World(world.dictionary, memory), question) == "iss"
    assert answer(linker, World(world.dictionary, memory), question, types=("animal",)) is None
    assert answer(linker, World(world.dictionary.edited({"iss": None}), memory), question) is None
    assert answer(linker, World(world.dictionary, memory.updated(removed=[label])), question) is None


@pytest.mark.parametrize("entity", ["mercury-god", None])
def test_a_labelled_passage_gets_its_label(linker, world, entity):
    text = "The thermometer held [mercury]."
    assert answer(linker, World(world.dictionary, LabelMemory().updated([labelled(text, entity)])), text) == entity


def test_context_still_decides_between_labelled_senses(linker, world):
    memory = LabelMemory().updated(
        [labelled("A [python] bit.", "python-snake"), labelled("Use [Python].", "python-language")]
    )
    taught = World(world.dictionary, memory)
    assert answer(linker, taught, "The [python] coiled around its prey.") == "python-snake"
    assert answer(linker, taught, "Developers write scripts in [Python].") == "python-language"


def test_a_word_keeps_its_own_neighbours_beside_one_of_the_same_term(linker, vectors):
    world = World(Dictionary.of([Entity(title=name) for name in ("Julia", "Judy", "Jules", "Jolie")], vectors))
    alone = linker.link(world, [marked("[Julie]")], Options("fast"))[0][0]
    beside = linker.link(world, [marked("[July]"), marked("[Julie]")], Options("fast"))[1][0]
    assert (beside.ids, beside.confidences) == (alone.ids, pytest.approx(alone.confidences, abs=1e-3))


def test_an_added_entity_is_as_popular_as_in_a_fresh_dictionary(linker, vectors):
    others = [Entity(title=f"Street {n}", description=f"Ada Quill lived at number {n}.") for n in range(30)]
    others.append(Entity(title="Ada Brook"))
    fresh = Dictionary.of([*others, Entity(title="Ada Quill")], vectors)
    edited = Dictionary.of(others, vectors).edited({"Ada Quill": Entity(title="Ada Quill")})
    ((expected,),), ((link,),) = (linker.link(World(d), [marked("[Ada]")], Options("fast")) for d in (fresh, edited))
    assert link.ids[0] == expected.ids[0] == "Ada Quill"
    assert link.confidences[0] == pytest.approx(expected.confidences[0], abs=0.1)


def test_the_papers_mode_reads_an_added_entity_beside_64_others(linker, vectors):
    rivers = Dictionary.of([Entity(title=f"Place {n}", description="By a river.") for n in range(70)], vectors)
    world = World(rivers.edited({"red": Entity(id="red", title="Red River", description="A river of the north.")}))
    assert answer(linker, world, "We crossed the [Red River].", "paper") == "red"


def test_matching_names_in_parts_changes_nothing(linker, world, example, monkeypatch):
    documents = [document.unlabelled() for document in example.documents]
    whole = linker.link(world, documents, Options("fast"))
    monkeypatch.setattr("worldlink.models.features._NAMES_AT_ONCE", 20)
    assert linker.link(world, documents, Options("fast")) == whole
