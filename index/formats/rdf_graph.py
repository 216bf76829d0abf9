"""The statements of a Turtle or RDF/XML file that bear on a dictionary, by subject."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyoxigraph

from worldlink.index.errors import InputError
from worldlink.index.formats import rdf_vocabulary as vocabulary
from worldlink.index.formats.limits import MAX_RDF_TRIPLE_TERMS, MB, past_limit
from worldlink.index.formats.source import Source
from worldlink.index.formats.xml_files import check_xml, xml_chunks

# Stands in for the address of a file that names no base, and is taken off again.
_NO_BASE = "file:///"


class Value(NamedTuple):
    text: str
    language: str | None
    """None for a resource, whose id `text` then is."""

    @classmethod
    def of_text(cls, text: str, language_tag: str | None) -> Value:
        return cls(text.strip(), (language_tag or "").partition("-")[0].lower())


Statements = dict[str, list[Value]]
Graph = dict[str, Statements]


def turtle_graph(source: Source) -> Graph:
    return _graph(_turtle_chunks(source), pyoxigraph.RdfFormat.TURTLE)


def rdf_xml_graph(source: Source) -> Graph:
    return _graph(_rdf_xml_chunks(source), pyoxigraph.RdfFormat.RDF_XML)


def _rdf_xml_chunks(source: Source) -> Iterator[bytes]:
    # Oxigraph picks entities out of a DOCTYPE loosely, even from its comments, so it gets only those that were checked.
    skip, entities = check_xml(source)
    escapes = str.maketrans({'"': "&quot;", "<": "&lt;", ">": "&gt;"})
    declarations = "".join(f'<!ENTITY {name} "{value.translate(escapes)}">' for name, value in entities.items())
    yield f"<!DOCTYPE RDF [{declarations}]>".encode() if entities else b""
    for chunk in map(str.encode, xml_chunks(source)):
        yield chunk[skip:]
        skip = max(0, skip - len(chunk))


def _turtle_chunks(source: Source) -> Iterator[bytes]:
    # Oxigraph recurses through nested triple terms, and some thousands overflow its stack. Telling their depth takes
    # a second parser, but dictionaries have next to none, so their number is bounded instead.
    triple_terms, last = 0, ""
    with source.text() as text:
        for chunk in iter(lambda: text.read(MB), ""):
            triple_terms += (last + chunk).count("<<(")
            if triple_terms > MAX_RDF_TRIPLE_TERMS:
                raise past_limit(f"The file has over {MAX_RDF_TRIPLE_TERMS} triple terms, <<( … )>>. Leave them out.")
            last = chunk[-2:]
            yield chunk.encode()


def _graph(chunks: Iterator[bytes], syntax: pyoxigraph.RdfFormat) -> Graph:
    graph: Graph = defaultdict(dict)
    properties = {pyoxigraph.NamedNode(iri): iri for iri in vocabulary.PROPERTIES}
    stream = io.BufferedReader(_Chunks(chunks))
    try:
        # Lenient, since real vocabularies have spaces in their IRIs and odd language tags.
        for triple in pyoxigraph.parse(stream, syntax, base_iri=_NO_BASE, lenient=True):
            if (predicate := properties.get(triple.predicate)) and (value := _value(triple.object)):
                graph[_id(triple.subject)].setdefault(predicate, []).append(value)
    except (SyntaxError, MemoryError) as error:
        cause = re.sub(r"^Parser error ", "", str(error.args[0]))[:300]
        raise InputError("invalid_file", f"The file is not valid {syntax.name}: {cause}. Mend it there.") from None
    return dict(graph)


def _value(term: Any) -> Value | None:
    if isinstance(term, pyoxigraph.Literal):
        return Value.of_text(term.value, term.language) if term.value.strip() else None
    return None if isinstance(term, pyoxigraph.Triple) else Value(_id(term), None)


def _id(term: Any) -> str:
    return str(term) if isinstance(term, pyoxigraph.BlankNode) else term.value.removeprefix(_NO_BASE)


class _Chunks(io.RawIOBase):
    """A file made of chunks: Oxigraph wants one, in UTF-8 and with no byte-order mark."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._chunk = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._chunk.readinto(buffer):
            return count
        self._chunk = io.BytesIO(next(self._chunks, b""))
        return self._chunk.readinto(buffer)
