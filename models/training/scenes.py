"""Raw texts to find mentions in, each lot with a dictionary of another kind: bare, small, foreign or labelled."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, takewhile
from string import ascii_letters, ascii_lowercase

from worldlink.index.document import LabelledDocument
from worldlink.index.entity import Entity
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.memory import LabelMemory
from worldlink.models.training.catalogue import generate_catalogue

_TEXT_CHARACTERS, _DESCRIPTION_CHARACTERS = 1500, 600
_CHARACTERS_FOR_A_LABEL, _TEXTS_FOR_HABITS = 100, 1000
_MANY_USES = 50
_OPTIONAL_FROM = 0.04
"""A wording that is labelled in this share of its uses may be a mention in the others too."""
_WORD = re.compile(r"\w+")
_CYRILLIC = "абвгдежзиклмнопрстуфхцчшщы"
_CIPHER = str.maketrans(ascii_letters, _CYRILLIC + _CYRILLIC.upper())


class Habits:
    """How a world is labelled. A wiki links a name once on a page, so there the lack of a label says little."""

    def __init__(self, documents: Sequence[LabelledDocument]) -> None:
        wordings = [Counter(d.text[label.start : label.end] for label in d.labels) for d in documents]
        self._labels = Counter(wording for of_text in wordings for wording in of_text.elements())
        self._uses = Counter(word for document in documents for word in _WORD.findall(document.text))
        repeats = [
            labels > 1
            for document, of_text in zip(documents[:_TEXTS_FOR_HABITS], wordings, strict=False)
            for wording, labels in of_text.items()
            if document.text.count(f" {wording} ") > 1
        ]
        self._thoroughness = (1 + sum(repeats)) / (1 + len(repeats))

    def trust_in_silence(self, wording: str) -> float:
        """That this wording is no mention where it has no label."""
        if not (labels := self._labels[wording]) and " " in wording:
            return self._thoroughness
        uses = min((self._uses[word] for word in _WORD.findall(wording)), default=0)  # Or fewer, for a phrase.
        if labels > _OPTIONAL_FROM * uses:
            return max(0, 2 * self._thoroughness - 1)
        return max(self._thoroughness, uses / (uses + _MANY_USES))


@dataclass(frozen=True)
class Scene:
    entities: list[Entity]
    documents: list[LabelledDocument]
    habits: Habits
    memory: LabelMemory = field(default_factory=LabelMemory)
    deleted: Sequence[str] = ()
    """By an edit, which leaves their names in the snapshot. An entity of an unwanted type looks the same."""

    def verdicts(self, spans: Iterable[tuple[int, int, int]]) -> tuple[list[str | None], list[float]]:
        """For each (document, start, end): the entity that it is labelled with, if any, and how far to trust that."""
        labels = [{(x.start, x.end): x.entity_id for x in document.labels} for document in self.documents]
        covered = [{at for start, end in of_text for at in range(start, end)} for of_text in labels]
        ids, trust = [], []
        for number, start, end in spans:
            ids.append(labels[number].get((start, end)))
            is_silent = covered[number].isdisjoint(range(start, end))
            trust.append(self.habits.trust_in_silence(self.documents[number].text[start:end]) if is_silent else 1.0)
        return ids, trust


def scenes_of(world: LabelledWorld, characters: int, chance: random.Random) -> Iterator[Scene]:
    """With about so many characters in all, or fewer where labels are dense."""
    documents = [opening for document in world.documents if (opening := _opening(document)).labels]
    habits, titles = Habits(documents), [entity.title.partition(" (")[0].lower() for entity in world.entities]

    def draw(share: float, others: int) -> Scene:
        """With the entities that are labelled, those whose title is a word of the texts, and some others."""
        chance.shuffle(documents)
        costs = accumulate(max(len(d.text), _CHARACTERS_FOR_A_LABEL * len(d.labels)) for d in documents)
        drawn = documents[: 1 + sum(1 for _ in takewhile(lambda cost: cost < share * characters, costs))]
        ids = {label.entity_id for document in drawn for label in document.labels}
        ids |= {entity.id for entity in chance.sample(world.entities, min(others, len(titles)))}
        words = {word for document in drawn for word in _WORD.findall(document.text.lower())}
        kept = [e for e, title in zip(world.entities, titles, strict=True) if e.id in ids or title in words]
        return Scene(
            [e.model_copy(update={"description": e.description[:_DESCRIPTION_CHARACTERS]}) for e in kept], drawn, habits
        )

    yield draw(0.3, 14_000)
    bare = draw(0.12, 4000)
    yield replace(bare, entities=[Entity(id=e.id, title=e.title) for e in bare.entities])
    titled = draw(0.15, 2000)
    yield replace(titled, entities=[_titled(entity) for entity in titled.entities])
    for remembered in (10, 300):
        taught = draw(0.07, 500)
        yield replace(taught, memory=LabelMemory().updated(documents[len(taught.documents) :][:remembered]))
    yield _misspelt(draw(0.06, 300), chance)
    yield _foreign(_misspelt(draw(0.08, 300), chance))
    for _ in range(15):
        yield _shrunk(draw(0.01, 20), chance)


def catalogue_scenes(characters: int, chance: random.Random) -> Iterator[Scene]:
    for families in (2, 5, 20, 60):
        catalogue = generate_catalogue(families, 1 + characters // 1000, chance)
        yield Scene(catalogue.entities, catalogue.documents, Habits(catalogue.documents))


def _opening(document: LabelledDocument) -> LabelledDocument:
    """Many openings teach more than a few whole texts."""
    end = document.text.find(" ", _TEXT_CHARACTERS)
    if end < 0:
        return document
    return LabelledDocument(document.id, document.text[:end], [label for label in document.labels if label.end <= end])


def _titled(entity: Entity) -> Entity:
    """Many Dictionaries Capitalise Every Word."""
    title, *aliases = (" ".join(word[:1].upper() + word[1:] for word in name.split(" ")) for name in entity.names)
    return entity.model_copy(update={"title": title, "aliases": aliases})


def _misspelt(scene: Scene, chance: random.Random) -> Scene:
    """Half of the longer mentions get one wrong letter: anywhere, like a typo, or at the end, like a case ending."""
    documents = []
    for document in scene.documents:
        characters = list(document.text)
        for label in document.labels:
            at = chance.choice((chance.randrange(label.start, label.end), label.end - 1))
            if label.end - label.start > 4 and characters[at].islower() and chance.random() < 0.5:
                characters[at] = chance.choice(ascii_lowercase)
        documents.append(replace(document, text="".join(characters)))
    return replace(scene, documents=documents)


def _foreign(scene: Scene) -> Scene:
    """In another alphabet, like a language that the word pieces do not know."""
    documents = [replace(document, text=document.text.translate(_CIPHER)) for document in scene.documents]
    entities = [Entity(id=entity.id, title=entity.title.translate(_CIPHER)) for entity in scene.entities]
    return Scene(entities, documents, Habits(documents))


def _shrunk(scene: Scene, chance: random.Random) -> Scene:
    """A handful of entities. The mentions of the others are then no mentions."""
    share, described = chance.uniform(0.4, 1), chance.random() < 0.6
    entities = [e if described else Entity(id=e.id, title=e.title) for e in scene.entities]
    entities = [_titled(entity) for entity in entities] if chance.random() < 0.5 else entities
    gone = {entity.id for entity in entities[1:] if chance.random() > share}
    documents = [document.without(gone) for document in scene.documents]
    if chance.random() < 0.5:
        return replace(scene, entities=entities, documents=documents, deleted=sorted(gone))
    return replace(scene, entities=[entity for entity in entities if entity.id not in gone], documents=documents)
