"""SKOS vocabularies and OWL ontologies."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from worldlink.index.formats import rdf_vocabulary as vocabulary
from worldlink.index.formats.ontology import Term, ontology_entities
from worldlink.index.formats.rdf_graph import Graph, Value, rdf_xml_graph, turtle_graph
from worldlink.index.formats.reader import Reader
from worldlink.index.formats.unique_ids import Placed


class TurtleReader(Reader):
    def graph(self) -> Graph:
        return turtle_graph(self.source)

    def entities(self) -> Iterator[Placed]:
        resources = _Resources(self.graph(), self.columns.language)
        if self.columns.model_dump(exclude_none=True):
            self.report.columns = self.columns
        terms = []
        for subjects in self._wanted(resources):
            # An ontology that does without labels names its classes by their IRIs. Elsewhere, a class with no label
            # is only a pointer into another ontology.
            by_iri = 2 * sum(map(resources.has_label, subjects)) < len(subjects)
            for subject in subjects:
                term = resources.term(subject)
                term.title = term.title or (_name_in(subject) if by_iri else "")
                if resources.is_obsolete(subject) or not term.title:
                    self.report.skip("is obsolete" if resources.is_obsolete(subject) else "has no label", subject)
                else:
                    terms.append(term)
        return ontology_entities(terms)

    def _wanted(self, resources: _Resources) -> list[list[str]]:
        """A vocabulary declares a few classes for its own use, and an ontology a few individuals: the many count."""
        kinds = defaultdict(list)
        for subject in resources.graph:
            kinds[resources.kind(subject)].append(subject)
        concepts, classes, individuals = kinds["concept"], kinds["class"], kinds["individual"]
        labelled_classes = sum(map(resources.has_label, classes))
        wanted = {
            "concept": True,
            "class": not concepts or labelled_classes > len(concepts),
            "individual": len(individuals) > 2 * (len(classes) + len(concepts)),
        }
        if self.columns.individuals is not None:
            wanted["individual"] = self.columns.individuals
        for subject in [] if wanted["class"] else classes:
            self.report.skip("is a class, in a vocabulary of concepts", subject)
        for subject in [] if wanted["individual"] else individuals:
            self.report.skip('is an individual; {"individuals": true} in `columns` keeps these', subject)
        return [kinds[kind] for kind in wanted if wanted[kind]]


class RdfXmlReader(TurtleReader):
    def graph(self) -> Graph:
        return rdf_xml_graph(self.source)


class _Resources:
    def __init__(self, graph: Graph, language: str | None) -> None:
        self.graph = graph
        self._broader = defaultdict(list)
        self._concept_classes = {vocabulary.CONCEPT}
        languages: Counter[str | None] = Counter()
        for subject in graph:
            for narrower in self._ids(subject, [vocabulary.NARROWER]):
                self._broader[narrower].append(subject)
            if vocabulary.CONCEPT in self._ids(subject, vocabulary.PARENTS):
                self._concept_classes.add(subject)
            languages.update(label.language for label in self._texts(subject, vocabulary.LABELS))
        # Titles are in English unless under half as many labels are as in the commonest language.
        languages["en"] = 2 * languages["en"] + 1
        asked = [language.partition("-")[0].lower()] if language else []
        ranked = dict.fromkeys([*asked, *(language for language, _ in languages.most_common())])
        self._language_rank = {language: rank for rank, language in enumerate(ranked)}

    def kind(self, subject: str) -> str | None:
        if subject.startswith(("_:", *vocabulary.MACHINERY)):
            return None
        types = set(self._ids(subject, [vocabulary.TYPE]))
        statements = self.graph[subject]
        if types & self._concept_classes:
            return "concept"
        if types & vocabulary.CLASSES or (not types and vocabulary.SUBCLASS_OF in statements):
            return "class"
        if not types:
            return "concept" if vocabulary.PREFERRED_LABEL in statements else None
        if any(iri.startswith(vocabulary.MACHINERY) for iri in types - vocabulary.INDIVIDUALS):
            return None
        return "individual" if self.has_label(subject) or types & vocabulary.INDIVIDUALS else None

    def has_label(self, subject: str) -> bool:
        return any(self._texts(subject, vocabulary.LABELS))

    def is_obsolete(self, subject: str) -> bool:
        flags = [value.text.lower() for value in self._texts(subject, [vocabulary.DEPRECATED])]
        above = self._ids(subject, [vocabulary.TYPE, *vocabulary.PARENTS])
        return "true" in flags or "1" in flags or not vocabulary.OBSOLETE.isdisjoint(above)

    def term(self, subject: str) -> Term:
        labels = [" ".join(label.split()) for label in self._best_first(subject, vocabulary.LABELS)]
        classes = [iri for iri in self._ids(subject, [vocabulary.TYPE]) if not iri.startswith(vocabulary.MACHINERY)]
        parents = self._ids(subject, vocabulary.PARENTS) + self._broader.get(subject, [])
        notations = self._best_first(subject, [vocabulary.NOTATION])
        return Term(
            place=subject,
            id=subject,
            title=next(iter(labels), ""),
            description=next(iter(self._best_first(subject, vocabulary.DESCRIPTIONS)), ""),
            aliases=labels + self._best_first(subject, vocabulary.ALIASES),
            related_names=self._best_first(subject, vocabulary.RELATED_NAMES),
            types=self._best_first(subject, [vocabulary.NAMESPACE]) + self._titles(classes),
            parents=[parent for parent in parents if not parent.startswith(("_:", vocabulary.OWL))],
            url=subject if subject.startswith(("http://", "https://")) else None,
            metadata={"notation": notations[0]} if notations else {},
        )

    def _titles(self, subjects: Iterable[str]) -> list[str]:
        titles = (next(iter(self._best_first(iri, vocabulary.LABELS)), "") or _name_in(iri) for iri in subjects)
        return [title for title in titles if title]

    def _best_first(self, subject: str, predicates: Iterable[str]) -> list[str]:
        unranked = len(self._language_rank)
        texts = sorted(self._texts(subject, predicates), key=lambda v: self._language_rank.get(v.language, unranked))
        return [value.text for value in texts]

    def _values(self, subject: str, predicates: Iterable[str]) -> list[Value]:
        statements = self.graph.get(subject, {})
        return [value for predicate in predicates for value in statements.get(predicate, ())]

    def _ids(self, subject: str, predicates: Iterable[str]) -> list[str]:
        return [value.text for value in self._values(subject, predicates) if value.language is None]

    def _texts(self, subject: str, predicates: Iterable[str]) -> Iterator[Value]:
        for value in self._values(subject, predicates):
            held = [value] if value.language is not None else self._values(value.text, vocabulary.TEXTS)[:1]
            yield from (text for text in held if text.language is not None)


def _name_in(iri: str) -> str:
    """Gives "Red Wine" for …#RedWine, and nothing for a numbered IRI such as …/GO_0005634."""
    local = unquote(re.split(r"[#/:]", iri.rstrip("/"))[-1])
    if iri.startswith("_:") or re.search(r"\d{4}", local):
        return ""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", local).split())
