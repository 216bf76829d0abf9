"""ZESHEL, the paper's corpus, as it is published: documents/WORLD.json and mentions/SPLIT.json, both JSON Lines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ValidationError

from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats.archives import sources_in
from worldlink.index.formats.columns import Columns
from worldlink.index.formats.json_reader import JsonLinesReader
from worldlink.index.formats.json_values import invalid_record, json_lines
from worldlink.index.formats.reader import Reader, naming_the_file
from worldlink.index.formats.report import ReadReport
from worldlink.index.formats.source import Source
from worldlink.index.formats.unique_ids import Placed, distinct


@dataclass(frozen=True)
class ZeshelWorld:
    entities: list[Entity]
    splits: dict[str, list[LabelledDocument]]
    """By the name of the mentions' file: train, val, test, heldout_train_seen and heldout_train_unseen."""


def is_zeshel(folder: Path) -> bool:
    return (folder / "documents").is_dir() and (folder / "mentions").is_dir()


def read_zeshel(folder: Path, report: ReadReport | None = None) -> dict[str, ZeshelWorld]:
    """Each world by its name. `report` is told of the mentions that do not fit the documents."""
    if not is_zeshel(folder):
        raise InputError("invalid_file", f"{folder} lacks documents/ or mentions/. Give the folder that holds both.")
    report = report or ReadReport()
    worlds = {}
    with ExitStack() as resources:
        splits = {_stem(file): list(_mentions(file)) for file in sources_in(folder / "mentions", "", resources)}
        for file in sources_in(folder / "documents", "", resources):
            with naming_the_file(file):
                entities = list(distinct(JsonLinesReader(file, Columns(), report, resources).entities(), report))
            texts = {entity.id: entity.description for entity in entities}
            labelled = {
                split: list(_labelled((m for m in mentions if m.corpus == _stem(file)), texts, report))
                for split, mentions in splits.items()
            }
            worlds[_stem(file)] = ZeshelWorld(entities, {split: found for split, found in labelled.items() if found})
    return worlds


@dataclass
class ZeshelReader(Reader):
    """The whole corpus as one dictionary, in which each of its worlds is a type."""

    document_files: list[Source]
    mention_files: list[Source]

    def entities(self) -> Iterator[Placed]:
        self._mentions = [mention for file in self.mention_files for mention in _mentions(file)]
        contexts = {mention.context_document_id for mention in self._mentions}
        self._texts = {}
        for file in self.document_files:
            with naming_the_file(file):
                for entity, place, _ in JsonLinesReader(file, self.columns, self.report, self.resources).entities():
                    self._texts[entity.id] = entity.description if entity.id in contexts else ""
                    yield Placed(entity.model_copy(update={"types": [_stem(file)]}), f"{place} of {file.name}")

    def documents(self) -> Iterator[LabelledDocument]:
        return _labelled(self._mentions, self._texts, self.report)


class _Mention(BaseModel):
    mention_id: str = ""
    corpus: str = ""
    context_document_id: str
    label_document_id: str
    start_index: int
    end_index: int
    """Both count words, and the end is the mention's last."""
    text: str


def _stem(file: Source) -> str:
    return PurePosixPath(file.name).stem


def _mentions(file: Source) -> Iterator[_Mention]:
    with naming_the_file(file):
        for place, record in json_lines(file):
            try:
                yield _Mention.model_validate(record)
            except ValidationError as error:
                raise invalid_record(place, error) from None


def _labelled(mentions: Iterable[_Mention], texts: Mapping[str, str], report: ReadReport) -> Iterator[LabelledDocument]:
    by_document = defaultdict(list)
    for mention in mentions:
        if mention.context_document_id in texts and mention.label_document_id in texts:
            by_document[mention.context_document_id].append(mention)
        else:
            report.skip("is a mention whose document or entity is missing", f"mention {mention.mention_id}")
    for document_id, found in by_document.items():
        text = texts[document_id]
        words = [word.span() for word in re.finditer(r"\S+", text)]
        labels = {}
        for mention in found:
            spans = words[max(mention.start_index, 0) : mention.end_index + 1]
            start, end = (spans[0][0], spans[-1][1]) if spans else (0, 0)
            if spans and text[start:end].split() == mention.text.split():
                labels[start, end] = Label(start, end, mention.label_document_id)
            else:
                report.skip("is a mention whose words are not at its place", f"mention {mention.mention_id}")
        if labels:
            yield LabelledDocument(document_id, text, [labels[span] for span in sorted(labels)])
