"""Views of a labelled world that resemble other users' dictionaries and texts: barer, smaller and sloppier."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from string import ascii_lowercase, ascii_uppercase

from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.mentions import LINKING_WORDS
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.training.slips import SLIPS, mistype

_MAX_REPEATS = 4
_MODIFIER = re.compile(r"\b[a-z-]{3,}(?:al|ed|ic|ive|ous|ar|ary|ent|ant) $")
_QUALIFIER = re.compile(rf" (?:{LINKING_WORDS.replace(' ', '|')})(?: [\w-]+){{0,2}}? [\w-]{{4,}}")
_PROPER_NAME = re.compile(r"[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,}){1,2}")
_CYRILLIC = "абвгдежзиклмнопрстуфхцчшщыэюя"
_ADDRESSES = ("Mr.", "Mrs.", "Miss", "Dr.", "Professor", "Captain")
_CONVENTIONS = ("{0}, {1}", "{0}, {1}, {2}", "{0}: {3}", "{0}; {3}", "{1}: {0}", "{0} ({1})", "{3} ({0})", "{0} {4}")


@dataclass(frozen=True)
class View:
    make: Callable[[LabelledWorld, int, random.Random], list[LabelledWorld]]
    share: float
    """Of a world's budget of mentions."""


def as_it_is(world: LabelledWorld, count: int, chance: random.Random, title_share: float = 0.3) -> list[LabelledWorld]:
    """Most labels repeat, or equal their title. Those are thinned out, so that the hard ones count."""
    titles = {entity.id: entity.title.casefold() for entity in world.entities}
    places = [(d, label) for d, document in enumerate(world.documents) for label in document.labels]
    chance.shuffle(places)
    repeats: Counter[tuple[str, str | None]] = Counter()
    exact: list[tuple[int, Label]] = []
    others: list[tuple[int, Label]] = []
    for d, label in places:
        wording = world.documents[d].text[label.start : label.end].casefold()
        repeats[wording, label.entity_id] += 1
        if repeats[wording, label.entity_id] <= _MAX_REPEATS:
            (exact if wording == titles.get(label.entity_id or "") else others).append((d, label))
    others = others[: round(count * (1 - title_share))]
    kept = defaultdict(list)
    for d, label in others + exact[: max(min(count, 100), round(len(others) * title_share / (1 - title_share)))]:
        kept[d].append(label)
    return [replace(world, documents=[replace(world.documents[d], labels=kept[d]) for d in sorted(kept)])]


