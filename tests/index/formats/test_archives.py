import bz2
import gzip
import lzma
import subprocess
import sys

import pytest

TREES = b"name,type\nAsh,tree\nElm,tree\n"


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_files(read, refusal, zipped, compress):
    assert read(compress(TREES)).titles == ["Ash", "Elm"]
    assert read(compress(zipped({"trees.csv.x": compress(TREES)}))).titles == ["Ash", "Elm"]
    assert "trees.z cannot be unpacked" in refusal(compress(TREES)[:-9], "trees.z").detail


def test_the_files_of_a_zip_make_one_dictionary(read, zipped):
    files = {"a/trees.csv": TREES, "a/birds.json": '["Wren"]', "a/README.txt": "Hello", "a/map.png": bytes(range(99))}
    result = read(zipped(files | {"__MACOSX/a/._trees.csv": "junk", "a/.hidden": "junk"}))
    assert result.titles == ["Wren", "Ash", "Elm"]
    assert [skipped.examples for skipped in result.report.skipped] == [["a/README.txt"], ["a/map.png"]]


def test_errors_in_a_zip_name_the_file(refusal, zipped):
    assert refusal(zipped({"a.csv": TREES, "b.json": "[{"})).detail.startswith("b.json: Line 1")
    twice = {"a.csv": "id,name\n1,Ash\n", "b.csv": "id,name\n1,Elm\n"}
    assert "Row 2 of b.csv repeats the id '1' of row 2 of a.csv" in refusal(zipped(twice)).detail
    assert refusal(zipped({})).code == "empty_dictionary"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<!DOCTYPE html><html><body>Sign in</body></html>", "a web page"),
        ("<?xml version='1.0'?><trees><tree/></trees>", "XML, but not"),
        ("Prefix(:=<https://example.org/>)\nOntology()", "functional"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("%PDF-1.7\n", "a document"),
        (bytes(range(256)), "not text"),
        (b"trees.csv".ljust(257, b"\0") + b"ustar", "tar archive"),
    ],
)
def test_other_formats_are_named_and_refused(refusal, content, cause):
    error = refusal(content, "trees.csv")
    assert error.code == "unsupported_format"
    assert cause in error.detail


@pytest.mark.slow
def test_a_formats_library_loads_only_when_it_is_used():
    libraries = {"chardet", "ijson", "mwparserfromhell", "obonet", "openpyxl", "pyoxigraph"}
    code = "import sys, worldlink.index.formats; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "worldlink.index.formats" in loaded
    assert not libraries.intersection(loaded)
