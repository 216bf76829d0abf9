"""Each way in, as a share of the speed of `Linker.link` on the same documents, in `balanced` with five candidates.

A call takes one document, the ways take turns on it, and the median of three counts. Reconciliation gets a query for
each mention, with the text around it as a property, and is compared with the linker on those cells. The command line
gets all the documents in one file, and is compared with one call of the linker; its start is timed apart. spaCy's
tokenising is not timed.
"""

import re
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import orjson
import spacy
from spacy.language import Language
from spacy.tokens import Doc

import worldlink
from harness.bench import Bench
from harness.clocks import timed, typical
from harness.service import COMMAND, lines
from harness.tables import print_table
from harness.workloads import as_name, as_sent, count_mentions, long_documents, short_documents, single_mentions
from worldlink.app.library.world import BATCH_MENTIONS, CHARACTERS_AS_A_MENTION
from worldlink.index.document import Document, LabelledDocument, Mention
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Options

SHORT_DOCUMENTS, LONG_DOCUMENTS, LONG_MENTIONS = 30, 1, 64
MODE = "balanced"
BASELINES = {
    "Linker": "Linker",
    "HTTP": "Linker",
    "Python library": "Linker",
    "Python client": "Linker",
    "spaCy": "Linker",
    "Reconciliation": "Linker on cells",
    "Command line": "Linker on a file",
}

Call = Callable[[], object]
Way = Callable[[LabelledDocument], Call]
"""Prepares a call."""


def measure(bench: Bench) -> None:
    seconds: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    mentions: Counter[str] = Counter()
    starts = []
    for world in bench.worlds:
        workloads = {
            "One short mention": short_documents(world, bench.scaled(SHORT_DOCUMENTS)),
            "Long documents": list(islice(long_documents(world, LONG_MENTIONS), bench.scaled(LONG_DOCUMENTS))),
        }
        with TemporaryDirectory() as folder:
            dictionary = Path(folder, "entities.jsonl")
            dictionary.write_bytes(lines(world.entities))
            with _ways(bench, world, dictionary) as ways:
                for name, documents in workloads.items():
                    times = _in_turns(ways, documents)
                    start, times["Command line"] = _command_line(dictionary, documents)
                    times["Linker on a file"] = timed(_linker(bench, world, [d.unlabelled() for d in documents]))[1]
                    for way, own in times.items():
                        seconds[name][way] += own
                    mentions[name] += count_mentions(documents)
                    starts.append(start)
    rows: dict[str, dict[str, object]] = {way: {"": way} for way in BASELINES}
    for name, own in seconds.items():
        for way, baseline in BASELINES.items():
            rows[way] |= {
                f"{name}: mentions/s": mentions[name] / own[way],
                f"{name}: %": 100 * own[baseline] / own[way],
            }
    rows["Command line"]["Start, s"] = median(starts)
    print_table("Interfaces", list(rows.values()))


def _in_turns(ways: Mapping[str, Way], documents: Sequence[LabelledDocument]) -> dict[str, float]:
    seconds = [typical({name: way(document) for name, way in ways.items()}) for document in documents]
    return {name: sum(own[name] for own in seconds) for name in ways}


@contextmanager
def _ways(bench: Bench, world: LabelledWorld, dictionary: Path) -> Iterator[dict[str, Way]]:
    service, nlp = bench.service, spacy.blank("en")
    component = nlp.add_pipe("worldlink", config={"dictionary": str(dictionary), "mode": MODE})
    with worldlink.load(dictionary) as library, worldlink.Client(service.url, key="") as client:
        ways: dict[str, Way] = {
            "Linker": lambda d: _linker(bench, world, [d.unlabelled()]),
            "HTTP": lambda d: partial(service.post, "/link", {"world": world.name, "mode": MODE, **as_sent(d)}),
            "Python library": partial(_python, library),
            "Python client": partial(_python, client.world(world.name)),
            "spaCy": lambda d: partial(component, _as_doc(nlp, d)),
            "Reconciliation": lambda d: partial(service.post, f"/worlds/{world.name}/reconcile", _as_form(d)),
            "Linker on cells": lambda d: _linker(bench, world, _as_cells(d)),
        }
        _in_turns(ways, list(islice(single_mentions(world.documents, context=20), 1)))  # Warms them up.
        yield ways


def _linker(bench: Bench, world: LabelledWorld, documents: Sequence[Document]) -> Call:
    return partial(bench.linker.link, bench.local(world), documents, Options(MODE))


def _python(world: worldlink.World, document: LabelledDocument) -> Call:
    return partial(world.link, document.text, [(label.start, label.end) for label in document.labels], mode=MODE)


def _as_doc(nlp: Language, document: LabelledDocument) -> Doc:
    """Cut at the mentions' ends too, so that each is an entity."""
    text, ends = document.text, [end for label in document.labels for end in (label.start, label.end)]
    cuts = sorted({0, len(text), *ends, *(word.start() for word in re.finditer(r"\S+", text))})
    words = [text[start:end] for start, end in pairwise(cuts)]
    doc = Doc(nlp.vocab, words, spaces=[False] * len(words))
    doc.set_ents([doc.char_span(label.start, label.end, "ENTITY") for label in document.labels])
    return doc


def _rows(document: LabelledDocument) -> list[tuple[str, str]]:
    return [(d.text[d.labels[0].start : d.labels[0].end].strip(), d.text) for d in single_mentions([document])]


def _as_form(document: LabelledDocument) -> str:
    queries = [{"query": cell, "properties": [{"pid": "context", "v": context}]} for cell, context in _rows(document)]
    return urlencode({"queries": orjson.dumps({f"q{number}": query for number, query in enumerate(queries)})})


def _as_cells(document: LabelledDocument) -> list[Document]:
    return [Document(f"{cell}; {context}", [Mention(0, len(cell))]) for cell, context in _rows(document)]


def _command_line(dictionary: Path, documents: Sequence[LabelledDocument]) -> tuple[float, float]:
    """The seconds to a first answer, and from there to the last."""
    # Long enough to be a batch of its own, so that its answer marks the end of the start.
    first = as_name("first link") | {"text": "first link".ljust(BATCH_MENTIONS * CHARACTERS_AS_A_MENTION)}
    file = dictionary.with_name("documents.jsonl")
    file.write_bytes(b"\n".join(map(orjson.dumps, [first, *map(as_sent, documents)])))
    command, start = [*COMMAND, "link", str(dictionary), str(file), "--mode", MODE], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        arrivals = [time.perf_counter() for _ in process.stdout or ()]
        messages = process.communicate()[1]
    if process.returncode:
        raise SystemExit(f"`worldlink link` failed:\n{messages.decode()}")
    return arrivals[0] - start, arrivals[-1] - arrivals[0]
