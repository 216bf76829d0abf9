"""What one would build from stock parts instead. Each takes entities, and gives a function that ranks or finds."""

import re
from collections.abc import Callable, Sequence

from worldlink.index.document import Label
from worldlink.index.entity import Entity

Rank = Callable[[list[str]], list[list[str]]]
Finder = Callable[[list[str]], list[list[Label]]]
WORD = re.compile(r"\w+")
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def passage(entity: Entity) -> str:
    return f"{'; '.join(entity.names[:4])}. {entity.description[:500]}"


def bm25(entities: list[Entity]) -> Rank:
    import bm25s
    import Stemmer

    stemmer, index = Stemmer.Stemmer("english"), bm25s.BM25()

    def terms(texts: list[str]) -> object:
        return bm25s.tokenize(texts, stemmer=stemmer, show_progress=False)

    def rank(wordings: list[str]) -> list[list[str]]:
        found = index.retrieve(terms(wordings), k=min(64, len(entities)), show_progress=False)
        return [[entities[row].id for row in rows[scores > 0]] for rows, scores in zip(*found, strict=True)]

    index.index(terms(["\n".join([*entity.names, entity.description]) for entity in entities]), show_progress=False)
    return rank


def bm25_and_cross_encoder(entities: list[Entity]) -> Rank:
    """The query is the mention alone: this model is slower and worse with its context."""
    from sentence_transformers import CrossEncoder

    retrieve, model = bm25(entities), CrossEncoder(CROSS_ENCODER, max_length=128)
    passages = {entity.id: passage(entity) for entity in entities}

    def rerank(wording: str, ids: list[str]) -> list[str]:
        scores = model.predict([(wording, passages[i]) for i in ids], batch_size=16)
        return [ids[place] for place in (-scores).argsort()]

    return lambda wordings: [ids and rerank(w, ids) for w, ids in zip(wordings, retrieve(wordings), strict=True)]


def exact_matching(entities: Sequence[Entity], keep_capitals: bool) -> Finder:
    """Case and punctuation are ignored, and a title beats an alias. With `keep_capitals`, "AS" does not match "as"."""

    def key(name: str) -> tuple[str, ...]:
        return tuple(WORD.findall(name if keep_capitals and name.isupper() else name.casefold()))

    names = [(entity.title, entity.id) for entity in entities] + [(a, e.id) for e in entities for a in e.aliases]
    ids = {key(name): entity_id for name, entity_id in reversed(names)}
    longest = max(map(len, ids))

    def find(text: str) -> list[Label]:
        words, found, first = list(WORD.finditer(text)), [], 0
        while first < len(words):
            for last in reversed(range(first, min(first + longest, len(words)))):
                start, end = words[first].start(), words[last].end()
                if entity_id := ids.get(key(text[start:end])) or ids.get(key(text[start:end].casefold())):
                    found.append(Label(start, end, entity_id))
                    break
            first = last + 1
        return found

    return lambda texts: [find(text) for text in texts]
