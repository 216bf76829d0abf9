"""The running text of a wiki page, and where its links stand in it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.parser import ParserError
from mwparserfromhell.wikicode import Wikicode

MAX_BACKTRACKING = 20_000_000
"""In characters read in vain, for one page."""
_BRACKETS = re.compile(r"[{}\[\]]|<!--|-->|<(/?)([a-z]++)(?![^<>]*/>)", re.IGNORECASE)
_OPENED_BY = {"}": "{", "]": "[", "-->": "<!--"}
_NOT_PROSE = re.compile(r"ref|references|table|gallery|imagemap|math|score|timeline|graph|templatedata|includeonly")
_MARKUP = re.compile(r"'{2,}|__[A-Z]+__")
# Brackets that would be left empty, as those around a pronunciation are.
_ONLY_TEMPLATES = re.compile(r" \((?:\{\{[^{}]*+\}\}[ ,;]*+)++\)")
# In [[cat]]s the link covers the plural.
_LINK_TRAIL = re.compile(r"[a-zà-öø-ÿа-я]+")


class WikiLink(NamedTuple):
    start: int
    end: int
    target: str


@dataclass
class PlainText:
    is_prose_link: Callable[[str], bool]
    """False for the targets that show nothing in running text: files, categories and other languages."""
    links: list[WikiLink] = field(default_factory=list)
    _pieces: list[str] = field(default_factory=list)
    _length: int = 0
    _gap: str = ""
    """White space is held back until something follows it, so what markup leaves behind never piles up."""

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def add_page(self, wikitext: str) -> bool:
        """False if the markup is too tangled to be parsed."""
        # The parser runs to the end of the page for each opening that is never closed, and only then turns back.
        if _unclosed(wikitext) * len(wikitext) > MAX_BACKTRACKING:
            return False
        wikitext = _ONLY_TEMPLATES.sub("", wikitext)
        try:
            # Unbalanced bold and italics are common, and make the parser give up on the markup around them.
            self._add(mwparserfromhell.parse(wikitext, skip_style_tags=True))
        except RecursionError, ParserError:
            return False
        return True

    def _add(self, code: Wikicode | None) -> None:
        for node in code.nodes if code is not None else ():
            if isinstance(node, nodes.Text):
                self._extend_link(node.value)
                self._write(_MARKUP.sub("", node.value))
            elif isinstance(node, nodes.Wikilink):
                self._add_link(node)
            elif isinstance(node, nodes.HTMLEntity):
                self._write(node.normalize().encode(errors="ignore").decode())
            elif isinstance(node, nodes.Heading) or (isinstance(node, nodes.ExternalLink) and node.title):
                self._add(node.title)
            elif isinstance(node, nodes.Tag) and not _NOT_PROSE.fullmatch(tag := str(node.tag).lower()):
                self._write("\n" if tag in ("br", "p", "div", "li") else " " if tag == "dd" else "")
                self._add(node.contents)

    def _add_link(self, link: nodes.Wikilink) -> None:
        target = link.title.strip_code().strip()
        if not self.is_prose_link(target):
            return
        first_piece, start, earlier_links = len(self._pieces), self._length, len(self.links)
        if link.text and link.text.strip():
            self._add(link.text)
        else:
            self._write(target.removeprefix(":"))
        del self.links[earlier_links:]
        if shown := "".join(self._pieces[first_piece:]):
            self.links.append(WikiLink(start + len(shown) - len(shown.lstrip()), self._length, target))

    def _extend_link(self, following: str) -> None:
        if self.links and self.links[-1].end == self._length and not self._gap:
            trail = _LINK_TRAIL.match(following)
            self.links[-1] = self.links[-1]._replace(end=self._length + (trail.end() if trail else 0))

    def _write(self, text: str) -> None:
        for at, line in enumerate(text.split("\n")):
            if at or line[:1].isspace():
                self._gap = "\n" if at else self._gap or " "
            if words := " ".join(line.split()):
                piece = self._gap + words if self._length else words
                self._pieces.append(piece)
                self._length += len(piece)
                self._gap = " " if line[-1].isspace() else ""


def _unclosed(wikitext: str) -> int:
    depths: Counter[str] = Counter()
    for found in _BRACKETS.finditer(wikitext):
        kind = (found[2] or _OPENED_BY.get(found[0], found[0])).lower()
        closes = found[1] or found[0] in _OPENED_BY
        depths[kind] = max(0, depths[kind] + (-1 if closes else 1))
    return sum(depth for kind, depth in depths.items() if kind not in ("br", "hr"))
