import bz2
from xml.sax.saxutils import escape

import pytest

SITE = """<siteinfo><base>https://harbour.example/wiki/Main_Page</base><case>first-letter</case>
<namespaces><namespace key="0"/><namespace key="6">Datei</namespace></namespaces></siteinfo>"""


def page(title, *revisions, ns=0, more=""):
    texts = "".join(f"<revision><id>9</id><text>{escape(text)}</text></revision>" for text in revisions)
    return f"<page><title>{title}</title>{'' if ns is None else f'<ns>{ns}</ns>'}{more}{texts}</page>"


def wiki(*pages):
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{SITE}{"".join(pages)}</mediawiki>'


HARBOUR = wiki(
    page(
        "Tide mill",
        "An old draft.",
        "A '''tide mill''' by the [[harbour wall|sea wall]], near [[gull]]s and [[Nowhere]].",
    ),
    page("Harbour wall", "A [[Harbour wall|wall]] that shelters the [[Sea_mill#Wheel|mill]]."),
    page("Gull", "A bird."),
    page("Sea mill", "#WEITERLEITUNG [[Tide mill]]", more='<redirect title="Tide mill"/>'),
    page("Moon mill", "#redirect [[sea mill]]"),
    page("Lost", "#REDIRECT [[Nowhere]]"),
    page("Loop", "#REDIRECT [[Loop]]"),
    page("Mill", "Mill may mean: {{disambig}}"),
    page("Talk:Gull", "Noisy.", ns=1),
    page("Datei:Gull.png", "A picture.", ns=None),
)


def test_articles_are_entities_and_redirects_their_aliases(read):
    result = read(bz2.compress(HARBOUR.encode()))
    assert result.ids == ["Tide mill", "Harbour wall", "Gull"]
    mill = result["Tide mill"]
    assert mill.description == "A tide mill by the sea wall, near gulls and Nowhere."
    assert (mill.aliases, mill.url) == (["Sea mill", "Moon mill"], "https://harbour.example/wiki/Tide_mill")
    assert result.skipped == {
        "is not an article": 2,
        "is a disambiguation page": 1,
        "redirects to no article in the file": 2,
    }


def test_links_to_other_articles_are_labels(read):
    labels = [
        (document.id, document.text[label.start : label.end], label.entity_id)
        for document in read(HARBOUR).documents
        for label in document.labels
    ]
    assert labels == [
        ("Tide mill", "sea wall", "Harbour wall"),
        ("Tide mill", "gulls", "Gull"),
        ("Harbour wall", "mill", "Tide mill"),
    ]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("{{Infobox|of=[[Gull]]}}\n\nA  mill.<ref>A [[Gull]] book</ref> <!-- hm -->__NOTOC__", "A mill."),
        ("[[Datei:x.png|thumb|A [[Gull]]]]A mill.[[Category:Mills]][[de:Mühle]]", "A mill."),
        ("== Use ==\n* one&nbsp;&amp; two<br>three\n{|\n| a cell\n|}", "Use\none & two\nthree"),
        ("A <b>big</b> [https://example.org site] and ''half'' a ''[[Nowhere]]", "A big site and half a Nowhere"),
        ("A mill ({{IPA|mil}}; {{lang|x}}) stands.", "A mill stands."),
    ],
)
def test_markup_is_left_out(read, markup, text):
    result = read(wiki(page("Mill", markup), page("Gull", "A bird.")))
    assert (result["Mill"].description, result.documents) == (text, [])


@pytest.mark.parametrize("markup", ["{{a|" * 20_000, "<b>a" * 20_000, "{" * 9_000 + "a" + "}" * 9_000], ids=len)
def test_an_article_with_tangled_markup_keeps_its_title(read, markup):
    result = read(wiki(page("Mill", markup)))
    assert result["Mill"].description == ""
    assert "too tangled" in result.report.skipped[0].reason


def test_a_cut_export_is_refused(refusal):
    assert "cut short" in refusal(HARBOUR[:-40]).detail
