"""What the shipped weights must get right in catalogues and in very small dictionaries."""

import pytest

from labelled_worlds import shop
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Mention
from worldlink.index.entity import Entity
from worldlink.models.linker import Options, World
from worldlink.models.trial import Trial

pytestmark = pytest.mark.parametrize("mode", ["fast", "balanced"])
PHONES = [f"Norvo Kite {model} phone {size} GB" for model in (4, 5) for size in (64, 128, 256)]


@pytest.fixture
def link(linker, mode):
    def link(entities, marked):
        entities = [Entity(title=entity) if isinstance(entity, str) else entity for entity in entities]
        start, end = marked.index("["), marked.index("]") - 1
        document = Document(marked.replace("[", "").replace("]", ""), [Mention(start, end)])
        return linker.link(World(Dictionary.of(entities, linker.vectors)), [document], Options(mode))[0][0]

    return link


def answer(link):
    return link.ids[0] if link.accepted else None


def test_a_catalogue_is_linked_well_and_knows_its_doubts(linker, mode):
    _, figures = Trial(shop(families=20, messages=200, seed=101)).run(linker, mode, raw_text=False)
    assert figures["recall@16"] > 97
    assert figures["unnormalized"] > 70
    assert figures["ece"] < 10
    assert figures["auto95"] > 45


@pytest.mark.parametrize("written", ["KX-204-B", "kx204b", "KX 204 B", "kx/204/b", "KX_204.B"])
def test_a_code_links_however_it_is_punctuated(link, written):
    hoses = [Entity(id=code, title="Garden hose") for code in ("KX-204-A", "KX-204-B", "KX-240-B", "KX-2040-B")]
    linked = link(hoses, f"Please send two of [{written}].")
    assert answer(linked) == "KX-204-B"
    assert linked.confidences[0] > 0.8


def test_an_ontologys_id_is_a_code(link):
    terms = [Entity(id="GO:0006915", title="apoptotic process"), Entity(id="GO:0006914", title="autophagy")]
    assert answer(link(terms, "The genes are annotated with [GO_0006915].")) == "GO:0006915"


@pytest.mark.parametrize("text", ["my [kite5 128gb] broke", "[128 GB Norvo Kite 5]", "the [kite 5] (128 GB) is late"])
def test_sizes_and_versions_pick_the_variant(link, text):
    assert answer(link(PHONES, text)) == "Norvo Kite 5 phone 128 GB"


def test_variants_that_the_text_cannot_tell_apart_share_the_probability(link):
    linked = link(PHONES, "Is the [Norvo Kite 5] in stock?")
    assert set(linked.ids[:3]) == set(PHONES[3:])
    assert all(0.15 < confidence < 0.5 for confidence in linked.confidences[:3])


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (["Model 3", "Roadster", "Cybertruck"], "I ordered a [Model 5]."),
        (["IL-2", "TNF", "interferon gamma"], "The cells made [IL-12]."),
        (["IL-12", "TNF", "interferon gamma"], "The cells made [IL-2]."),
        (PHONES, "Is the [Norvo Kite 7 phone 512 GB] in stock?"),
    ],
)
def test_a_near_name_is_not_the_same_thing(link, names, text):
    assert answer(link(names, text)) is None


@pytest.mark.parametrize("text", ["She ate a [sandwich].", "We crossed the [Red Sea].", "It was by [John Smith]."])
@pytest.mark.parametrize("only", ["Red Square", "Adam Smith"])
def test_being_the_only_candidate_is_no_evidence(link, only, text):
    assert answer(link([only], text)) is None
    assert answer(link([only], f"We spoke of [{only}].")) == only


@pytest.mark.parametrize("person", ["Marie Curie", "Pierre Curie"])
def test_a_surname_follows_the_full_name(link, person):
    text = f"{person} came to the laboratory in the spring. The work was slow, and years later [Curie] wrote of it."
    assert answer(link(["Marie Curie", "Pierre Curie", "Eve Curie"], text)) == person


@pytest.mark.parametrize("body", ["American Bar Association", "American Bankers Association"])
@pytest.mark.parametrize("definition", ["", " (ABA)"])
def test_an_acronym_follows_the_full_name(link, body, definition):
    text = f"The {body}{definition} met in June. A speaker said that the [ABA] would publish a report."
    assert answer(link(["American Bar Association", "American Bankers Association"], text)) == body
