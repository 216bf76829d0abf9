"""What OBO, SKOS and OWL share: terms in a hierarchy, whose top branches become types."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue

from worldlink.index.entity import Entity
from worldlink.index.formats.unique_ids import Placed

MAX_BRANCHES = 100
MAX_TRUNK_LEVELS = 8
TRUNK_SHARE = 0.8


@dataclass(slots=True)
class Term:
    place: str
    id: str = ""
    title: str = ""
    description: str = ""
    aliases: list[str] = field(default_factory=list)
    related_names: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    url: str | None = None
    metadata: dict[str, JsonValue] = field(default_factory=dict)


def ontology_entities(terms: Sequence[Term]) -> Iterator[Placed]:
    branches = _top_branches(terms)
    for term in terms:
        aliases = dict.fromkeys(alias for alias in term.aliases if alias and alias != term.title)
        related = dict.fromkeys(name for name in term.related_names if name and name not in aliases)
        entity = Entity(
            id=term.id,
            title=term.title,
            description=term.description,
            aliases=list(aliases),
            related_names=[name for name in related if name != term.title],
            types=list(dict.fromkeys(term.types + branches.get(term.id, []))),
            url=term.url,
            metadata=term.metadata | ({"parents": list(dict.fromkeys(term.parents))} if term.parents else {}),
        )
        yield Placed(entity, term.place)


def _top_branches(terms: Sequence[Term]) -> dict[str, list[str]]:
    """For each term, the titles of the top branches that it lies in.

    These are the roots, except that a trunk, which holds nearly every term and so tells none apart, gives way to its
    children. A term with nothing under it is no branch.
    """
    titles = {term.id: term.title for term in terms}
    children = defaultdict(list)
    for term in terms:
        for parent in term.parents:
            if parent in titles and parent != term.id:
                children[parent].append(term.id)
    has_parent = {child for ids in children.values() for child in ids}
    tops = [term_id for term_id in titles if term_id not in has_parent]
    branches: dict[str, set[str]] = {}
    for _ in range(MAX_TRUNK_LEVELS):
        widest = sorted((top for top in tops if top in children), key=lambda top: -len(children[top]))[:MAX_BRANCHES]
        branches = {top: branches.get(top) or _under(top, children) for top in widest}
        trunks = [top for top, members in branches.items() if len(members) > TRUNK_SHARE * len(titles)]
        if not any(child in children for trunk in trunks for child in children[trunk]):
            break
        tops = list(dict.fromkeys(new for top in widest for new in (children[top] if top in trunks else [top])))
    types = defaultdict(list)
    for top, members in branches.items():
        for member in members:
            types[member].append(titles[top])
    return types


def _under(top: str, children: dict[str, list[str]]) -> set[str]:
    found, waiting = {top}, [top]
    while waiting:
        for child in children.get(waiting.pop(), ()):
            if child not in found:
                found.add(child)
                waiting.append(child)
    return found
