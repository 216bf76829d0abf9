"""The pages of a MediaWiki XML export, one at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from worldlink.index.formats.source import Source
from worldlink.index.formats.xml_limits import xml_chunks

_REDIRECT = re.compile(r"\s*#\s*redirect\s*+:?\s*\[\[([^\]|]+)", re.IGNORECASE)
# Every wiki understands these, whatever its language.
_NAMESPACES = "media special talk user project file image mediawiki template help category"


class Page(NamedTuple):
    title: str
    id: str
    in_main_namespace: bool
    redirect: str | None
    text: str


@dataclass
class Wiki:
    """What the export says of its site is known once `pages` has yielded a page."""

    source: Source
    namespaces: set[str] = field(default_factory=lambda: set(_NAMESPACES.split()))
    _base: str = ""
    _capitalises: bool = True

    def pages(self) -> Iterator[Page]:
        text = ""
        for element in self._elements():
            name = element.tag.rpartition("}")[2]
            if name == "siteinfo":
                self._base = element.findtext("{*}base", "").strip()
                self._capitalises = element.findtext("{*}case") != "case-sensitive"
                self.namespaces |= {(space.text or "").lower() for space in element.iterfind(".//{*}namespace")} - {""}
            elif name == "revision":
                # Revisions run from old to new, and a page's whole history may not fit in memory.
                text = element.findtext("{*}text", "")
                element.clear()
            elif name == "page":
                yield self._page(element, text)
                text = ""

    def page_title(self, target: str) -> str:
        """The title of the page that a link leads to."""
        title = " ".join(unquote(target).partition("#")[0].replace("_", " ").lstrip(": ").split())
        return title[:1].upper() + title[1:] if self._capitalises else title

    def has_namespace(self, title: str) -> bool:
        prefix, colon, _ = title.partition(":")
        return bool(colon) and prefix.strip().lower() in self.namespaces

    def url(self, title: str) -> str | None:
        """From the main page's address, which ends in its title."""
        site = re.match(r"https?://.+[/=]", self._base)
        return site[0] + quote(title.replace(" ", "_"), safe="/:(),") if site else None

    def _page(self, element: ElementTree.Element, text: str) -> Page:
        title = " ".join(element.findtext("{*}title", "").split())
        namespace = element.findtext("{*}ns")
        is_main = not self.has_namespace(title) if namespace is None else namespace.strip() == "0"
        marked = element.find("{*}redirect")
        written = _REDIRECT.match(text) or (re.search(r"\[\[([^\[\]|]+)", text) if marked is not None else None)
        target = (marked is not None and marked.get("title")) or (written[1] if written else "")
        redirect = self.page_title(target) if marked is not None or written else None
        return Page(title, element.findtext("{*}id", "").strip(), is_main, redirect, text)

    def _elements(self) -> Iterator[ElementTree.Element]:
        parser: Any = ElementTree.XMLPullParser(("start", "end"))
        root = None
        for chunk in chain(xml_chunks(self.source), [None]):
            if chunk is None:
                parser.close()
            else:
                parser.feed(chunk)
            for event, element in parser.read_events():
                root = element if root is None else root
                if event == "end":
                    yield element
            if root is not None:
                root.clear()
