"""Answers a batch of queries as POST /link/batch does: a cell is a mention, and the rest of its row is its context."""

from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from worldlink.app import limits
from worldlink.app.linking.answering import answer_batch, dictionary_of
from worldlink.app.linking.documents import Json
from worldlink.app.linking.queue import Turn
from worldlink.app.reconciliation.entities import as_types, described
from worldlink.app.schemas.link import BatchRequest
from worldlink.app.schemas.reconciliation import QUERIES, Match, Query, Result
from worldlink.app.schemas.validation import explain
from worldlink.app.service import Service
from worldlink.index.dictionary import Dictionary
from worldlink.index.entity import Entity

MATCH_CONFIDENCE = 0.9
"""OpenRefine accepts a match without showing it to anyone, so it takes far more than a link does."""
_DEFAULT_LIMIT = 5


def reconcile(service: Service, name: str, sent: str, turn: Turn) -> dict[str, Result]:
    queries = _parsed(sent)
    documents = [_as_document(query) for query in queries.values()]
    top_k = max(map(_wanted, queries.values()), default=1)
    request = BatchRequest.model_validate({"world": name, "documents": documents, "top_k": top_k})
    answers = answer_batch(service, request, turn)["documents"]
    candidates = {key: _candidates(queries[key], answer) for key, answer in zip(queries, answers, strict=True)}
    entities = _entities(dictionary_of(service, name), {c["id"] for own in candidates.values() for c in own})
    return {key: Result(result=_matches(queries[key], own, entities)) for key, own in candidates.items()}


def _parsed(sent: str) -> Mapping[str, Query]:
    try:
        return QUERIES.validate_json(sent)
    except ValidationError as error:
        raise explain(error.errors(), ("queries",)) from None


def _as_document(query: Query) -> Json:
    """A blank or overlong cell is no error: it would fail the other cells of its batch."""
    cell = (query.query or "").strip()[: limits.MENTION_CHARACTERS]
    text = "; ".join([cell, *query.context()])[: limits.TEXT_CHARACTERS]
    return {"text": text, "mentions": [{"start": 0, "end": len(cell)}] if cell else [], "types": query.type}


def _wanted(query: Query) -> int:
    """The linker takes any one of the types, so for `all` its whole list is sifted."""
    return limits.CANDIDATES if query.type_strict == "all" else min(query.limit or _DEFAULT_LIMIT, limits.CANDIDATES)


def _candidates(query: Query, answer: Json) -> list[Json]:
    return [candidate for mention in answer["mentions"] for candidate in mention["candidates"]][: _wanted(query)]


def _entities(dictionary: Dictionary, ids: Iterable[str]) -> dict[str, Entity]:
    """All in one look-up. One that was deleted since it was linked is left out."""
    located = dictionary.locate(dictionary.numbers(ids))
    found = (segment.snapshot.entity(row) for segment, _, rows in located for row in rows.tolist())
    return {entity.id: entity for entity in found}


def _matches(query: Query, candidates: list[Json], entities: Mapping[str, Entity]) -> list[Match]:
    matches = [
        _match(entity, candidate["confidence"])
        for candidate in candidates
        if (entity := entities.get(candidate["id"])) and (query.type_strict != "all" or _has_all(entity, query.type))
    ]
    return matches[: query.limit or _DEFAULT_LIMIT]


def _match(entity: Entity, confidence: float) -> Match:
    score, is_sure = round(100 * confidence, 3), confidence >= MATCH_CONFIDENCE
    return Match(**described(entity), type=as_types(entity.types), score=score, match=is_sure)


def _has_all(entity: Entity, types: list[str]) -> bool:
    return {name.strip().casefold() for name in types} <= {name.strip().casefold() for name in entity.types}
