"""One pass over an XML file before any library builds something from it: is it whole, and within the limits?"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from xml.parsers import expat

from worldlink.index.errors import InputError
from worldlink.index.formats import limits
from worldlink.index.formats.source import Source


@contextmanager
def xml_text(source: Source) -> Iterator[IO[str]]:
    """The file in the encoding that it declares."""
    encoding = source.unicode_encoding
    declared = re.match(r"""<\?xml[^>]{0,80}?encoding=["']([\w.-]+)""", source.opening)
    if declared and encoding == "utf-8" and not declared[1].lower().startswith("utf"):
        encoding = declared[1]
    with source.text(encoding) as text:
        yield text


def xml_chunks(source: Source) -> Iterator[str]:
    """The text without its declaration, whose encoding no longer holds, and which editors push off the first line."""
    with xml_text(source) as text:
        yield re.sub(r"\A(\s*)<\?xml\s[^>]*>", r"\1", text.read(limits.MB))
        yield from iter(lambda: text.read(limits.MB), "")


def check_xml(source: Source) -> None:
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


class _Guard:
    def __init__(self) -> None:
        self.parser = expat.ParserCreate(namespace_separator=" ")
        self.parser.StartElementHandler = self._enter
        self.parser.EndElementHandler = self._leave
        self.parser.EntityDeclHandler = self._declare
        self._depth = 0
        self._since_tag = 0
        self._entities = dict.fromkeys(["amp", "lt", "gt", "quot", "apos"], 1)

    def feed(self, chunk: str) -> None:
        self._since_tag += len(chunk)
        self.parser.Parse(chunk, False)
        if self._since_tag > limits.MAX_RECORD_CHARACTERS:
            raise self._refusal(f"holds a text of over {limits.MAX_RECORD_CHARACTERS // limits.MB} MB", "Shorten it")

    def _enter(self, *_: object) -> None:
        self._depth += 1
        self._since_tag = 0
        if self._depth > limits.MAX_XML_DEPTH:
            raise self._refusal(f"nests elements more than {limits.MAX_XML_DEPTH} deep", "Flatten them")

    def _leave(self, _: str) -> None:
        self._depth -= 1

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        remedy = "Write its text in place"
        if value is None or is_parameter:
            detail = f"Line {self.parser.CurrentLineNumber} declares {name!r}, an external or parameter XML entity."
            raise InputError("invalid_file", f"{detail} These are never read. {remedy}.")
        too_long = limits.MAX_XML_ENTITY_CHARACTERS + 1
        # An entity not yet declared could be of any length.
        inner = sum(self._entities.get(used, too_long) for used in re.findall(r"&([^#;&][^;&]*);", value))
        self._entities[name] = len(value) + inner
        if self._entities[name] >= too_long:
            raise self._refusal(f"declares the XML entity {name!r} with over {too_long - 1} characters", remedy)
        if len(self._entities) > limits.MAX_XML_ENTITIES:
            raise self._refusal(f"declares more than {limits.MAX_XML_ENTITIES:,} XML entities", remedy)

    def _refusal(self, cause: str, remedy: str) -> InputError:
        return limits.past_limit(f"Line {self.parser.CurrentLineNumber} {cause}. {remedy}.")
