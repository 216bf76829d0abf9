"""The pages of a MediaWiki XML export, one at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from worldlink.index.formats.source import Source
from worldlink.index.formats.xml_files import local_name, xml_elements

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
        for _, element in xml_elements(self.source):
            name = local_name(element)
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
