"""OWL/XML, which Protégé saves under the same .owl as RDF/XML, as the statements that RDF would make."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from worldlink.index.formats import rdf_vocabulary as vocabulary
from worldlink.index.formats.rdf import TurtleReader
from worldlink.index.formats.rdf_graph import Graph, Value
from worldlink.index.formats.xml_files import check_xml, local_name, xml_elements

_XML = "{http://www.w3.org/XML/1998/namespace}"


class OwlXmlReader(TurtleReader):
    def graph(self) -> Graph:
        check_xml(self.source)
        self._prefixes = {"rdf": vocabulary.RDF, "rdfs": vocabulary.RDFS, "owl": vocabulary.OWL}
        graph: Graph = defaultdict(dict)
        for root, element in xml_elements(self.source):
            self._base = root.get(f"{_XML}base", "")
            for subject, predicate, value in self._statements(element):
                if subject and value.text and predicate in vocabulary.PROPERTIES:
                    graph[subject].setdefault(predicate, []).append(value)
        return dict(graph)

    def _statements(self, axiom: Element) -> Iterator[tuple[str, str, Value]]:
        match local_name(axiom), [part for part in axiom if local_name(part) != "Annotation"]:
            case "Prefix", _:
                self._prefixes[axiom.get("name", "")] = axiom.get("IRI", "")
            case "Declaration", [declared]:
                yield self._iri(declared), vocabulary.TYPE, Value(vocabulary.OWL + local_name(declared), None)
            case "SubClassOf", [child, parent]:
                yield self._iri(child), vocabulary.SUBCLASS_OF, self._value(parent)
            case "ClassAssertion", [its_class, individual]:
                yield self._iri(individual), vocabulary.TYPE, self._value(its_class)
            case "AnnotationAssertion", [predicate, subject, value]:
                yield self._iri(subject), self._iri(predicate), self._value(value)

    def _value(self, element: Element) -> Value:
        if local_name(element) == "Literal":
            return Value.of_text(element.text or "", element.get(f"{_XML}lang"))
        return Value(self._iri(element), None)

    def _iri(self, element: Element) -> str:
        """Empty for what has no name, such as a restriction."""
        text = {local_name(element): (element.text or "").strip()}
        if abbreviated := element.get("abbreviatedIRI") or text.get("AbbreviatedIRI"):
            prefix, _, rest = abbreviated.partition(":")
            return self._prefixes.get(prefix, f"{prefix}:") + rest
        iri = element.get("IRI") or text.get("IRI") or ""
        return self._base + iri if iri and "://" not in iri and not iri.startswith("urn:") else iri
