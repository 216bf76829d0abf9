"""XML, streamed. `check_xml` goes over a file before any library builds something from it."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, XMLPullParser
from xml.parsers import expat

from worldlink.index.errors import InputError
from worldlink.index.formats import limits
from worldlink.index.formats.source import Source, is_file_encoding


def xml_chunks(source: Source) -> Iterator[str]:
    """The text without its declaration, whose encoding no longer holds, and which editors push off the first line."""
    encoding = source.unicode_encoding
    declared = re.match(r"""<\?xml[^>]{0,80}?encoding=["']([\w.-]+)""", source.opening)
    if declared and encoding == "utf-8" and not declared[1].lower().startswith("utf"):
        encoding = declared[1]
        if not is_file_encoding(encoding):
            raise InputError(
                "invalid_file", f"Line 1 declares the unknown encoding {encoding!r}. Save the file as UTF-8."
            )
    with source.text(encoding) as text:
        yield re.sub(r"\A(\s*)<\?xml\s[^>]*>", r"\1", text.read(limits.MB))
        yield from iter(lambda: text.read(limits.MB), "")


def xml_elements(source: Source) -> Iterator[tuple[Element, Element]]:
    """The root, and each element of a checked file as it ends. The root does not keep its children."""
    parser: Any = XMLPullParser(("start", "end"))
    root = None
    for chunk in chain(xml_chunks(source), [None]):
        if chunk is None:
            parser.close()
        else:
            parser.feed(chunk)
        for event, element in parser.read_events():
            root = element if root is None else root
            if event == "end":
                yield root, element
        if root is not None:
            del root[:]


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


class Prolog(NamedTuple):
    length: int
    """In bytes of `xml_chunks` as UTF-8."""
    entities: dict[str, str]


def check_xml(source: Source) -> Prolog:
    """Raises InputError unless the file is well formed and within the limits."""
    guard = _Guard()
    try:
        for chunk in xml_chunks(source):
            guard.feed(chunk)
        guard.parser.Parse("", True)
    except expat.ExpatError as error:
        raise InputError(
            "invalid_file",
            f"Line {error.lineno}, column {error.offset + 1} is not XML: {expat.ErrorString(error.code)}. "
            "Mend it there, or export the file again if it was cut short.",
        ) from None
    return Prolog(guard.root_offset or 0, guard.entities)


class _Guard:
    def __init__(self) -> None:
        # expat refuses a namespace that holds the separator, so it must be the one that ElementTree uses.
        self.parser = expat.ParserCreate(namespace_separator="}")
        self.parser.StartElementHandler = self._enter
        self.parser.EndElementHandler = self._leave
        self.parser.EntityDeclHandler = self._declare
        self.parser.SkippedEntityHandler = lambda name, is_parameter: self._declare(name, is_parameter, None)
        self.root_offset: int | None = None
        self.entities: dict[str, str] = {}
        self._depth = 0
        self._since_tag = 0
        self._lengths = dict.fromkeys(["amp", "lt", "gt", "quot", "apos"], 1)

    def feed(self, chunk: str) -> None:
        self._since_tag += len(chunk)
        self.parser.Parse(chunk, False)
        if self._since_tag > limits.MAX_RECORD_CHARACTERS:
            raise self._refusal(f"holds a text of over {limits.MAX_RECORD_CHARACTERS // limits.MB} MB", "Shorten it")

    def _enter(self, *_: object) -> None:
        if self.root_offset is None:
            self.root_offset = self.parser.CurrentByteIndex
        self._depth += 1
        self._since_tag = 0
        if self._depth > limits.MAX_XML_DEPTH:
            raise self._refusal(f"nests elements more than {limits.MAX_XML_DEPTH} deep", "Flatten them")

    def _leave(self, _: str) -> None:
        self._depth -= 1

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        remedy = "Write its text in place"
        if value is None or is_parameter:
            detail = f"Line {self.parser.CurrentLineNumber} names {name!r}, an external or parameter XML entity."
            raise InputError("invalid_file", f"{detail} These are never read. {remedy}.")
        too_long = limits.MAX_XML_ENTITY_CHARACTERS + 1
        # An entity not yet declared could be of any length.
        inner = sum(self._lengths.get(used, too_long) for used in re.findall(r"&([^#;&][^;&]*);", value))
        self.entities[name] = value
        self._lengths[name] = len(value) + inner
        if self._lengths[name] >= too_long:
            raise self._refusal(f"declares the XML entity {name!r} with over {too_long - 1} characters", remedy)
        if len(self.entities) > limits.MAX_XML_ENTITIES:
            raise self._refusal(f"declares more than {limits.MAX_XML_ENTITIES:,} XML entities", remedy)

    def _refusal(self, cause: str, remedy: str) -> InputError:
        return limits.past_limit(f"Line {self.parser.CurrentLineNumber} {cause}. {remedy}.")
