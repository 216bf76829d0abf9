"""OBO flat files.

Tag lines are parsed by obonet. fastobo and pronto hold a file to the 1.4 grammar, and refuse the whole of it for one
odd date or cross-reference, which a dictionary does not even need.
"""

import re
from collections.abc import Iterator

from obonet.read import parse_tag_line

from worldlink.index.formats.ontology import Term, ontology_entities
from worldlink.index.formats.reader import Reader
from worldlink.index.formats.unique_ids import Placed

_STANZA = re.compile(r"\[(\w+)\]")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}
_SYNONYM_TAGS = {"synonym", "exact_synonym", "related_synonym", "broad_synonym", "narrow_synonym"}
_TAGS = _SYNONYM_TAGS | {"id", "name", "def", "comment", "namespace", "default-namespace", "is_a", "is_obsolete"}
_TAGS |= {"alt_id", "xref"}

Stanza = list[tuple[str, str]]


class OboReader(Reader):
    def entities(self) -> Iterator[Placed]:
        # The format lets several stanzas describe one term.
        terms: dict[str, Term] = {}
        obsolete: set[str] = set()
        default_namespace: list[str] = []
        for kind, place, stanza in self._stanzas():
            values = dict(stanza)
            if kind == "header":
                default_namespace = [_plain(value) for tag, value in stanza if tag == "default-namespace"][:1]
            elif kind != "Term":
                self.report.skip(f"is not a term but a [{kind if kind in ('Typedef', 'Instance') else '…'}]", place)
            elif not (term_id := _plain(values.get("id", ""))):
                self.report.skip("has no id", place)
            else:
                _describe(terms.setdefault(term_id, Term(place, term_id)), stanza)
                if _plain(values.get("is_obsolete", "")).lower() == "true":
                    obsolete.add(term_id)
        kept = []
        for term in terms.values():
            if term.id in obsolete or not term.title:
                self.report.skip("is obsolete" if term.id in obsolete else "has no name", term.id)
            else:
                term.types = term.types or default_namespace
                kept.append(term)
        return ontology_entities(kept)

    def _stanzas(self) -> Iterator[tuple[str, str, Stanza]]:
        kind, place = "header", "line 1"
        stanza: Stanza = []
        for number, line in enumerate(self.source.lines(self.encoding), 1):
            if opening := _STANZA.match(line.lstrip()):
                yield kind, place, stanza
                kind, place, stanza = opening[1], f"line {number}", []
            else:
                tag, _, value = line.partition(":")
                if tag.strip() in _TAGS:
                    stanza.append((tag.strip(), " ".join(value.split())))
        yield kind, place, stanza


def _describe(term: Term, stanza: Stanza) -> None:
    for tag, value in stanza:
        if tag == "name":
            term.aliases.append(_plain(value))
            term.title = term.title or _plain(value)
        elif tag == "def":
            term.description = _quoted(value)[0]
        elif tag == "comment":
            term.description = term.description or _plain(value)
        elif tag == "namespace":
            term.types.append(_plain(value))
        elif tag in _SYNONYM_TAGS:
            # With no scope a synonym is RELATED, says the specification.
            name, scope = _quoted(value)
            (term.aliases if scope == "EXACT" or tag == "exact_synonym" else term.related_names).append(name)
        elif tag == "is_a":
            term.parents.append(_plain(value))
        elif tag in ("alt_id", "xref"):
            references = term.metadata.setdefault(f"{tag}s", [])
            assert isinstance(references, list)
            references.append(value.partition(" ")[0])


def _plain(value: str) -> str:
    """Without the trailing {modifiers} and ! comment."""
    if "!" in value or "{" in value:
        value = parse_tag_line(f"tag: {value}").value or ""
    return _unescaped(value)


def _quoted(value: str) -> tuple[str, str]:
    """The quoted text, and the word after it."""
    quoted = _QUOTED.match(value)
    return (_unescaped(quoted[1]), quoted[2]) if quoted else (_plain(value), "")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text).strip()
