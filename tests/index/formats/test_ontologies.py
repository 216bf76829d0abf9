import pytest

OBO = r"""format-version: 1.2
default-namespace: boats
date: whenever

[Term]
id: B:1
name: vessel

[Term]
id: B:2
name: sailing boat {source="harbour"} ! the common kind
def: "A boat under \"sail\". Fast ! or not." [see also: a book]
synonym: "sailboat" EXACT []
synonym: "boat" BROAD []
synonym: "dinghy" NARROW []
synonym: "yacht" RELATED []
synonym: "sailer" []
exact_synonym: "sail boat" []
is_a: B:1 ! vessel
[Term]
id: B:3
name: ketch
namespace: rigs

is_a: B:2

[Term]
id: B:4
name: obsolete coracle
is_obsolete: true

[Term]
id: B:5

[Typedef]
id: part_of
name: part of

[Term]
id: B:3
synonym: "two-master" EXACT []
"""


def test_obo(read):
    result = read(OBO)
    assert result.ids == ["B:1", "B:2", "B:3"]
    boat = result["sailing boat"]
    assert boat.description == 'A boat under "sail". Fast ! or not.'
    assert boat.aliases == ["sailboat", "sail boat"]
    assert boat.related_names == ["boat", "dinghy", "yacht", "sailer"]
    assert (result["ketch"].aliases, result["ketch"].types) == (["two-master"], ["rigs", "sailing boat"])
    assert result["vessel"].types == ["boats"]
    assert result.skipped == {"is obsolete": 1, "has no name": 1, "is not a term but a [Typedef]": 1}


def hierarchy(**parents):
    stanza = "[Term]\nid: {0}\nname: {0}\n{1}\n"
    return "".join(stanza.format(term, "".join(f"is_a: {p}\n" for p in of.split())) for term, of in parents.items())


def test_a_trunk_gives_way_to_its_branches(read):
    result = read(hierarchy(thing="", real="thing", plant="real", animal="real", ash="plant", coral="plant animal"))
    assert {entity.id: entity.types for entity in result.entities} == {
        "thing": [],
        "real": [],
        "plant": ["plant"],
        "animal": ["animal"],
        "ash": ["plant"],
        "coral": ["plant", "animal"],
    }


def test_cycles_end(read):
    assert read(hierarchy(top="", a="top b", b="a", c="c"))["b"].types == ["top"]


PREFIXES = """\
@prefix : <https://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
SKOS = f"""# Boats
{PREFIXES}
:scheme a skos:ConceptScheme; skos:prefLabel "Boats"@en .
:group a skos:Collection; skos:prefLabel "Small boats"@en .
:boat a skos:Concept; skos:prefLabel "Boot"@de, "boat"@en-GB, "човен"@uk; skos:altLabel "craft"@en;
    skos:definition "Schwimmt"@de, "It floats"@en; skos:narrower :ketch .
:ketch a skos:Concept; xl:prefLabel [ xl:literalForm "ketch"@en ]; skos:hiddenLabel "kecth"; skos:notation "2" .
<raft> a skos:Concept; skos:prefLabel "Floß"@de .
:old a skos:Concept; skos:prefLabel "coracle"@en; owl:deprecated true .
"""


def test_skos(read):
    result = read(SKOS.encode("utf-8-sig"))
    assert result.ids == ["https://example.org/boat", "https://example.org/ketch", "raft"]
    assert (result["boat"].description, result["boat"].aliases) == ("It floats", ["Boot", "човен", "craft"])
    assert (result["ketch"].aliases, result["ketch"].types) == (["kecth"], ["boat"])
    assert result.skipped == {"is obsolete": 1}


def test_the_language_of_titles_can_be_chosen_and_is_remembered(read):
    result = read(SKOS, language="de")
    assert (result.titles, result["Boot"].description) == (["Boot", "ketch", "Floß"], "Schwimmt")
    assert read(SKOS, remembered=result.report.columns).titles == result.titles


OWL = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!-- Boats -->
<!DOCTYPE rdf:RDF [ <!ENTITY org "https://example.org/"> <!ENTITY b '&org;B_'> ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:obo="http://purl.obolibrary.org/obo/"
  xmlns:o="http://www.geneontology.org/formats/oboInOwl#">
  <owl:AnnotationProperty rdf:about="&b;note"><rdfs:label>note</rdfs:label></owl:AnnotationProperty>
  <owl:Class rdf:about="&b;0001"><rdfs:label>goélette &amp; co</rdfs:label>
    <rdfs:comment>To check</rdfs:comment><obo:IAO_0000115>Two masts</obo:IAO_0000115>
    <o:hasExactSynonym>schooner</o:hasExactSynonym><o:hasBroadSynonym>ship</o:hasBroadSynonym>
    <o:hasOBONamespace>rigs</o:hasOBONamespace>
    <rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="&b;has"/></owl:Restriction></rdfs:subClassOf>
  </owl:Class>
  <owl:Class rdf:about="&b;0002"><rdfs:label>coracle</rdfs:label><owl:deprecated>true</owl:deprecated></owl:Class>
  <owl:Class rdf:about="&b;0003"/>
  <owl:NamedIndividual rdf:about="&b;0004"><rdf:type rdf:resource="&b;0001"/><rdfs:label>Gull</rdfs:label>
  </owl:NamedIndividual>
</rdf:RDF>
""".encode("latin-1")


def test_owl(read):
    result = read(OWL)
    (entity,) = result.entities
    assert (entity.id, entity.title, entity.description) == ("https://example.org/B_0001", "goélette & co", "Two masts")
    assert (entity.aliases, entity.related_names, entity.types) == (["schooner"], ["ship"], ["rigs"])
    assert sum(result.skipped.values()) == 3


def test_individuals_count_when_asked_for_or_when_they_are_the_point(read):
    assert read(OWL, individuals=True)["Gull"].types == ["goélette & co"]
    boats = "".join(f':{name} a :Boat; rdfs:label "{name}" .\n' for name in ("Gull", "Tern", "Skua"))
    assert read(f"{PREFIXES}:Boat a owl:Class .\n{boats}").titles == ["Boat", "Gull", "Tern", "Skua"]


def test_an_ontology_without_labels_is_named_by_its_iris(read):
    assert read(f"{PREFIXES}:SailingBoat a owl:Class . :Tug_boat a owl:Class .").titles == ["Sailing Boat", "Tug boat"]


def test_owl_xml(read):
    result = read("""<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="https://example.org/b">
      <Prefix name="" IRI="https://example.org/b#"/>
      <Declaration><Class IRI="#Boat"/></Declaration><Declaration><Class abbreviatedIRI=":K"/></Declaration>
      <Declaration><ObjectProperty IRI="#has"/></Declaration>
      <SubClassOf><Class IRI="#K"/><Class IRI="#Boat"/></SubClassOf>
      <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#K</IRI><Literal>ketch</Literal>
      </AnnotationAssertion>
      <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><AbbreviatedIRI>:Boat</AbbreviatedIRI>
        <Literal xml:lang="en">boat</Literal></AnnotationAssertion></Ontology>""")
    assert result.titles == ["boat", "ketch"]
    assert (result["ketch"].id, result["ketch"].types) == ("https://example.org/b#K", ["boat"])


@pytest.mark.parametrize(("content", "place"), [(PREFIXES + ":a :b .", "line 6"), (OWL[:-30], "Line 17")])
def test_syntax_errors_name_their_line(refusal, content, place):
    assert place in refusal(content).detail
