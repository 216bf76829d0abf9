import gzip
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from worldlink.app.batch import cached_world
from worldlink.app.cli import app
from worldlink.app.schemas.link import LinkedDocument
from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.formats import write_export

DICTIONARY = """\
id,name,aliases,type,description
1,Tide mill,sea mill,building,A mill driven by the rise and fall of the tide
2,Herring gull,,bird,A large grey gull of harbours
3,Café Möwe,,building,A coffee house on the quay
"""


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def run(tmp_path, cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORLDLINK_CACHE", str(cache))
    (tmp_path / "harbour.csv").write_text(DICTIONARY, encoding="utf-8")

    def run(*arguments, dictionary="harbour.csv", stdin=None):
        result = CliRunner().invoke(app, ["link", dictionary, "--mode", "fast", *arguments], input=stdin)
        result.answers = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


def best(result):
    return [[mention["candidates"][0]["id"] for mention in answer["mentions"]] for answer in result.answers]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_line_of_a_list_is_one_mention(run, tmp_path, encoding):
    (tmp_path / "names.txt").write_bytes("sea mill\r\n\r\n  café möwe \r\n".encode(encoding))
    result = run("names.txt", "--top-k", "1")
    assert result.exit_code == 0
    assert [answer["id"] for answer in result.answers] == ["names.txt:1", "names.txt:3"]
    assert [answer["mentions"][0]["entity"]["title"] for answer in result.answers] == ["Tide mill", "Café Möwe"]
    assert all(len(LinkedDocument.model_validate(answer).mentions[0].candidates) == 1 for answer in result.answers)


def test_marked_mentions_in_running_text(run):
    result = run(stdin="A quiet day.\n🌊 A [[herring gull]] sat on the [[tide mill]].\n")
    assert best(result) == [[], ["2", "1"]]
    text, mentions = result.answers[1]["text"], result.answers[1]["mentions"]
    assert text == "🌊 A herring gull sat on the tide mill."
    assert [text[mention["start"] : mention["end"]] for mention in mentions] == ["herring gull", "tide mill"]


def test_json_lines_are_the_apis_documents(run, tmp_path):
    documents = [{"id": n, "text": "🌊 the sea mill", "mentions": [{"start": 7, "end": 15}]} for n in range(300)]
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, documents)).encode()))
    result = run("in.jsonl.gz", "--offsets", "utf16")
    assert [answer["id"] for answer in result.answers] == list(range(300))
    assert {(m["start"], m["text"], m["entity"]["id"]) for a in result.answers for m in a["mentions"]} == {
        (7, "sea mill", "1")
    }


def test_types_and_min_confidence(run):
    (mention,) = run("--type", "bird", "--min-confidence", "1", stdin="gull mill\n").answers[0]["mentions"]
    assert ([candidate["id"] for candidate in mention["candidates"]], mention["entity"]) == (["2"], None)


def test_bad_rows_are_set_aside_and_counted(run, tmp_path):
    good = b'{"text": "sea mill", "mentions": [{"start": 0, "end": 8}]}'
    bad = [
        b'{"text": "a", "mentions": [{"start": 0, "end": 9}]}',
        b"{broken",
        b'{"text": "\xff"}',
        b'{"text": "a"}',
        b"7",
    ]
    result = run("--rejects", "bad.jsonl", stdin=b"\n".join([good, *bad, good]))
    assert (result.exit_code, [answer["id"] for answer in result.answers]) == (3, ["stdin:1", "stdin:7"])
    assert "Rows set aside in bad.jsonl: 5." in result.stderr
    rejects = [json.loads(line) for line in (tmp_path / "bad.jsonl").read_text().splitlines()]
    assert [reject["line"].encode(errors="surrogateescape") for reject in rejects] == bad
    assert (rejects[0]["id"], rejects[0]["code"]) == ("stdin:2", "span_outside_text")


def test_another_encoding_must_be_named(run):
    names = "Café Möwe\nsea mill\n".encode("cp1252")
    result = run(stdin=names)
    assert best(result) == [["1"]]
    assert "stdin:1: " in result.stderr and "--encoding" in result.stderr
    assert best(run("--encoding", "cp1252", stdin=names)) == [["3"], ["1"]]


def test_unmarked_sentences_get_a_warning(run):
    assert "Mark its mentions" in run(stdin="The old mill by the sea has stood there for as long as the gulls.").stderr


def test_the_index_is_cached_by_contents_and_columns(run, tmp_path, monkeypatch):
    monkeypatch.setattr(cached_world, "KEPT", 2)

    def built(*arguments, **options):
        assert best(run(*arguments, stdin="mill", **options))
        return {path.stat().st_mtime_ns for path in (cache / "dictionaries").glob("*/snapshot")}

    cache = tmp_path / "own-cache"
    monkeypatch.setenv("WORLDLINK_CACHE", str(cache))
    first = built()
    (tmp_path / "copy.csv").write_text(DICTIONARY, encoding="utf-8")
    assert built(dictionary="copy.csv") == first
    assert len(built("--columns", '{"id": ""}') - first) == 1
    (tmp_path / "harbour.csv").write_text(DICTIONARY.replace("1,Tide", "9,Tide"), encoding="utf-8")
    assert best(run(stdin="sea mill")) == [["9"]]
    assert len(built()) == 2 and not built() & first


def test_an_exports_labels_count(run, tmp_path):
    entities = [Entity(id="1", title="Tide mill"), Entity(id="2", title="Herring gull")]
    labelled = [LabelledDocument(str(n), f"Old Bess, {n}", [Label(0, 8, "1")]) for n in range(3)]
    (tmp_path / "world.jsonl").write_bytes(b"".join(write_export(entities, labelled)))
    for _ in ("built", "cached"):
        assert best(run(dictionary="world.jsonl", stdin="Old Bess")) == [["1"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--mode", "quick"], "'fast', 'balanced'"),
        (["--top-k", "65"], "--top-k"),
        (["--columns", "{"], "--columns"),
        (["--columns", '{"titel": "name"}'], "--columns 'titel'"),
        (["--columns", '{"title": "Name 2"}'], "'id', 'name'"),
        (["--encoding", "klingon"], "--encoding"),
    ],
)
def test_bad_options(run, arguments, message):
    assert message in run(*arguments, stdin="mill").exception.detail


def test_rejects_never_overwrite_an_input(run, tmp_path):
    assert run("--rejects", "harbour.csv", stdin="mill").exit_code == 2
    assert (tmp_path / "harbour.csv").read_text(encoding="utf-8") == DICTIONARY


@pytest.mark.slow
@pytest.mark.usefixtures("run")
def test_answers_stream_before_the_input_ends():
    command = [sys.executable, "-m", "worldlink.app.cli", "link", "harbour.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"sea mill\n" * 256)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["mentions"][0]["entity"]["id"] == "1"
        process.communicate()
    assert process.returncode == 0
