"""Streams lines through the linker: answers to standard output, bad rows aside, and all else to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import orjson
from tqdm import tqdm

from worldlink.app.batch.cached_world import cached_world
from worldlink.app.batch.inputs import Inputs, Line
from worldlink.app.linking.documents import checked_document, linked_mentions
from worldlink.app.schemas.link import BatchDocument, LinkOptions
from worldlink.app.settings import Settings
from worldlink.index.document import Document
from worldlink.index.errors import InputError
from worldlink.index.formats import Columns, ReadReport
from worldlink.models.linker import Link, Options
from worldlink.models.weights_folder import load_vectors

BATCH_MENTIONS = 256
BATCH_CHARACTERS = 1_000_000
WORDS_OF_A_SENTENCE = 12


@dataclass
class Totals:
    documents: int = 0
    mentions: int = 0
    linked: int = 0
    set_aside: int = 0


class _Row(NamedTuple):
    line: Line
    sent: BatchDocument
    document: Document


def link_files(
    settings: Settings,
    dictionary: Path,
    columns: Columns | None,
    inputs: Inputs,
    request: LinkOptions,
    rejects: Path | None,
) -> Totals:
    world, report = cached_world(dictionary, columns, load_vectors(settings.weights), settings.cache)
    _describe(dictionary, report)
    options = Options(mode=request.mode, top_k=request.top_k, min_confidence=request.min_confidence)
    totals = Totals()
    with ExitStack() as resources:
        linker = resources.enter_context(closing(settings.load_linker()))
        aside = resources.enter_context(rejects.open("w", encoding="utf-8")) if rejects else None
        total = inputs.count() if sys.stderr.isatty() else None
        lines = resources.enter_context(
            tqdm(inputs.lines(), "Linking", total, unit=" lines", leave=False, disable=None)
        )
        for batch in _batches(_good_rows(lines, request, aside, totals)):
            links = linker.link(world, [row.document for row in batch], options)
            with tqdm.external_write_mode():
                sys.stdout.buffer.writelines(map(_answer, batch, links))
                sys.stdout.buffer.flush()
            totals.documents += len(batch)
            totals.mentions += sum(map(len, links))
            totals.linked += sum(link.accepted for found in links for link in found)
    where = f" in {rejects}" if rejects and totals.set_aside else ""
    _say(
        f"Documents: {totals.documents:,}. Mentions: {totals.mentions:,}, of which {totals.linked:,} linked. "
        f"Rows set aside{where}: {totals.set_aside:,}."
    )
    return totals


def _good_rows(lines: Iterable[Line], request: LinkOptions, aside: IO[str] | None, totals: Totals) -> Iterator[_Row]:
    # The offsets of a text's marks are ours, whatever unit the JSON Lines beside it use.
    for_text = request.model_copy(update={"offsets": "codepoint"})
    warned = False
    for line in lines:
        if line.format == "names" and not warned and (warned := line.text.count(" ") >= WORDS_OF_A_SENTENCE):
            _say(f"{line.place} reads as a sentence, but is linked as one name. Mark its mentions [[like this]].")
        try:
            sent = line.document()
            yield _Row(line, sent, checked_document(sent, request if line.format == "jsonl" else for_text, ""))
        except InputError as error:
            totals.set_aside += 1
            if aside:
                # json, not orjson: it can write the bytes that were not text, as escapes.
                print(
                    json.dumps({"id": line.place, "code": error.code, "detail": error.detail, "line": line.text}),
                    file=aside,
                )
            else:
                _say(f"{line.place}: {error.detail}")


def _batches(rows: Iterable[_Row]) -> Iterator[list[_Row]]:
    batch, mentions, characters = [], 0, 0
    for row in rows:
        batch.append(row)
        mentions += max(1, len(row.document.mentions))
        characters += len(row.document.text)
        if mentions >= BATCH_MENTIONS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, mentions, characters = [], 0, 0
    if batch:
        yield batch


def _answer(row: _Row, links: list[Link]) -> bytes:
    line, sent, document = row
    answer = {"id": line.place if sent.id is None else sent.id}
    # The offsets count in the text without its marks, which the user has nowhere else.
    text = {"text": sent.text} if line.format == "marked" else {}
    mentions = {"mentions": linked_mentions(sent, document, links)}
    return orjson.dumps({**answer, **text, **mentions}, option=orjson.OPT_APPEND_NEWLINE)


def _describe(dictionary: Path, report: ReadReport) -> None:
    labels = f", with {report.label_count:,} labels" if report.label_count else ""
    title = f", titles from {report.columns.title!r}" if report.columns and report.columns.title else ""
    _say(f"{dictionary}: {report.entity_count:,} entities{labels} ({report.format}{title}).")
    for skipped in report.skipped:
        _say(f"  Left out {skipped.count:,}, such as {skipped.examples[0]!r}, which {skipped.reason}.")
    for note in report.notes:
        _say(f"  {note}")


def _say(message: str) -> None:
    tqdm.write(message, sys.stderr)
