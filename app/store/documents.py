"""A world's texts and labels. A row is one version of a document, so the table is also their log of changes."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import orjson
from sqlalchemy import ColumnElement, Connection, insert, select, tuple_, update

from worldlink.app.store import models, worlds
from worldlink.app.store.tables import batches, digest, documents
from worldlink.app.store.worlds import WorldRow
from worldlink.index.document import Label, LabelledDocument

_PLACE = (documents.c.revision, documents.c.position)
_IS_LIVE = documents.c.removed.is_(None)
Place = tuple[int, int]
START: Place = (0, 0)


def save(connection: Connection, world: WorldRow, sent: Iterable[LabelledDocument]) -> WorldRow:
    """Adds labels to a document with the same id and text, a span's new one winning. Another text starts afresh."""
    sent = list(sent)
    stored = find(connection, world.id, {document.id for document in sent})
    merged: dict[str, LabelledDocument] = {}
    for document in sent:
        earlier = merged.get(document.id) or stored.get(document.id)
        kept = earlier.labels if earlier and earlier.text == document.text else ()
        by_span = {(label.start, label.end): label for label in (*kept, *document.labels)}
        merged[document.id] = LabelledDocument(document.id, document.text, [by_span[s] for s in sorted(by_span)])
    changed = [document for document in merged.values() if document != stored.get(document.id)]
    if not changed:
        return world
    return exchange(connection, world, added=changed, removed=[stored[d.id] for d in changed if d.id in stored])


def exchange(
    connection: Connection, world: WorldRow, *, added: Sequence[LabelledDocument], removed: Sequence[LabelledDocument]
) -> WorldRow:
    """One revision of a locked world."""
    world = worlds.revise(
        connection,
        world,
        document_count=world.document_count + len(added) - len(removed),
        label_count=world.label_count + sum(len(d.labels) for d in added) - sum(len(d.labels) for d in removed),
    )
    since: dict[str, int] = {}
    for keys in batches([digest(document.id) for document in removed]):
        versions = update(documents).where(documents.c.world_id == world.id, documents.c.key.in_(keys), _IS_LIVE)
        ended = versions.values(removed=world.revision).returning(documents.c.key, documents.c.text_since)
        since |= dict(connection.execute(ended).all())
    texts = {document.id: document.text for document in added}
    models.mark_readers(connection, world.id, *(since.pop(digest(d.id)) for d in removed if texts.get(d.id) != d.text))
    rows = [
        {"position": n, "key": key, "document": _encode(d), "text_since": since.get(key, world.revision)}
        for n, d in enumerate(added)
        for key in [digest(d.id)]
    ]
    for batch in batches(rows):
        connection.execute(insert(documents).values(world_id=world.id, revision=world.revision), batch)
    return world


def find(connection: Connection, world_id: str, ids: Collection[str]) -> dict[str, LabelledDocument]:
    query = select(documents.c.document).where(documents.c.world_id == world_id, _IS_LIVE)
    return {
        document.id: document
        for keys in batches([digest(document_id) for document_id in ids])
        for document in map(_decode, connection.scalars(query.where(documents.c.key.in_(keys))))
    }


def page(connection: Connection, world_id: str, *, offset: int, limit: int) -> list[LabelledDocument]:
    query = select(documents.c.document).where(documents.c.world_id == world_id, _IS_LIVE).order_by(*_PLACE)
    return list(map(_decode, connection.scalars(query.offset(offset).limit(limit))))


def following(connection: Connection, world_id: str, place: Place) -> tuple[list[LabelledDocument], Place]:
    """Some of the documents from `place` on, and the place after them. None are left when the list is empty."""
    query = select(documents.c.document, *_PLACE).where(documents.c.world_id == world_id, _IS_LIVE)
    rows = connection.execute(query.where(tuple_(*_PLACE) >= place).order_by(*_PLACE).limit(200)).all()
    return [_decode(row.document) for row in rows], (rows[-1].revision, rows[-1].position + 1) if rows else place


def added_after(connection: Connection, world_id: str, revision: int) -> Iterator[LabelledDocument]:
    some, place = following(connection, world_id, (revision + 1, 0))
    while some:
        yield from some
        some, place = following(connection, world_id, place)


def known_by(connection: Connection, world_id: str, revision: int) -> list[LabelledDocument]:
    """Those whose text was there at that revision, with the labels that they have now."""
    query = select(documents.c.document).where(documents.c.world_id == world_id, _IS_LIVE).order_by(*_PLACE)
    return list(map(_decode, connection.scalars(query.where(documents.c.text_since <= revision))))


def removed_after(connection: Connection, world_id: str, revision: int) -> Iterator[LabelledDocument]:
    """The versions that were there at that revision, and are no more."""
    was_there: ColumnElement[bool] = (documents.c.revision <= revision) & (documents.c.removed > revision)
    return map(_decode, connection.scalars(select(documents.c.document).filter_by(world_id=world_id).where(was_there)))


def _encode(document: LabelledDocument) -> str:
    # Spelled out, so that renaming a field in the code does not change what is stored.
    labels = [[label.start, label.end, label.entity_id, label.picked] for label in document.labels]
    return orjson.dumps({"id": document.id, "text": document.text, "labels": labels}).decode()


def _decode(stored: str) -> LabelledDocument:
    fields = orjson.loads(stored)
    return LabelledDocument(fields["id"], fields["text"], [Label(*label) for label in fields["labels"]])
