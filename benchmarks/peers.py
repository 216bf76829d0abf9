"""What one would build from stock parts instead. Each takes entities, and gives a function that ranks wordings."""

from collections.abc import Callable

from worldlink.index.entity import Entity

Rank = Callable[[list[str]], list[list[str]]]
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
