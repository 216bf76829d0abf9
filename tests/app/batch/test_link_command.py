import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from worldlink.app import limits
from worldlink.app.library import cached_world
from worldlink.app.schemas.link import LinkedDocument
from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.formats import write_export


def test_a_text_file_is_one_document_and_its_offsets_count_in_the_file(run, monkeypatch):
    text = "🌊 A herring gull\r\nsat on the tide mill.\r\n"
    Path("note.txt").write_bytes(text.encode())
    (answer,) = run("note.txt").answers
    found = [text[mention["start"] : mention["end"]] for mention in answer["mentions"]]
    assert (answer["id"], found) == ("note.txt", ["herring gull", "tide mill"])
    assert run("note.txt", "--format", "lines").best == run(stdin=text).best == [["2"], ["1"]]
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 30)
    ended = run("note.txt")
    assert ended.best == [["2"], ["1"]] and "each line is a document" in ended.said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_each_line_of_a_list_is_one_mention(run, encoding):
    Path("names.txt").write_bytes("sea mill\r\n\r\n  café möwe \r\n".encode(encoding))
    ended = run("names.txt", "--format", "names", "--top-k", "1", "--offsets", "utf8")
    assert (ended.status, ended.best) == (0, [["1"], ["3"]])
    assert [answer["id"] for answer in ended.answers] == ["names.txt:1", "names.txt:3"]
    assert all(len(LinkedDocument.model_validate(answer).mentions[0].candidates) == 1 for answer in ended.answers)


def test_marked_mentions_in_running_text(run):
    ended = run(stdin="🌊 A [[gull]] sat on the [[mill]] by Café Möwe.\n")
    ((_, text, mentions),) = (answer.values() for answer in ended.answers)
    assert (ended.best, text) == ([["2", "1"]], "🌊 A gull sat on the mill by Café Möwe.")
    assert [text[mention["start"] : mention["end"]] for mention in mentions] == ["gull", "mill"]


def test_json_lines_are_the_apis_documents(run):
    documents = [{"id": n, "text": "🌊 the sea mill", "mentions": [{"start": 7, "end": 15}]} for n in range(300)]
    Path("in.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, documents)).encode()))
    answers = run("in.jsonl.gz", "--offsets", "utf16").answers
    assert [answer["id"] for answer in answers] == list(range(300))
    assert {(m["start"], m["text"], m["entity"]["id"]) for a in answers for m in a["mentions"]} == {
        (7, "sea mill", "1")
    }


def test_a_folder_sets_aside_the_files_that_are_not_text(run):
    Path("notes/old").mkdir(parents=True)
    files = {"a.txt": b"A tide mill.", "b.pdf": b"%PDF-1.7", "old/c.md": b"A herring gull.", ".DS_Store": b"\1\2"}
    for name, content in files.items():
        Path("notes", name).write_bytes(content)
    ended = run("notes", "--to", "csv")
    assert (ended.status, "notes/b.pdf: It is not plain text" in ended.said) == (3, True)
    assert [row[:6] for row in ended.rows()] == [
        ["document", "start", "end", "text", "link_id", "link_title"],
        ["notes/a.txt", "2", "11", "tide mill", "1", "Tide mill"],
        ["notes/old/c.md", "2", "14", "herring gull", "2", "Herring gull"],
    ]
    assert run("notes/b.pdf").error.code == "unsupported_format"
    Path("all.json").write_text('[{"text": "A tide mill."}]')
    assert "not JSON Lines" in run("all.json").error.detail


def test_types_and_min_confidence(run):
    (mention,) = run("--type", "bird", "--min-confidence", "1", stdin="[[gull mill]]\n").answers[0]["mentions"]
    assert ([candidate["id"] for candidate in mention["candidates"]], mention["entity"]) == (["2"], None)


def test_bad_rows_are_set_aside_and_counted(run):
    good = b'{"text": "sea mill", "mentions": [{"start": 0, "end": 8}]}'
    bad = [b'{"text": "a", "mentions": [{"start": 0, "end": 9}]}', b"{broken", b'{"text": "\xff"}', b'{"a": 1}', b'"a"']
    ended = run("--rejects", "bad.jsonl", stdin=b"\n".join([good, *bad, good]))
    assert (ended.status, [answer["id"] for answer in ended.answers]) == (3, ["stdin:1", "stdin:7"])
    assert "Set aside in bad.jsonl: 5." in ended.said
    rejects = [json.loads(line) for line in Path("bad.jsonl").read_text().splitlines()]
    assert [reject["line"].encode(errors="surrogateescape") for reject in rejects] == bad
    assert (rejects[0]["id"], rejects[0]["code"]) == ("stdin:2", "span_outside_text")


def test_a_pipes_encoding_must_be_named(run):
    names = "[[Café Möwe]]\n[[sea mill]]\n".encode("cp1252")
    ended = run(stdin=names)
    assert ended.best == [["1"]] and "stdin:1: " in ended.said and "--encoding" in ended.said
    assert run("--encoding", "cp1252", stdin=names).best == [["3"], ["1"]]


def test_the_index_is_cached_by_contents_and_columns(run, tmp_path, monkeypatch):
    def built(*arguments, **options):
        assert run(*arguments, stdin="[[mill]]", **options).best
        return {path.stat().st_mtime_ns for path in tmp_path.glob("own-cache/dictionaries/*/snapshot")}

    monkeypatch.setattr(cached_world, "KEPT", 2)
    monkeypatch.setenv("WORLDLINK_CACHE", str(tmp_path / "own-cache"))
    first, content = built(), Path("harbour.csv").read_bytes()
    Path("copy.csv").write_bytes(content)
    assert built(dictionary="copy.csv") == first
    assert len(built("--columns", '{"id": ""}') - first) == 1
    Path("harbour.csv").write_bytes(content.replace(b"1,Tide", b"9,Tide"))
    assert run(stdin="[[sea mill]]").best == [["9"]]
    assert len(built()) == 2 and not built() & first


def test_an_exports_labels_count(run):
    entities = [Entity(id="1", title="Tide mill"), Entity(id="2", title="Herring gull")]
    labelled = [LabelledDocument(str(n), f"Old Bess, {n}", [Label(0, 8, "1")]) for n in range(3)]
    Path("world.jsonl").write_bytes(b"".join(write_export(entities, labelled)))
    for _ in ("built", "cached"):
        assert run(dictionary="world.jsonl", stdin="[[Old Bess]]").best == [["1"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--mode", "quick"], "'fast', 'balanced'"),
        (["--top-k", "65"], "--top-k"),
        (["--columns", "{"], "--columns"),
        (["--columns", '{"titel": "name"}'], "--columns 'titel'"),
        (["--columns", '{"title": "Name 2"}'], "'id', 'name'"),
        (["--encoding", "klingon"], "--encoding"),
        (["--sheet", "2"], "--name-column"),
        (["--name-column", "a", "--text-column", "b"], "Choose one"),
        (["-o", "links.xlsx"], ".csv"),
        (["-o", "nowhere/links.csv"], "no folder"),
        (["-o", "a", "--rejects", "a"], "also the output"),
    ],
)
def test_bad_options(run, arguments, message):
    assert message in run(*arguments, stdin="mill").error.detail


@pytest.mark.slow
@pytest.mark.usefixtures("run")
def test_answers_stream_before_the_input_ends():
    command = [sys.executable, "-m", "worldlink.app.cli", "link", "harbour.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"[[sea mill]]\n" * 256)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["mentions"][0]["entity"]["id"] == "1"
        process.communicate()
    assert process.returncode == 0
