"""Receives a whole dictionary, as JSON or as a file, without holding its entities in memory."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

import msgspec
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request

from worldlink.app import limits
from worldlink.app.api.bodies import LimitedRequest, invalid_json, media_type, unsupported_type
from worldlink.app.errors import quoted
from worldlink.app.schemas.validation import explain
from worldlink.app.schemas.worlds import DictionaryForm
from worldlink.app.settings import Settings
from worldlink.app.store import entities
from worldlink.app.store.blobs import CHUNK_BYTES
from worldlink.app.worlds.lifecycle import Upload
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats import Columns, checked_entities


@dataclass(frozen=True)
class Received:
    name: str | None
    upload: Upload
    pieces: Iterable[bytes]
    """Blocks, and may raise InputError."""


class _Envelope(msgspec.Struct, forbid_unknown_fields=True):
    """Each entity stays a slice of the body until its turn. Parsed whole, a body would take many times its size."""

    entities: list[msgspec.Raw]
    name: str | None = None


@asynccontextmanager
async def receive_dictionary(request: Request, settings: Settings) -> AsyncIterator[Received]:
    if media_type(request) == "application/json":
        body = bytearray()
        async for chunk in LimitedRequest(request, limits.JSON_DICTIONARY_BYTES, "Upload it as a file.").stream():
            body += chunk
        yield await run_in_threadpool(_from_json, body)
    elif media_type(request) == "multipart/form-data":
        remedy = "Compress the file, or raise WORLDLINK_MAX_UPLOAD_BYTES."
        async with LimitedRequest(request, settings.max_upload_bytes, remedy).form(max_files=1, max_fields=8) as form:
            yield _from_form(form)
    else:
        raise unsupported_type("`Content-Type: application/json`, or a multipart form with `name` and `file`")


def _from_json(body: bytearray) -> Received:
    try:
        envelope = msgspec.json.decode(body, type=_Envelope)
    except msgspec.ValidationError as error:
        detail = f'Cannot use the body: {str(error)[:200]}. Send {{"name": "…", "entities": [{{"title": "…"}}]}}.'
        raise InputError("invalid_request", detail) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise invalid_json(str(error)) from None
    lines = map(entities.line, checked_entities(_validated(envelope.entities)))
    return Received(envelope.name, Upload(entity_count=len(envelope.entities)), lines)


def _validated(slices: Iterable[msgspec.Raw]) -> Iterator[Entity]:
    for index, raw in enumerate(slices):
        try:
            yield Entity.model_validate_json(bytes(raw), extra="forbid")
        except ValidationError as error:
            raise explain(error.errors(), ("entities", index)) from None


def _from_form(form: FormData) -> Received:
    if unknown := form.keys() - DictionaryForm.model_fields.keys():
        detail = (
            f"The form has a field {quoted(min(unknown))}. Send `name`, `file` and `columns`; options go in the URL."
        )
        raise InputError("invalid_request", detail)
    name, file, columns = form.get("name"), form.get("file"), form.get("columns")
    if not isinstance(file, UploadFile) or isinstance(name, UploadFile) or isinstance(columns, UploadFile):
        raise InputError("invalid_request", "The form has no file in `file`. With curl, send -F file=@PATH.")
    try:
        upload = Upload(filename=file.filename or "", columns=Columns.model_validate_json(columns) if columns else None)
    except ValidationError as error:
        raise explain(error.errors(), ("columns",)) from None
    return Received(name, upload, iter(partial(file.file.read, CHUNK_BYTES), b""))
