import re
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labelled_worlds import shop
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Label, LabelledDocument, Mention
from worldlink.index.elastic import SearchConfig, SearchServer
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.models.detection.detector import screened
from worldlink.models.detection.words import survey_texts
from worldlink.models.linker import Linker, Observer, Options, World
from worldlink.models.trial import as_labels, measure_finding

FAST = Options("fast")
NAMES = [
    *("Marie Curie", "New York", "New York Times", "York", "Zürich", "北京大学", "北京", "Москва", "الرياض"),
    *("Neoplasm, Breast", "retina", "photosynthesis", "chronic wasting disease", "Model 3", "Model 5", "IL-12"),
    *("It", "Up", "Us", "Will", "Her", "May", "The Who"),
]


@pytest.fixture(scope="module")
def world(vectors, example_entities):
    coded = Entity(id="KX-204-B", title="Garden hose")
    return World(Dictionary.of([*example_entities, coded, *(Entity(title=name) for name in NAMES)], vectors))


def found(linker, world, text, types=()):
    (links,) = linker.link(world, [Document(text, types=types)], FAST)
    return [(text[link.start : link.end], link.ids[0] if link.accepted else None) for link in links]


@pytest.mark.parametrize(
    "marked",
    [
        "The thermometer held [mercury|mercury-element].",
        "A train to [ZURICH|Zürich], and a flight to [東京|tokyo].",
        "Screening for [breast neoplasms|Neoplasm, Breast] and for [retinal|retina] damage.",
        "Leaves need [photosythesis|photosynthesis].",
        "Games are written in [C++|cpp], and cells make [IL12|IL-12].",
        "Send two of [kx204b|KX-204-B], or [KX 204/B|KX-204-B], but not KX-205-B.",
        "I ordered a [model 5|Model 5], and not a Model 7.",
        "The [New York Times|New York Times] is printed in [New York|New York]. New ideas came.",
        "[Marie Curie|Marie Curie] won twice. Later [Curie|Marie Curie] taught, as did Pierre Curie.",
        "Deer get [chronic wasting disease|chronic wasting disease] ([CWD|chronic wasting disease]). "
        "[CWD|chronic wasting disease]-free herds are rare.",
        "The [International Space Station|iss] is large. A crew left for the [ISS|iss].",
        "It was up to us, and we will do it. Her neighbours may go there to hear [The Who|The Who].",
        "他在[北京大学|北京大学]读书，住在[北京|北京]。",
        "Он живёт в [Москве|Москва].",
        "سافر إلى [الرياض|الرياض] أمس",
        "Nothing here is in the dictionary.",
        "",
    ],
)
def test_what_is_found(linker, world, marked):
    mark = re.compile(r"\[(.*?)\|(.*?)]")
    assert found(linker, world, mark.sub(r"\1", marked)) == mark.findall(marked)


def test_the_next_text_sees_an_edit(linker, world):
    text = "Marie Curie never saw the Quillon Viaduct."
    edits = {"Marie Curie": None, "v": Entity(id="v", title="Quillon Viaduct")}
    assert found(linker, world, text) == [("Marie Curie", "Marie Curie")]
    assert found(linker, World(world.dictionary.edited(edits)), text) == [("Quillon Viaduct", "v")]


def test_a_search_server_finds_the_same(linker, world, example, search_server_url, search_prefix):
    snapshot, documents = world.dictionary.segments[0].snapshot, [Document(d.text) for d in example.documents]
    with closing(SearchServer(SearchConfig(search_server_url, prefix=search_prefix))) as server:
        server.build("world", "1", snapshot)
        served = World(Dictionary(snapshot, server.index("world", "1"), linker.vectors))
        here, there = ([*map(as_labels, linker.link(w, documents, FAST))] for w in (world, served))
    assert here == there
    assert any(here)


def test_only_entities_of_the_wanted_types_are_found(linker, world):
    text = "Apollo 13 flew over Tokyo."
    assert found(linker, world, text, ("place",)) == [("Tokyo", "tokyo")]
    assert found(linker, world, text, ("mission",)) == [("Apollo 13", "apollo-13")]
    assert found(linker, world, text, ("no such type",)) == []


def test_a_labelled_wording_is_found_until_its_label_is_removed(linker, world):
    label = LabelledDocument("a", "We toured the big outpost today.", [Label(10, 25, "iss")])
    taught, text = world.updated([label]), "Cargo left for the big outpost on Monday."
    assert found(linker, taught, text) == [("the big outpost", "iss")]
    assert found(linker, taught.updated([], [label]), text) == []


def test_sloppy_orders_are_found_in_a_catalogue(linker, vectors):
    catalogue = shop(families=12, messages=100, seed=101)
    documents = [Document(document.text) for document in catalogue.documents]
    links = linker.link(World(Dictionary.of(catalogue.entities, vectors)), documents, FAST)
    assert measure_finding(catalogue.documents, map(as_labels, links))["raw_f1"] > 65


TEXTS = st.lists(st.sampled_from([*NAMES, "Curie", "C++", "kx204b", " ", " (", ") ", ". ", "-"]) | st.text(max_size=4))


@given(texts=st.lists(TEXTS.map("".join), max_size=3))
def test_found_mentions_are_in_order_apart_and_linked_as_if_sent_alone(linker, world, texts):
    for text, links in zip(texts, linker.link(world, [Document(text) for text in texts], FAST), strict=True):
        assert all(0 <= link.start < link.end <= len(text) and text[link.start : link.end].strip() for link in links)
        assert all(earlier.end <= later.start for earlier, later in pairwise(links))
        for document in (Document(text), Document(text, [Mention(link.start, link.end) for link in links])):
            (alone,) = linker.link(world, [document], FAST)
            assert [(a.start, a.end) for a in alone] == [(link.start, link.end) for link in links]
            assert [a.confidences for a in alone] == [pytest.approx(link.confidences, abs=1e-3) for link in links]


def test_texts_with_and_without_mentions_share_a_batch(linker, world):
    documents = [Document("To Tokyo.", []), Document("To Tokyo."), Document("To Tokyo.", [Mention(0, 2)])]
    assert [[link.start for link in links] for links in linker.link(world, documents, FAST)] == [[], [3], [0]]


def test_searches_grow_with_the_words_even_where_every_run_is_a_name(linker, vectors):
    world = World(Dictionary.of([Entity(title=" ".join(["Buffalo"] * n)) for n in range(1, 13)], vectors))
    survey = survey_texts(world.dictionary, ["Buffalo " * 5000])
    assert 0 < len(screened(linker.model.detector.screen, world.dictionary, world.memory, survey).firsts) <= 3 * 5000


def test_a_name_is_found_across_the_blocks_of_a_long_text(linker, world, monkeypatch):
    monkeypatch.setattr("worldlink.models.detection.spans._WORDS_AT_ONCE", 5)
    assert found(linker, world, "She read the New York Times today. " * 20) == [("New York Times",) * 2] * 20


def test_too_many_found_mentions_are_refused(linker, world):
    with pytest.raises(InputError, match=r"limit of 2 .* in text 3"):
        linker.link(world, [Document("To Tokyo.")] * 4, replace(FAST, most_found=2))


def test_weights_without_a_detector_say_so(linker, world):
    unfinished = Linker(replace(linker.model, detector=None), linker.hardware, Observer())
    with pytest.raises(InputError, match="cannot find mentions"):
        unfinished.link(world, [Document("To Tokyo.")])
