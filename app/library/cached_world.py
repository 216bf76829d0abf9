"""A dictionary file as a world, indexed once and then found again by its contents."""

import hashlib
import shutil
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from pydantic import TypeAdapter
from tqdm import tqdm

from worldlink.index.dictionary import Dictionary
from worldlink.index.document import LabelledDocument
from worldlink.index.embedded import EmbeddedIndex
from worldlink.index.errors import InputError
from worldlink.index.formats import Columns, ReadReport, read_dictionary
from worldlink.index.snapshot import Snapshot, fingerprint
from worldlink.index.vectors import StaticVectors
from worldlink.models.linker import World

KEPT = 8
_DOCUMENT = TypeAdapter(LabelledDocument)


class Cached(NamedTuple):
    world: World
    report: ReadReport
    key: str


def cached_world(path: Path, columns: Columns | None, vectors: StaticVectors, cache: Path) -> Cached:
    """The labels of a wiki or an export count, as they do in the service."""
    root = cache / "dictionaries"
    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    folder = root / _key(path, columns, vectors)
    # One lock for all, since making room for one dictionary removes others.
    with FileLock(cache / "dictionaries.lock"):
        if not folder.exists():
            _build(path, columns, vectors, root / "partial").rename(folder)
        folder.touch()
        for unused in sorted(root.iterdir(), key=lambda kept: kept.stat().st_mtime_ns, reverse=True)[KEPT:]:
            shutil.rmtree(unused, ignore_errors=True)
        dictionary = Dictionary(Snapshot.open(folder / "snapshot"), EmbeddedIndex.open(folder / "index"), vectors)
        with (folder / "labels.jsonl").open("rb") as labels:
            world = World(dictionary).updated(list(map(_DOCUMENT.validate_json, labels)))
        return Cached(world, ReadReport.model_validate_json((folder / "report.json").read_bytes()), folder.name)


def _key(path: Path, columns: Columns | None, vectors: StaticVectors) -> str:
    if not path.exists():
        raise InputError("invalid_file", f"There is no dictionary at {path.absolute()}. Check the path.")
    if not (path.is_file() or path.is_dir()):
        raise InputError("invalid_file", f"{path} is a pipe, and a dictionary is read more than once. Save it first.")
    # Another release may read the same bytes in another way, and so may another suffix.
    parts = [version("worldlink"), fingerprint(vectors), repr(columns), repr(path.suffixes)]
    for file in filter(Path.is_file, sorted(path.rglob("*")) if path.is_dir() else [path]):
        with file.open("rb") as stream:
            parts += [repr(file.relative_to(path)), hashlib.file_digest(stream, "sha256").hexdigest()]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]


def _build(path: Path, columns: Columns | None, vectors: StaticVectors, folder: Path) -> Path:
    reading = read_dictionary(path, columns=columns)
    with tqdm(reading.entities(), "Indexing", unit=" entities", leave=False, disable=None) as entities:
        snapshot = Snapshot.build(entities, vectors)
    snapshot.save(folder / "snapshot")
    EmbeddedIndex.build(snapshot).save(folder / "index")
    _save_labels(reading.documents(), folder / "labels.jsonl")
    (folder / "report.json").write_bytes(reading.report.model_dump_json().encode())
    return folder


def _save_labels(documents: Iterable[LabelledDocument], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(_DOCUMENT.dump_json(document) + b"\n" for document in documents)
