"""Whatever the bytes, a reading gives entities or an InputError. The named cases were found by fuzzing with atheris."""

import gzip
import random

import pytest
from pydantic import ValidationError

from worldlink.index.errors import InputError
from worldlink.index.formats import Columns

SEEDS = [
    b'id;name;aliases\n1;"Ash, white";a|b\n2;Elm;\n',
    b'{"id": 1, "name": "Ash", "aliases": ["a"]}\n{"title": "Elm", "metadata": {"n": 1.5}}\n',
    b'{"terms": [{"concept_id": "C1", "canonical_name": "Ash", "types": ["T"]}]}',
    b'{"worldlink_export":1}\n{"entity":{"title":"a"}}\n{"document":{"id":"d","text":"a"}}\n{"end":{}}\n',
    b'format-version: 1.2\n\n[Term]\nid: T:1\nname: ash {a} ! b\nsynonym: "a" EXACT []\nis_a: T:1\n',
    b'@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n<a> a s:Concept; s:prefLabel "Ash"@en; s:broader <a> .',
    b"<mediawiki><page><title>A</title><revision><text>[[b|''c'']]s {{d}}</text></revision></page></mediawiki>",
    gzip.compress(b"name\nAsh\n", mtime=0),
]


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_damage_is_read_or_refused(read, seed):
    content, randomness = SEEDS[seed], random.Random(seed)
    assert read(content).entities
    for _ in range(80):
        start, other = randomness.randrange(len(content)), randomness.randrange(len(content))
        patch = randomness.choice([b"", randomness.randbytes(1), content[other : other + 5]])
        try:
            result = read(content[:start] + patch + content[start + randomness.randrange(4) :])
        except InputError as error:
            assert error.detail.encode().endswith(b".")
        else:
            assert all(result.ids) and len(set(result.ids)) == len(result.ids) > 0


def test_a_brace_in_an_xml_namespace(refusal):
    assert refusal('<Ontology xmlns="http://example.org/{}"></Ontology>').code == "invalid_file"


@pytest.mark.parametrize("name", ["unicode_escape", "utf-7", "zlib", "undefined"])
def test_codecs_that_are_not_encodings_of_files(name):
    with pytest.raises(ValidationError, match="not an encoding"):
        Columns(encoding=name)


@pytest.mark.parametrize("name", ["unicode_escape", "zlib", "klingon"])
def test_nor_can_xml_declare_them(refusal, name):
    assert (
        "unknown encoding" in refusal(f'<?xml version="1.0" encoding="{name}"?><mediawiki>\\ud800</mediawiki>').detail
    )
