import multiprocessing
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import worldlink
from worldlink.app import limits
from worldlink.app.library.arguments import check, link_options
from worldlink.app.library.world import batches

pytestmark = pytest.mark.usefixtures("user_folder")


@pytest.fixture(params=["in this process", "on a service"])
def world(request, entities):
    dictionary = entities if request.param == "in this process" else f"{request.getfixturevalue('url')}/worlds/w"
    with worldlink.load(dictionary) as world:
        yield world


def test_linking(world):
    (mention,) = world.link("A drop of quicksilver.", [(10, 21)], top_k=1)
    assert (mention.text, mention.entity.id, len(mention.candidates)) == ("quicksilver", "Hg", 1)
    assert world.entity(mention.entity.id).aliases == ["quicksilver"]
    assert "p5" in [mention.entity.id for mention in world.link("We saw Jupiter rise.") if mention.entity]
    assert world.link("Jupiter", []) == []
    assert world.link("quicksilver", [(0, 11)], explain=True)[0].entity.explanation.name == "quicksilver"
    assert world.link("🌊 Mercury", [{"start": 3, "end": 10}], offsets="utf16", types=["planet"])[0].entity.id == "p1"

    names = world.link_names(["Mars", " ", None, float("nan"), " iron\n", "Mars"], mode="fast")
    assert [mention and mention.entity.id for mention in names] == ["p4", None, None, None, "Fe", "p4"]

    documents = ({"id": n, "text": "Gold", "mentions": [(0, 4)]} for n in range(10**9))
    answers = world.link_many(documents, mode="fast")
    assert [next(answers).id for _ in range(300)] == list(range(300))


def test_faults_read_the_same_everywhere(world):
    late = ["Mars"] * 300 + [{"text": "a", "mentions": [(0, 2)]}]
    for call, code, words in [
        (lambda: world.link("a", [(0, 2)]), "span_outside_text", "Mention 1 (0 to 2)"),
        (lambda: world.link("a", topk=1), "invalid_request", "`topk`"),
        (lambda: world.link("a", [(0, 1)] * (limits.MENTIONS + 1)), "too_many_mentions", "Split"),
        (lambda: list(world.link_many(late, mode="fast")), "span_outside_text", "document 301"),
        (lambda: list(world.link_many("Mars")), "invalid_request", "in a list"),
        (lambda: world.entity("Pluto"), "entity_not_found", "'Pluto'"),
    ]:
        with pytest.raises(worldlink.WorldlinkError) as raised:
            call()
        assert raised.value.code == code and words in raised.value.detail


def test_a_forked_process_can_link(world):
    """The cross-encoder's threads and the client's sockets stay with the parent."""

    def link():
        return world.link("Mercury", [(0, 7)], mode="thorough")

    expected = link()
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(link() != expected), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0 and link() == expected


def test_a_file_with_columns(user_folder):
    (user_folder / "birds.csv").write_text("a,b\nHerring gull,Larus argentatus\n")
    with worldlink.load("birds.csv", columns={"title": "b", "aliases": "a"}) as world:
        assert world.link_names(["herring gull"])[0].entity.title == "Larus argentatus"


@pytest.mark.parametrize(
    ("dictionary", "options", "words"),
    [
        ("missing.csv", {}, "no dictionary at"),
        ([], {}, "no entities"),
        ({"Mars": "A planet"}, {}, "got a dict"),
        (["Mars", {"title": "Venus", "synonyms": []}], {}, "`synonyms` of entity 2"),
        (["Mars"], {"model": "."}, "worldlink adapt"),
        ("http://127.0.0.1:1/birds.csv", {}, "/worlds/NAME"),
        ("http://127.0.0.1:1/worlds/w", {"model": "."}, "Leave out"),
    ],
)
def test_what_cannot_be_loaded(dictionary, options, words):
    with pytest.raises(worldlink.WorldlinkError, match=words):
        worldlink.load(dictionary, **options)


@given(st.lists(st.sampled_from([0, 1, 100, 255, 257, limits.MENTIONS]), max_size=8))
def test_batches_keep_the_order_and_fit_in_a_request(counts):
    one = check({"text": "a", "mentions": [(0, 1)]}, link_options({}))
    documents = [one._replace(sent=one.sent.model_copy(update={"mentions": one.sent.mentions * n})) for n in counts]
    cut = [[len(d.sent.mentions) for d in batch] for batch in batches(documents, lambda document: document)]
    assert [count for batch in cut for count in batch] == counts
    assert all(batch and sum(batch) <= limits.MENTIONS for batch in cut)


def test_importing_the_package_imports_nothing_else():
    code = "import sys, worldlink; print({'numpy', 'pydantic', 'worldlink.app'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert all(getattr(worldlink, name).__name__ == name for name in worldlink.__all__)
