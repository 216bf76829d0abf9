"""One world of a service."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import BaseModel

from worldlink.app import limits
from worldlink.app.client.bodies import dictionary_body, json_body
from worldlink.app.client.connection import Connection, segment
from worldlink.app.client.jobs import wait_for
from worldlink.app.errors import quoted
from worldlink.app.library.arguments import (
    Checked,
    ColumnsLike,
    DictionaryLike,
    DocumentLike,
    EntityLike,
    as_entities,
    several,
)
from worldlink.app.library.world import World
from worldlink.app.linking.documents import Json
from worldlink.app.schemas.jobs import Job
from worldlink.app.schemas.link import LinkOptions
from worldlink.app.schemas.models import ModelList
from worldlink.app.schemas.worlds import NAME, DocumentPage, DocumentsStored, EntityPage, StoredDocument, WorldInfo
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.models.adaptation.recipe import RecipeName, Stage


class RemoteWorld(World):
    """A call that starts a job returns it when it has ended, or at once with `wait=False`."""

    def __init__(self, connection: Connection, name: str, progress: bool | None) -> None:
        if not NAME.fullmatch(name):
            raise InputError("invalid_name", f"{quoted(name)} is no world's name. It must match {NAME.pattern}.")
        self.name = name
        self._connection, self._path, self._progress = connection, f"/worlds/{name}", progress

    def __repr__(self) -> str:
        return f"RemoteWorld({self._connection.url}{self._path})"

    def answer(self, documents: Sequence[Checked], options: LinkOptions) -> list[list[Json]]:
        sent = [document.sent.model_dump(exclude_none=True) for document in documents]
        body = json_body({**options.model_dump(exclude_unset=True), "world": self.name, "documents": sent})
        reply = self._connection.send(orjson.loads, "POST", "/link/batch", **body)
        return [document["mentions"] for document in reply["documents"]]

    def close(self) -> None:
        """Closes the connection, which the worlds of one client share."""
        self._connection.close()

    # The whole world

    def info(self) -> WorldInfo:
        return self._fetch(WorldInfo, "GET", "")

    def create(
        self, dictionary: DictionaryLike, *, columns: ColumnsLike = None, dry_run: bool = False, wait: bool = True
    ) -> Job:
        """From a file, a folder or entities. A `dry_run` only reports how they are read."""
        with dictionary_body(dictionary, columns, name=self.name) as body:
            return self._job("POST", "/worlds", wait, params={"dry_run": dry_run}, **body)

    def replace(
        self,
        dictionary: DictionaryLike,
        *,
        columns: ColumnsLike = None,
        force: bool = False,
        dry_run: bool = False,
        wait: bool = True,
    ) -> Job:
        """Labels stay. Without `force`, it fails rather than drop over a fifth of the ids."""
        with dictionary_body(dictionary, columns) as body:
            return self._job("PUT", f"{self._path}/entities", wait, params={"force": force, "dry_run": dry_run}, **body)

    def export(self, path: str | PathLike[str]) -> None:
        """Entities, documents and labels. An older file at `path` stays until the new one is whole."""
        partial = Path(f"{Path(path)}.partial")
        with self._connection.stream("GET", f"{self._path}/export") as reply, partial.open("wb") as file:
            file.writelines(reply.iter_bytes())
        partial.replace(path)

    def delete(self) -> None:
        self._delete("")

    # Entities

    def entity(self, entity_id: str) -> Entity:
        return self._fetch(Entity, "GET", f"/entities/{segment(entity_id)}")

    def entities(self) -> Iterator[Entity]:
        for offset in count(0, limits.PAGE_ITEMS):
            page = self._fetch(EntityPage, "GET", "/entities", params={"offset": offset, "limit": limits.PAGE_ITEMS})
            yield from page.entities
            if offset + limits.PAGE_ITEMS >= page.total:
                return

    def search(self, query: str) -> list[Entity]:
        return self._fetch(EntityPage, "GET", "/entities", params={"q": query}).entities

    def put_entities(self, entities: Iterable[EntityLike]) -> WorldInfo:
        """Adds or overwrites by id, all or none."""
        return self._fetch(WorldInfo, "POST", "/entities", **json_body({"entities": list(as_entities(entities))}))

    def delete_entity(self, entity_id: str) -> None:
        self._delete(f"/entities/{segment(entity_id)}")

    # Documents and labels

    def document(self, document_id: str) -> StoredDocument:
        return self._fetch(StoredDocument, "GET", f"/documents/{segment(document_id)}")

    def documents(self) -> Iterator[StoredDocument]:
        for offset in count(0, limits.PAGE_ITEMS):
            page = self._fetch(DocumentPage, "GET", "/documents", params={"offset": offset, "limit": limits.PAGE_ITEMS})
            yield from page.documents
            if offset + limits.PAGE_ITEMS >= page.total:
                return

    def put_documents(self, documents: Iterable[DocumentLike | StoredDocument]) -> DocumentsStored:
        """Texts, or documents whose `mentions` have `start`, `end` and `entity_id`. All or none."""
        sent = [{"text": given} if isinstance(given, str) else given for given in several(documents, "documents")]
        return self._fetch(DocumentsStored, "POST", "/documents", **json_body({"documents": sent}))

    def delete_document(self, document_id: str) -> None:
        self._delete(f"/documents/{segment(document_id)}")

    # Adaptation

    def adapt(
        self,
        *,
        max_seconds: float | None = None,
        recipe: RecipeName | None = None,
        chain: Sequence[Stage] | None = None,
        source_worlds: Sequence[str] | None = None,
        activate: Literal["auto", "always", "never"] | None = None,
        wait: bool = True,
    ) -> Job:
        """Trains a model on the world. The job's `result.model` has the report."""
        fields: Mapping[str, Any] = {
            "max_seconds": max_seconds,
            "recipe": recipe,
            "chain": chain,
            "source_worlds": source_worlds,
            "activate": activate,
        }
        body = json_body({name: value for name, value in fields.items() if value is not None})
        return self._job("POST", f"{self._path}/adapt", wait, **body)

    def models(self) -> ModelList:
        return self._fetch(ModelList, "GET", "/models")

    def use_model(self, model_id: str) -> WorldInfo:
        """One of `models()`, or "base"."""
        return self._fetch(WorldInfo, "PUT", "/model", **json_body({"id": model_id}))

    def delete_model(self, model_id: str) -> None:
        self._delete(f"/models/{segment(model_id)}")

    def _fetch[Schema: BaseModel](self, schema: type[Schema], method: str, path: str, **request: Any) -> Schema:
        return self._connection.fetch(schema, method, self._path + path, **request)

    def _delete(self, path: str) -> None:
        self._connection.send(bytes, "DELETE", self._path + path)

    def _job(self, method: str, path: str, wait: bool, **request: Any) -> Job:
        job = self._connection.fetch(Job, method, path, repeatable=False, **request)
        return wait_for(self._connection, job, self._progress) if wait else job
