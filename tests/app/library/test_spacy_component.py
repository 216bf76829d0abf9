import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.util import ignore_error

import worldlink

pytestmark = pytest.mark.usefixtures("user_folder")

PATTERNS = [
    {"label": "STUFF", "pattern": "quicksilver", "id": "ruled"},
    {"label": "SKY", "pattern": "Mercury"},
    {"label": "STUFF", "pattern": "Jupiter Brewing Company"},
    {"label": "DRINK", "pattern": "tea"},
    {"label": "STUFF", "pattern": [{"IS_SPACE": True}]},
]


@pytest.fixture
def pipeline(entities):
    def pipeline(ruler=True, **config):
        nlp = spacy.blank("en")
        if ruler:
            nlp.add_pipe("entity_ruler").add_patterns(PATTERNS)
        nlp.add_pipe("worldlink", config={"dictionary": entities, "mode": "fast"} | config)
        return nlp

    return pipeline


def links(doc):
    return [(span.text, span.label_, span.kb_id_) for span in doc.ents]


def test_the_pipelines_entities_get_ids(pipeline):
    doc = pipeline(label_types={"SKY": ["planet"], "DRINK": ["drink"]})("🌊 Mars, Mercury, quicksilver\n\nand tea")
    assert links(doc) == [
        ("Mercury", "SKY", "p1"),
        ("quicksilver", "STUFF", "Hg"),
        ("\n\n", "STUFF", ""),
        ("tea", "DRINK", "NIL"),
    ]
    assert (doc.ents[1].id_, doc.ents[1]._.link.entity.title, doc[:1]._.link) == ("ruled", "Mercury (element)", None)


def test_with_no_tagger_it_finds_its_own(pipeline):
    nlp = pipeline(ruler=False)
    assert links(nlp("We saw Jupiter rise.")) == [("Jupiter", "ENTITY", "p5")]
    assert links(nlp("")) == []


def test_found_entities_give_way_to_the_pipelines(pipeline):
    doc = pipeline(find=True, label="FOUND")("The Jupiter Brewing Company saw Mars.")
    assert [link[:2] for link in links(doc)] == [("Jupiter Brewing Company", "STUFF"), ("Mars", "FOUND")]


def test_pipe_sends_batches_to_a_service(pipeline, api, url):
    texts = [f"{n} drops of quicksilver" if n % 2 else "nothing" for n in range(40)]
    docs = pipeline(dictionary=f"{url}/worlds/w").pipe(texts, batch_size=20)
    assert [[span.kb_id_ for span in doc.ents] for doc in docs] == [[], ["Hg"]] * 20
    (count,) = (line for line in api.get("/metrics").text.splitlines() if "_count" in line and "/link/batch" in line)
    assert count.endswith(" 2.0")


def test_errors_go_to_the_pipelines_handler(pipeline, url):
    nlp = pipeline(dictionary=f"{url}/worlds/missing")
    with pytest.raises(worldlink.WorldlinkError, match="'missing'"):
        list(nlp.pipe(["Mercury"]))
    nlp.set_error_handler(ignore_error)
    assert list(nlp.pipe(["Mercury"])) == []


def test_pipelines_and_docs_can_be_saved_and_sent_to_other_processes(pipeline):
    nlp, text = pipeline(mode="thorough"), "A drop of quicksilver"
    expected = nlp(text).ents[0]._.link
    nlp.to_disk("saved")
    stored = DocBin(docs=[nlp(text)], store_user_data=True).to_bytes()
    for doc in [
        spacy.load("saved")(text),
        pickle.loads(pickle.dumps(nlp))(text),
        *DocBin().from_bytes(stored).get_docs(nlp.vocab),
        *nlp.pipe([text] * 2, n_process=2, batch_size=1),
    ]:
        assert (doc.ents[0].kb_id_, doc.ents[0]._.link) == ("Hg", expected)


def test_a_bad_option_shows_when_the_component_is_added(pipeline):
    with pytest.raises(worldlink.WorldlinkError, match="`mode`"):
        pipeline(mode="quick")


@pytest.mark.slow
def test_spacy_finds_it_without_importing_the_linker():
    code = "import spacy, sys; print(spacy.blank('en').has_factory('worldlink'), 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True False\n"
