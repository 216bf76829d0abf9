"""A world's own texts, with or without labels."""

from worldlink.app.api.routing import Paging, TheService, WorldName, router
from worldlink.app.linking.spans import Spans
from worldlink.app.schemas.spans import OffsetUnit
from worldlink.app.schemas.worlds import (
    DocumentPage,
    DocumentsStored,
    DocumentsToPut,
    DocumentToStore,
    StoredDocument,
    WorldInfo,
)
from worldlink.app.store import documents, worlds
from worldlink.app.store.tables import digest
from worldlink.app.worlds import editing
from worldlink.index.document import Label, LabelledDocument

writing = router("Documents", "write")
ROUTERS = (writing,)


@writing.post("/worlds/{name}/documents")
def put_documents(name: WorldName, body: DocumentsToPut, service: TheService) -> DocumentsStored:
    """Stores them, all or none. The next link uses their labels. A span has one label, so repeating changes nothing."""
    labelled = [_labelled(sent, number, body.offsets) for number, sent in enumerate(body.documents, 1)]
    world = WorldInfo.model_validate(editing.put_documents(service.storage, name, labelled))
    return DocumentsStored(ids=[document.id for document in labelled], **dict(world))


def _labelled(sent: DocumentToStore, number: int, unit: OffsetUnit) -> LabelledDocument:
    spans = Spans(sent.text, unit, f" of document {number}")
    labels = [
        Label(*spans.locate(span, n), span.entity_id, span.picked) for n, span in enumerate(sent.mentions or (), 1)
    ]
    return LabelledDocument(sent.id or digest(sent.text), sent.text, labels)


@writing.get("/worlds/{name}/documents")
def list_documents(name: WorldName, page: Paging, service: TheService) -> DocumentPage:
    """In the order in which they last changed."""
    with service.database.snapshot() as connection:
        world = worlds.get(connection, name)
        found = documents.page(connection, world.id, offset=page.offset, limit=page.limit)
    return DocumentPage(
        documents=list(map(StoredDocument.of, found)), total=world.document_count, revision=world.revision
    )


@writing.get("/worlds/{name}/documents/{id:id}")
def get_document(name: WorldName, id: str, service: TheService) -> StoredDocument:
    with service.database.read() as connection:
        return StoredDocument.of(editing.get_document(connection, worlds.get(connection, name), id))


@writing.delete("/worlds/{name}/documents/{id:id}", status_code=204)
def delete_document(name: WorldName, id: str, service: TheService) -> None:
    """Takes back what it taught."""
    editing.delete_document(service.storage, name, id)
