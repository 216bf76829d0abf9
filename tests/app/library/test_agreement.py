"""Every way in gives the answers of POST /link."""

import json
from pathlib import Path

import pytest
import spacy
from typer.testing import CliRunner

import worldlink
from worldlink.app.cli import app

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize("where", ["in this process", "on a service"])
@pytest.mark.parametrize("mentions", ["given", "found"])
def test_python_spacy_and_the_command_agree_with_the_api(api, url, user_folder, where, mentions):
    file = EXAMPLES / "entities.jsonl"
    worldlink.Client(url).create_world("example", file).close()
    dictionary = str(file) if where == "in this process" else f"{url}/worlds/example"
    documents = [json.loads(line) for line in (EXAMPLES / "eval.jsonl").read_text().splitlines()]
    documents = [{"text": d["text"], "mentions": d["mentions"] if mentions == "given" else None} for d in documents]
    replies = [api.ok("POST", "/link", json={"world": "example", **document}) for document in documents]
    expected = [[comparable(mention, close_to) for mention in reply["mentions"]] for reply in replies]
    assert sum(map(len, expected)) >= len(documents) / 2

    with worldlink.load(dictionary) as world:
        assert [[comparable(m.model_dump()) for m in world.link(**d)] for d in documents] == expected

    written = CliRunner().invoke(app, ["link", dictionary], input="\n".join(map(json.dumps, documents))).stdout
    assert [list(map(comparable, json.loads(line)["mentions"])) for line in written.splitlines()] == expected

    nlp = spacy.blank("en")
    nlp.add_pipe("worldlink", config={"dictionary": dictionary})
    docs = [nlp.make_doc(document["text"]) for document in documents]
    for doc, document in zip(docs, documents, strict=True):
        if mentions == "given":
            doc.ents = [doc.char_span(m["start"], m["end"], "THING") for m in document["mentions"]]
    in_spacy = [[comparable(span._.link.model_dump()) for span in doc.ents] for doc in nlp.pipe(docs)]
    assert in_spacy == [[m for m in found if m["entity"] or mentions == "given"] for found in expected]


@pytest.mark.slow
def test_the_model_that_adapt_wrote_can_be_used(user_folder):
    dictionary, runner = str(EXAMPLES / "entities.jsonl"), CliRunner()
    runner.invoke(app, ["adapt", dictionary, "--out", "model", "--max-seconds", "1"], catch_exceptions=False)
    base, adapted = (
        comparable(worldlink.load(dictionary, model=model).link_names(["Mercury"], mode="paper")[0].model_dump())
        for model in (None, "model")
    )
    written = runner.invoke(
        app, ["link", dictionary, "--model", "model", "--mode", "paper"], input="[[Mercury]]"
    ).stdout
    assert comparable(json.loads(written)["mentions"][0]) == adapted != base


def close_to(confidence):
    return pytest.approx(confidence, abs=0.001)


def comparable(mention, confidence=float):
    return {
        "place": (mention["start"], mention["end"], mention["text"]),
        "entity": mention["entity"] and mention["entity"]["id"],
        "candidates": [(c["id"], c["title"], confidence(c["confidence"])) for c in mention["candidates"]],
    }
