import bz2
import gzip

import pytest

from worldlink.index.formats import limits

RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#">
<s:Concept rdf:about="urn:a"><s:prefLabel>{}</s:prefLabel></s:Concept></rdf:RDF>"""
WIKI = "<mediawiki><page><title>{}</title></page></mediawiki>"
MULTIPLYING = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.fixture
def small_allowance(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_ALLOWANCE", limits.MB)


@pytest.mark.usefixtures("small_allowance")
def test_a_file_that_unpacks_to_too_much(refusal, zipped):
    text = b"name\n" + b"a" * (4 * limits.MB)
    for packed in (gzip.compress(text), bz2.compress(text), zipped({"a": text}), zipped({"xl/workbook.xml": text})):
        assert "unpacks to over" in refusal(packed).detail
    assert "unpacks to over" in refusal(zipped({str(n): gzip.compress(text[: limits.MB]) for n in range(4)})).detail


@pytest.mark.usefixtures("small_allowance")
def test_reading_twice_does_not_count_twice(read):
    assert read(bz2.compress(b"name,alias,text\nAsh,a," + b"a" * (limits.MB - 100))).titles == ["Ash"]


def test_archives_within_archives(refusal, zipped):
    assert "packed more than 3 times" in refusal(gzip.compress(zipped({"a": gzip.compress(zipped({"b": "x"}))}))).detail
    assert "10,000 files" in refusal(zipped({str(n): "" for n in range(10_001)})).detail


@pytest.mark.parametrize(
    "content",
    [
        "[" * 100_000,
        '{"title": "a"}\n{"title": "b", "metadata": {"a": ' + "[" * 70 + "]" * 70 + "}}",
        RDF.format("<a>" * 300),
        WIKI.format("<a>" * 300),
        "@prefix : <urn:> . :a :b " + "<<( :a :b " * 100_000,
        f"<!DOCTYPE r [{MULTIPLYING}]>" + RDF.format("&e9;"),
        f"<!DOCTYPE r [{MULTIPLYING}]>" + WIKI.format("&e9;"),
        '<!DOCTYPE r [<!ENTITY a "&b;&b;"><!ENTITY b "x">]>' + WIKI.format("&a;"),
        "name" + ",a" * 20_000,
    ],
    ids=["json", "jsonl", "rdf", "wiki", "turtle", "rdf-entities", "wiki-entities", "entity-used-early", "columns"],
)
def test_nesting_entities_and_width(refusal, content):
    assert refusal(content).code == "file_too_large"


@pytest.mark.parametrize("body", [RDF, WIKI])
def test_external_entities_are_never_read(refusal, tmp_path, body):
    private = tmp_path / "private.txt"
    private.write_text("not for uploads")
    error = refusal(f'<!DOCTYPE r [<!ENTITY x SYSTEM "{private.as_uri()}">]>' + body.format("&x;"))
    assert "never read" in error.detail


def test_entities_in_a_comment_are_not_expanded(read):
    doctype = f'<!DOCTYPE r [<!ENTITY e9 "Ash"><!-- {MULTIPLYING} -->]>'
    assert read(doctype + RDF.format("&e9;")).titles == ["Ash"]


@pytest.mark.parametrize(
    ("module", "content"), [("source", "name\n" + "a" * 2000), ("json_stream", '["' + "a" * 2000 + '"]')]
)
def test_one_endless_record(refusal, monkeypatch, module, content):
    monkeypatch.setattr(f"worldlink.index.formats.{module}.MAX_RECORD_CHARACTERS", 1000)
    assert refusal(content).code == "file_too_large"
