import json
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from typer.testing import CliRunner

from labelled_worlds import as_json, write
from worldlink.app.cli import app
from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity


def run(*arguments):
    return CliRunner().invoke(app, ["eval", *map(str, arguments), "--mode=fast"])


def figures(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture
def folder(example, tmp_path):
    return Path(write(example, tmp_path / "example"))


def test_confidence_and_raw_text_are_measured_and_a_threshold_is_suggested(folder):
    results = figures(folder, "--precision=0.9")
    mean = results["overall"]["mean"]
    assert mean["null_f1"] is None
    assert 0 < mean["ece"] < 50 < mean["raw_f1"]
    assert f"set min_confidence to {results['suggestion']['min_confidence']}" in run(folder, "--precision=0.9").stdout
    assert "raw_f1" not in figures(folder, "--no-raw-text")["overall"]["mean"]


def test_removed_entities_call_for_null(folder):
    mean = figures(folder, "--remove=0.5")["overall"]["mean"]
    assert mean["mentions"] < 23
    assert mean["null_f1"] > 0


def test_labels_are_remembered_but_never_those_that_are_asked_about(example, tmp_path):
    taught, asked = ([LabelledDocument("", f"Big Tin Can {word}.", [Label(0, 11, "iss")])] for word in ("rose", "fell"))
    folder = Path(write(replace(example, documents=taught), tmp_path / "world"))
    assert "Add an eval.jsonl" in str(run(folder, "--labels=5").exception)
    (folder / "eval.jsonl").write_text(json.dumps(as_json(asked)[0]))
    assert [figures(folder, f"--labels={count}")["overall"]["mean"]["linked"] for count in (0, 5)] == [0, 100]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_the_report_needs_no_other_file_and_keeps_text_as_text(example, tmp_path):
    markup = "<script>&amp;</script>"
    wrong = LabelledDocument("", f"Tokyo {markup} 東京", [Label(0, 5, "<img src=x>")])
    world = replace(example, entities=[*example.entities, Entity(title="<img src=x>")], documents=[wrong])
    assert run(write(world, tmp_path / "world"), "--html", tmp_path / "report.html").exit_code == 0
    page = Page(tmp_path / "report.html")
    assert {"svg", "circle", "mark"} <= page.tags
    assert not page.tags & {"script", "img", "link"}
    assert not page.attributes & {"src", "href"}
    assert wrong.text in page.text


def test_the_papers_systems_keep_the_papers_columns(folder):
    assert "ece" not in figures(folder, "--system=bm25")["overall"]["mean"]
    assert run(folder, "--system=bm25", "--labels=5").exit_code == 2
