"""A dictionary with labelled documents, read from a folder, to train on or to measure on."""

import gzip
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats import Columns, checked_entities, read_dictionary
from worldlink.index.formats.zeshel import is_zeshel, read_zeshel


@dataclass(frozen=True)
class LabelledWorld:
    name: str
    entities: list[Entity]
    documents: list[LabelledDocument]

    @classmethod
    def read(cls, folder: Path, *splits: str) -> LabelledWorld:
        """From `entities.jsonl` and the first of `splits` that the folder has. Either may be gzipped."""
        entities = list(checked_entities(_records(folder, ["entities"], Entity.model_validate)))
        documents = list(_records(folder, splits, partial(_document, {None, *(entity.id for entity in entities)})))
        return cls(folder.resolve().name, entities, documents)

    @classmethod
    def read_all(cls, folders: Iterable[Path], split: str) -> Iterator[LabelledWorld]:
        """A folder holds one world, or all of ZESHEL's. `split` is ZESHEL's: train, val or test."""
        for folder in folders:
            if not is_zeshel(folder):
                yield cls.read(folder, *(["labelled"] if split == "train" else ["eval", "labelled"]))
                continue
            worlds = {name: world for name, world in read_zeshel(folder).items() if split in world.splits}
            if not worlds:
                raise InputError("invalid_world", f"{folder} has no mentions/{split}.json. Choose another split.")
            yield from (cls(name, world.entities, world.splits[split]) for name, world in worlds.items())

    @classmethod
    def gather(cls, dictionary: Path, files: Sequence[Path], columns: Columns | None) -> LabelledWorld:
        """A world's folder or any dictionary file, with its own labels, and more documents from `files`."""
        if any(dictionary.glob("entities.jsonl*")):
            entities = list(checked_entities(_records(dictionary, ["entities"], Entity.model_validate)))
            documents, files = [], [*sorted(dictionary.glob("labelled.jsonl*"))[:1], *files]
        else:
            reading = read_dictionary(dictionary, columns=columns)
            entities, documents = list(reading.entities()), list(reading.documents())
        parse = partial(_document, {None, *(entity.id for entity in entities)})
        return cls(dictionary.name, entities, [*documents, *(d for path in files for d in _lines(path, parse))])

    def sample(self, mentions: int) -> LabelledWorld:
        """Whole documents, always the same ones, until they hold so many mentions."""
        kept = []
        for document in random.Random(0).sample(self.documents, len(self.documents)):
            if mentions > 0:
                kept.append(document)
                mentions -= len(document.labels)
        return replace(self, documents=kept)


def _document(ids: set[str | None], record: Any) -> LabelledDocument:
    spans = (record["mentions"] or []) if "mentions" in record else []
    labels = [Label(m["start"], m["end"], None if m["entity_id"] is None else str(m["entity_id"])) for m in spans]
    for label in labels:
        if not 0 <= label.start < label.end <= len(record["text"]):
            raise ValueError(f"the span {label.start}:{label.end} is empty or outside the text")
        if label.entity_id not in ids:
            raise ValueError(f"the dictionary has no entity {label.entity_id!r}; add it, or label the mention null")
    return LabelledDocument(str(record.get("id", "")), record["text"], labels)


def _records[Record](folder: Path, stems: Sequence[str], parse: Callable[[Any], Record]) -> Iterator[Record]:
    paths = [
        path for stem in stems for path in (folder / f"{stem}.jsonl", folder / f"{stem}.jsonl.gz") if path.exists()
    ]
    if not paths:
        wanted = " or ".join(f"{stem}.jsonl" for stem in stems)
        raise InputError("invalid_world", f"{folder} has no {wanted}, plain or gzipped. Name the folder of one world.")
    return _lines(paths[0], parse)


def _lines[Record](path: Path, parse: Callable[[Any], Record]) -> Iterator[Record]:
    done = 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            for line in lines:
                if line.strip():
                    yield parse(orjson.loads(line.decode("utf-8-sig")))
                done += 1
    except (ValueError, KeyError, TypeError, EOFError, gzip.BadGzipFile) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError("invalid_world", f"Mend line {done + 1} of {path}: {problem}.") from error