def without_aliases(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    if not any(entity.aliases for entity in world.entities):
        return []
    entities = [entity.model_copy(update={"aliases": []}) for entity in world.entities]
    return as_it_is(replace(world, entities=entities), count, chance)


def titles_only(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    entities = [Entity(id=entity.id, title=entity.title) for entity in world.entities]
    return as_it_is(replace(world, entities=entities), count, chance)


def small(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    """Dictionaries of five to a thousand entities, where a candidate with no rivals may still be wrong."""
    (sample,) = as_it_is(world, 4 * count, chance)
    by_id, worlds = {entity.id: entity for entity in world.entities}, []
    while count > 0 and sample.documents:
        size = round(5 * 200 ** chance.random())
        documents = chance.sample(sample.documents, min(len(sample.documents), 1 + size // 10))
        documents = [replace(document, labels=document.labels[:4]) for document in documents]
        named = [label.entity_id for document in documents for label in document.labels]
        kept = [by_id[i] for i in named if i in by_id] + chance.sample(world.entities, min(size, len(by_id)))
        worlds.append(
            replace(world, entities=list({entity.id: entity for entity in kept}.values()), documents=documents)
        )
        count -= len(named)
    return worlds


def sloppy(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    """Typos, other case, other word order, and mentions that stand alone as in a table's cell."""
    (sample,) = as_it_is(world, count, chance)
    documents = []
    for document in sample.documents:
        for label in document.labels:
            wording = chance.choice(SLIPS)(document.text[label.start : label.end], chance)
            documents.append(_reworded(document, label, wording, reach=chance.choice((0, 60, 400))))
    return [replace(world, documents=documents)]


def unlisted_aliases(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    """An alias is taken out of the dictionary and used as a mention, in a real context where the entity has one."""
    bearers = Counter(name.casefold() for entity in world.entities for name in entity.names)
    contexts = {label.entity_id: (document, label) for document in world.documents for label in document.labels}
    entities = list(world.entities)
    documents: list[LabelledDocument] = []
    for row in chance.sample(range(len(entities)), len(entities)):
        entity = entities[row]
        if len(documents) < count and (own := [a for a in entity.names[1:] if bearers[a.casefold()] == 1]):
            alias = chance.choice(own)
            entities[row] = entity.model_copy(update={"aliases": [a for a in entity.aliases if a != alias]})
            document, label = contexts.get(entity.id) or chance.choice(list(contexts.values()))
            reach = 400 if entity.id in contexts else chance.choice((0, 100))
            documents.append(_reworded(document, replace(label, entity_id=entity.id), alias, reach))
    return [replace(world, entities=entities, documents=documents)] if documents else []


def widened(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    """Spans as a phrase chunker would cut them: with the word before, or with the qualifying phrase after."""
    (sample,) = as_it_is(world, 8 * count, chance)
    documents = []
    for document in sample.documents:
        labels = []
        for label in document.labels:
            before = _MODIFIER.search(document.text, max(0, label.start - 20), label.start)
            if after := _QUALIFIER.match(document.text, label.end):
                labels.append(replace(label, end=after.end()))
            elif before and chance.random() < 0.25:
                labels.append(replace(label, start=before.start()))
        documents.append(replace(document, labels=labels))
    return as_it_is(replace(world, documents=documents), count, chance)


def shortened(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    """Proper names as people cut them down: one part, initials, or a form of address. Some get a look-alike."""
    documents, look_alikes = [], {}
    for document in world.documents:
        for label in document.labels:
            if _PROPER_NAME.fullmatch(name := document.text[label.start : label.end]):
                first, *middle, last = name.split()
                initials = " ".join(f"{word[0]}." for word in (first, *middle))
                forms = (first, last, last, f"{initials} {last}", f"{chance.choice(_ADDRESSES)} {last}")
                documents.append(_reworded(document, label, form := chance.choice(forms), chance.choice((100, 400))))
                look_alikes[name] = mistype(form, chance), form
    titles = {title for title, form in look_alikes.values() if title != form and chance.random() < 0.5}
    entities = world.entities + [
        Entity(id=f"look-alike {title}", title=title, description=chance.choice(world.entities).description)
        for title in sorted(titles)
    ]
    return as_it_is(LabelledWorld(world.name, entities, documents), min(count, len(documents) // 4), chance)


def retitled(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    """Titles as other dictionaries write them: with a parent's name, a subtitle or a word for their kind."""
    conventions = [*_CONVENTIONS, *["{0}"] * 4]
    names = [entity.title.partition(" (")[0] for entity in world.entities]
    parents, entities = chance.sample(names, 1 + len(names) // 30), []
    for entity, name in zip(world.entities, names, strict=True):
        words = entity.description.replace(name, "").split()[2:] or chance.choice(names).split()
        subtitle, kind = " ".join(words[: chance.randint(2, 7)]), chance.choice(parents[:8]).split()[-1]
        title = chance.choice(conventions).format(name, *chance.choices(parents, k=2), subtitle, kind)
        entities.append(Entity(id=entity.id, title=title, description=entity.description))
    return [replace(as_it_is(world, count, chance, title_share=0.5)[0], entities=entities)]


def own_descriptions(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    """A wiki's page never links to itself, but its own name in its own description does mean it."""
    documents: list[LabelledDocument] = []
    for entity in chance.sample(world.entities, min(len(world.entities), 4 * count)):
        name = entity.title.partition(" (")[0]
        if (start := entity.description.find(name, 0, 200)) >= 0 and len(documents) < count:
            documents.append(
                LabelledDocument(entity.id, entity.description, [Label(start, start + len(name), entity.id)])
            )
    return [replace(world, documents=documents)]


def listed_names(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    """A title or an alias, just as the dictionary has it, with no text around it."""
    entities = chance.sample(world.entities, min(count, len(world.entities)))
    named = [(entity.id, chance.choice(entity.names)) for entity in entities]
    return [replace(world, documents=[LabelledDocument(i, name, [Label(0, len(name), i)]) for i, name in named])]


def foreign(world: LabelledWorld, count: int, chance: random.Random) -> list[LabelledWorld]:
    """The world in another alphabet: like a language that the models do not know, where only spelling helps."""
    letters = "".join(chance.sample(_CYRILLIC, len(ascii_lowercase)))
    cipher = str.maketrans(ascii_lowercase + ascii_uppercase, letters + letters.upper())
    entities = [
        Entity(
            id=e.id,
            title=e.title.translate(cipher),
            description=e.description.translate(cipher),
            aliases=[a.translate(cipher) for a in e.aliases],
        )
        for e in world.entities
    ]
    documents = (
        as_it_is(world, count * 2 // 3, chance)[0].documents + listed_names(world, count // 3, chance)[0].documents
    )
    return [replace(world, entities=entities, documents=[replace(d, text=d.text.translate(cipher)) for d in documents])]


VIEWS = {
    "as_it_is": View(as_it_is, 1.0),
    "without_aliases": View(without_aliases, 0.25),
    "titles_only": View(titles_only, 0.2),
    "small": View(small, 0.06),
    "sloppy": View(sloppy, 0.12),
    "unlisted_aliases": View(unlisted_aliases, 0.4),
    "widened": View(widened, 0.12),
    "shortened": View(shortened, 0.2),
    "retitled": View(retitled, 0.4),
    "own_descriptions": View(own_descriptions, 0.01),
    "listed_names": View(listed_names, 0.04),
    "foreign": View(foreign, 0.03),
}


def _reworded(document: LabelledDocument, label: Label, wording: str, reach: int) -> LabelledDocument:
    before, after = (
        document.text[max(0, label.start - reach) : label.start],
        document.text[label.end : label.end + reach],
    )
    moved = Label(len(before), len(before) + len(wording), label.entity_id)
    return LabelledDocument(document.id, before + wording + after, [moved])
