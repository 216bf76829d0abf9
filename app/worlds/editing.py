"""Reading and changing a few entities or documents, at a cost that does not depend on the size of the world."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from worldlink.app.errors import StatusError, quoted
from worldlink.app.settings import Settings
from worldlink.app.store import documents, entities, jobs, worlds
from worldlink.app.store.blobs import BlobGoneError
from worldlink.app.store.entities import Changes
from worldlink.app.store.worlds import WorldRow
from worldlink.app.worlds.contents import Contents
from worldlink.app.worlds.storage import Storage
from worldlink.app.worlds.switching import again_after_switch
from worldlink.index.document import LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats import checked_entities


@again_after_switch
def read_contents(storage: Storage, name: str) -> tuple[WorldRow, Contents]:
    with storage.database.snapshot() as connection:
        world = worlds.get(connection, name)
        edits = entities.read_edits(connection, world.id, after=0, through=world.revision)
    return world, Contents(storage.generations.snapshot(world), edits)


@again_after_switch
def get_entity(storage: Storage, name: str, entity_id: str) -> Entity:
    with storage.database.snapshot() as connection:
        world = worlds.get(connection, name)
        edits = entities.edits_of(connection, world.id, [entity_id])
    if entity := Contents(storage.generations.snapshot(world), edits).get(entity_id):
        return entity
    raise _not_found("entity", "entities", name, entity_id)


@again_after_switch
def put_entities(storage: Storage, name: str, sent: Sequence[Entity]) -> WorldRow:
    changes = {entity.id: entity for entity in checked_entities(sent)} if sent else {}
    with _locked(storage, name, changes) as (connection, world, before):
        old = {entity_id: before.get(entity_id) for entity_id in changes}
        added = sum(entity is None for entity in old.values())
        if not jobs.is_pending(connection, "replace", world):  # Else what is no change now may be one to the new.
            changes = {entity_id: entity for entity_id, entity in changes.items() if entity != old[entity_id]}
        return _edit(connection, storage.settings, world, changes, added) if changes else world


@again_after_switch
def delete_entity(storage: Storage, name: str, entity_id: str) -> None:
    with _locked(storage, name, [entity_id]) as (connection, world, before):
        if before.get(entity_id) is None:
            raise _not_found("entity", "entities", name, entity_id)
        if world.entity_count == 1:
            detail = f"A dictionary cannot be empty. Add another entity first, or DELETE /worlds/{name}."
            raise StatusError(409, "last_entity", detail)
        _edit(connection, storage.settings, world, {entity_id: None}, -1)


@again_after_switch
def put_documents(storage: Storage, name: str, sent: Sequence[LabelledDocument]) -> WorldRow:
    named = {label.entity_id for document in sent for label in document.labels if label.entity_id is not None}
    with _locked(storage, name, named) as (connection, world, contents):
        if unknown := {entity_id for entity_id in named if contents.get(entity_id) is None}:
            raise next(_unknown_entities(sent, unknown))
        return documents.save(connection, world, sent)


def get_document(connection: Connection, world: WorldRow, document_id: str) -> LabelledDocument:
    if document := documents.find(connection, world.id, [document_id]).get(document_id):
        return document
    raise _not_found("document", "documents", world.name, document_id)


def delete_document(storage: Storage, name: str, document_id: str) -> None:
    with storage.database.write() as connection:
        world = worlds.get(connection, name, lock=True)
        documents.exchange(connection, world, added=[], removed=[get_document(connection, world, document_id)])


def merge_if_due(connection: Connection, settings: Settings, world: WorldRow) -> None:
    if entities.count_edits(connection, world.id) >= settings.merge_edits:
        jobs.submit_once(connection, "merge", world)


def _edit(connection: Connection, settings: Settings, world: WorldRow, changes: Changes, growth: int) -> WorldRow:
    world = worlds.revise(connection, world, entity_count=world.entity_count + growth)
    entities.log_edits(connection, world, changes)
    merge_if_due(connection, settings, world)
    return world


@contextmanager
def _locked(storage: Storage, name: str, ids: Collection[str]) -> Iterator[tuple[Connection, WorldRow, Contents]]:
    """A write transaction on the world, with contents that are right for these ids."""
    with storage.database.read() as connection:
        seen = worlds.get(connection, name)
    snapshot = storage.generations.snapshot(seen)  # Before the lock: it may have to be built.
    with storage.database.write() as connection:
        world = worlds.get(connection, name, lock=True)
        if world.generation != seen.generation:
            raise BlobGoneError
        yield connection, world, Contents(snapshot, entities.edits_of(connection, world.id, ids))


def _not_found(kind: str, plural: str, name: str, wanted: str) -> StatusError:
    detail = f"The world {quoted(name)} has no {kind} {quoted(wanted)}. GET /worlds/{name}/{plural} lists them."
    return StatusError(404, f"{kind}_not_found", detail)


def _unknown_entities(sent: Sequence[LabelledDocument], unknown: Collection[str]) -> Iterator[InputError]:
    for number, document in enumerate(sent, 1):
        for position, label in enumerate(document.labels, 1):
            if label.entity_id is not None and label.entity_id in unknown:
                yield InputError(
                    "unknown_entity",
                    f"Mention {position} of document {number} names the entity {quoted(label.entity_id)}, which is "
                    "not in the dictionary. Add the entity first, or label the mention null.",
                )
