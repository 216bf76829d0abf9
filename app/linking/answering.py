"""Answers link requests. In an answer, each document's `mentions` can be gone through only once."""

import time
from collections.abc import Sequence

from worldlink.app import limits
from worldlink.app.errors import Problem
from worldlink.app.linking.documents import Json, checked_document, linked_mentions
from worldlink.app.linking.queue import Turn
from worldlink.app.schemas.link import BatchRequest, LinkOptions, LinkRequest, Malformed
from worldlink.app.schemas.validation import explain
from worldlink.app.service import Service
from worldlink.app.store import jobs, worlds
from worldlink.app.store.blobs import BlobGoneError
from worldlink.app.store.worlds import WorldRow
from worldlink.app.worlds.loaded import LoadedWorld
from worldlink.app.worlds.switching import again_after_switch
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Mention
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError, UnavailableError
from worldlink.models.linker import Link, Options

# The confidence from which a search shows an entity that lacks the query's words, as after a typo.
_PLAUSIBLE = 0.25


def answer_one(service: Service, request: LinkRequest, turn: Turn) -> Json:
    document = checked_document(request, request, "")
    reply, (links,) = _answer(service, request, [document], turn)
    return reply | {"mentions": linked_mentions(request, document, links, request.offsets)}


def answer_batch(service: Service, request: BatchRequest, turn: Turn) -> Json:
    answers: list[Json] = [{} if sent.id is None else {"id": sent.id} for sent in request.documents]
    good = []
    for index, (sent, answer) in enumerate(zip(request.documents, answers, strict=True)):
        try:
            if isinstance(sent, Malformed):
                raise explain(sent.errors, ("documents", index))
            good.append((sent, checked_document(sent, request, f" of document {index + 1}"), answer))
        except InputError as error:
            if request.on_error == "fail":
                raise
            answer.update(mentions=[], error=Problem.of(error).model_dump())
    reply, links = _answer(service, request, [document for _, document, _ in good], turn)
    for (sent, document, answer), found in zip(good, links, strict=True):
        answer["mentions"] = linked_mentions(sent, document, found, request.offsets)
    return reply | {"documents": answers}


def search(service: Service, name: str, query: str, turn: Turn) -> tuple[WorldRow, list[Entity]]:
    """The entity with that id, then those candidates of the query as a mention that match it."""
    document = Document(query, [Mention(0, len(query))])
    loaded, ((link,),) = _link(service, name, [document], Options(mode="fast", top_k=limits.CANDIDATES), turn)
    confidences = {query: 1.0} | {i: c for i, c in zip(link.ids, link.confidences, strict=True) if i != query}
    found = filter(None, map(loaded.world.dictionary.get, confidences))
    # The linker also offers entities on the off chance, such as those that the dictionary cites most.
    return loaded.row, [entity for entity in found if confidences[entity.id] >= _PLAUSIBLE or _holds(entity, query)]


@again_after_switch
def dictionary_of(service: Service, name: str) -> Dictionary:
    return service.loaded.current(name).world.dictionary


def _holds(entity: Entity, query: str) -> bool:
    text = "\n".join([*entity.names, *entity.related_names, entity.description]).casefold()
    return all(word in text for word in query.casefold().split())


def _answer(
    service: Service, request: LinkOptions, documents: Sequence[Document], turn: Turn
) -> tuple[Json, list[list[Link]]]:
    mode = request.mode or service.settings.mode or service.linker.default_mode
    most_found = limits.CANDIDATES_IN_REPLY // request.top_k
    options = Options(mode, request.top_k, request.min_confidence, request.explain, most_found)
    loaded, links = _link(service, request.world, documents, options, turn)
    service.metrics.mentions.labels(mode).inc(sum(map(len, links)))
    return {"world": loaded.row.name, "revision": loaded.row.revision, "mode": mode, "model": loaded.row.model}, links


@again_after_switch
def _link(
    service: Service, name: str, documents: Sequence[Document], options: Options, turn: Turn
) -> tuple[LoadedWorld, list[list[Link]]]:
    start = time.perf_counter()
    loaded = service.loaded.current(name)
    linker = service.linkers.get(loaded.row.model)
    service.metrics.stage("store", time.perf_counter() - start)
    if options.mode == "fast" and not service.settings.elasticsearch_url:
        turn.only_computes()
    try:
        with turn:
            return loaded, linker.link(loaded.world, documents, options, turn.checkpoint)
    except UnavailableError as error:
        if error.code != "index_missing":
            raise
        with service.database.write() as connection:
            world = worlds.get(connection, name, lock=True)
            if world.generation != loaded.row.generation:
                raise BlobGoneError from None
            jobs.submit_once(connection, "reindex", world)
        detail = f"The search server has lost this world's index. It is being rebuilt: see GET /jobs?world={name}."
        raise UnavailableError("index_rebuilding", detail) from None
