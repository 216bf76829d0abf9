"""The RDF properties and classes that a dictionary is made from."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
DC = ("http://purl.org/dc/terms/", "http://purl.org/dc/elements/1.1/")
SCHEMA = ("http://schema.org/", "https://schema.org/")
FOAF = "http://xmlns.com/foaf/0.1/"

PREFERRED_LABEL = f"{SKOS}prefLabel"
# In order of preference.
LABELS = (
    PREFERRED_LABEL,
    f"{SKOS_XL}prefLabel",
    f"{RDFS}label",
    f"{OBO}IAO_0000111",  # editor preferred term
    *(f"{schema}name" for schema in SCHEMA),
    f"{FOAF}name",
    *(f"{dc}title" for dc in DC),
)
DESCRIPTIONS = (
    f"{SKOS}definition",
    f"{OBO}IAO_0000115",  # definition
    f"{OBO}IAO_0000600",  # elucidation
    f"{OBO_IN_OWL}hasDefinition",
    *(f"{vocabulary}description" for vocabulary in DC + SCHEMA),
    f"{SKOS}scopeNote",
    f"{RDFS}comment",
    f"{SKOS}note",
)
ALIASES = (
    *(f"{skos}{label}" for skos in (SKOS, SKOS_XL) for label in ("altLabel", "hiddenLabel")),
    f"{OBO_IN_OWL}hasExactSynonym",
    f"{OBO}IAO_0000118",  # alternative term
    f"{DC[0]}alternative",
    *(f"{schema}alternateName" for schema in SCHEMA),
)
RELATED_NAMES = tuple(f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Broad", "Narrow", "Related", ""))
# Where a label or a definition is a resource of its own, one of these holds its text.
TEXTS = (f"{SKOS_XL}literalForm", f"{RDF}value", f"{RDFS}label")

TYPE = f"{RDF}type"
SUBCLASS_OF = f"{RDFS}subClassOf"
PARENTS = (f"{SKOS}broader", SUBCLASS_OF)
NARROWER = f"{SKOS}narrower"
NAMESPACE = f"{OBO_IN_OWL}hasOBONamespace"
NOTATION = f"{SKOS}notation"
DEPRECATED = f"{OWL}deprecated"

PROPERTIES = {TYPE, NARROWER, NAMESPACE, NOTATION, DEPRECATED}.union(
    LABELS, DESCRIPTIONS, ALIASES, RELATED_NAMES, TEXTS, PARENTS
)

CONCEPT = f"{SKOS}Concept"
CLASSES = frozenset((f"{OWL}Class", f"{RDFS}Class"))
OBSOLETE = frozenset((f"{OWL}DeprecatedClass", f"{OBO_IN_OWL}ObsoleteClass"))
INDIVIDUALS = frozenset((f"{OWL}NamedIndividual", f"{OWL}Thing"))
# Terms of these vocabularies, and things typed by them alone, are an ontology's own machinery.
MACHINERY = (RDF, RDFS, OWL, SKOS, SKOS_XL, OBO_IN_OWL)
