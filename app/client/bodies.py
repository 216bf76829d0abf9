"""What a request carries."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic_core import to_json

from worldlink.app.library.arguments import ColumnsLike, DictionaryLike, as_columns, as_entities


def json_body(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Unlike the standard library's JSON, pydantic's takes its models."""
    return {"content": to_json(fields), "headers": {"Content-Type": "application/json"}}


@contextmanager
def dictionary_body(dictionary: DictionaryLike, columns: ColumnsLike, **fields: str) -> Iterator[dict[str, Any]]:
    """A file is streamed, and a folder zipped first."""
    if not isinstance(dictionary, str | PathLike):
        yield json_body({**fields, "entities": list(as_entities(dictionary))})
        return
    if chosen := as_columns(columns):
        fields["columns"] = chosen.model_dump_json(exclude_none=True)
    with TemporaryDirectory() as scratch:
        path = Path(dictionary).expanduser()
        if path.is_dir():
            path = Path(shutil.make_archive(f"{scratch}/dictionary", "zip", path))
        with path.open("rb") as file:
            yield {"data": fields, "files": {"file": (path.name, file)}}
