"""MediaWiki XML exports: articles are entities, redirects their aliases, and links labels, as in the paper's data."""

import re
from collections import defaultdict
from collections.abc import Iterator
from tempfile import TemporaryFile

import orjson

from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.formats.limits import MAX_WIKI_PAGE_CHARACTERS
from worldlink.index.formats.reader import Reader
from worldlink.index.formats.unique_ids import Placed
from worldlink.index.formats.wiki_pages import Page, Wiki
from worldlink.index.formats.wikitext import PlainText
from worldlink.index.formats.xml_files import check_xml

MAX_REDIRECT_HOPS = 5
_DISAMBIGUATION = re.compile(
    r"__DISAMBIG__|\{\{\s*(?:(?:[\w-]{1,20} ){0,2}disambig(?:uation)?|disamb|dab|hndis|geodis|begriffsklärung|homonymie"
    r"|desambiguación|disambigua)\s*[|}]",
    re.IGNORECASE,
)
_OTHER_LANGUAGE = re.compile(r"(?:[a-z]{2,3}(?:-[a-z]+)*|simple):")


class MediaWikiReader(Reader):
    def entities(self) -> Iterator[Placed]:
        check_xml(self.source)
        self._wiki = Wiki(self.source)
        self._articles = self._articles_by_name()
        aliases = defaultdict(list)
        for name, title in self._articles.items():
            if name != title:
                aliases[title].append(name)
        # Parsing is the slow part, so the documents wait on disk rather than be parsed again.
        self._documents = self.resources.enter_context(TemporaryFile())  # noqa: SIM115
        for page in self._wiki.pages():
            if page.redirect is None and not _left_out(page):
                plain = PlainText(self._is_prose_link)
                if not plain.add_page(page.text):
                    self.report.skip("is the text of an article, whose markup is too tangled to read", page.title)
                self._keep_links(page.title, plain)
                entity = Entity(
                    title=page.title,
                    description=plain.text,
                    aliases=aliases.get(page.title, []),
                    url=self._wiki.url(page.title),
                    metadata={"page_id": page.id} if page.id else {},
                )
                yield Placed(entity, f"page {page.id or page.title}")

    def documents(self) -> Iterator[LabelledDocument]:
        self._documents.seek(0)
        for title, text, labels in map(orjson.loads, self._documents):
            yield LabelledDocument(title, text, [Label(*label) for label in labels])

    def _articles_by_name(self) -> dict[str, str]:
        """For the title of each article, and of each redirect that leads to one, that article's title."""
        articles, redirects = {}, {}
        for page in self._wiki.pages():
            if reason := _left_out(page):
                self.report.skip(reason, page.title)
            elif page.redirect is None:
                articles[page.title] = page.title
            else:
                redirects[page.title] = page.redirect
        for name, target in redirects.items():
            for _ in range(MAX_REDIRECT_HOPS):
                target = redirects.get(target, target)
            if target in articles:
                articles.setdefault(name, articles[target])
            else:
                self.report.skip("redirects to no article in the file", name)
        return articles

    def _is_prose_link(self, target: str) -> bool:
        if self._wiki.page_title(target) in self._articles:
            return True
        return not (self._wiki.has_namespace(target) or _OTHER_LANGUAGE.match(target))

    def _keep_links(self, title: str, plain: PlainText) -> None:
        # A link to a page that the export lacks is no label: it would teach "not in the dictionary" far too often.
        targets = ((link, self._articles.get(self._wiki.page_title(link.target))) for link in plain.links)
        if labels := [(link.start, link.end, target) for link, target in targets if target not in (None, title)]:
            self._documents.write(orjson.dumps([title, plain.text, labels], option=orjson.OPT_APPEND_NEWLINE))


def _left_out(page: Page) -> str | None:
    if not page.in_main_namespace or not page.title:
        return "is not an article"
    if len(page.text) > MAX_WIKI_PAGE_CHARACTERS:
        return f"is longer than {MAX_WIKI_PAGE_CHARACTERS:,} characters"
    if page.redirect is None and (page.title.endswith("(disambiguation)") or _DISAMBIGUATION.search(page.text)):
        return "is a disambiguation page"
    return None
