"""How onboarding, memory, speed and recall change with size. The worlds hide together among generated entries.

    python benchmarks/million.py WORLD_DIR... [--sizes 100000 1000000] [--search-server URL]

Memory is the peak of the service and its worker together, mapped files included. The exhaustive search compares each
mention and word, in full, with the vector of every name and every word of a name.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from harness.arguments import add_search_server, parser_for
from harness.clocks import timed
from harness.filler import filler
from harness.service import Service, running
from harness.tables import print_table
from harness.workloads import answers, as_sent, batches, read_worlds
from worldlink.app.settings import Settings
from worldlink.index import nearest
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import LabelledDocument
from worldlink.index.embedded import EmbeddedIndex
from worldlink.index.entity import Entity
from worldlink.index.lexicon import embed_words
from worldlink.index.nearest import Sketches
from worldlink.index.snapshot import Snapshot
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Options, World

WORLD = "large"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--mentions", type=int, default=400, help="of each world")
    add_search_server(parser)
    options = parser.parse_args()
    real, documents = _together([world.sample(options.mentions) for world in read_worlds(options.worlds)])
    rows = []
    for size in options.sizes:
        with TemporaryDirectory() as folder:
            file = Path(folder, "entities.jsonl")
            with file.open("w", encoding="utf-8") as lines:
                entities = chain(filler(real, size - len(real)), real)  # Last, so that they lose every tie.
                lines.writelines(f"{entity.model_dump_json(exclude_defaults=True)}\n" for entity in entities)
            for server in dict.fromkeys([None, options.search_server]):
                data = Path(folder, "served" if server else "embedded")
                with running(server, data=data) as service:
                    row = {"Index": "search server" if server else "embedded", "Entities": size}
                    rows.append(row | _measure(service, file, documents))
                if not server:
                    rows[-1]["Exhaustive recall@64"] = _exhaustive_recall(data, documents)
    print_table("Size", rows)


def _together(worlds: Sequence[LabelledWorld]) -> tuple[list[Entity], list[LabelledDocument]]:
    entities = [e.model_copy(update={"id": f"{world.name}/{e.id}"}) for world in worlds for e in world.entities]
    documents = [
        replace(d, labels=[replace(label, entity_id=f"{world.name}/{label.entity_id}") for label in d.labels])
        for world in worlds
        for d in world.documents
    ]
    return entities, documents


def _measure(service: Service, file: Path, documents: Sequence[LabelledDocument]) -> dict[str, object]:
    def link(mode: str) -> list[list[str]]:
        sent = ([as_sent(document) for document in batch] for batch in batches(documents))
        linked = chain.from_iterable(service.link(WORLD, batch, mode=mode, top_k=64) for batch in sent)
        return [[candidate["id"] for candidate in mention["candidates"]] for mention in linked]

    with _watching_memory(service) as megabytes:
        seconds = service.onboard(WORLD, file)
        service.load(WORLD)
        (ranked, balanced), (_, fast) = timed(link, "balanced"), timed(link, "fast")
    return {
        "Onboarding, s": seconds,
        "Peak, GB": max(megabytes) / 1000,
        "`fast`/s": len(ranked) / fast,
        "`balanced`/s": len(ranked) / balanced,
        "Top-1": _recall([ids[:1] for ids in ranked], documents),
        "Recall@64": _recall(ranked, documents),
    }


@contextmanager
def _watching_memory(service: Service) -> Iterator[list[float]]:
    megabytes, done = [service.megabytes()], threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            megabytes.append(service.megabytes())

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield megabytes
    finally:
        done.set()


def _exhaustive_recall(data: Path, documents: Sequence[LabelledDocument]) -> float:
    linker, (path,) = Settings.read().load_linker(), data.glob("generations/*/snapshot")
    snapshot = Snapshot.open(path)
    names, words = snapshot.entries.name_vectors, embed_words(snapshot.lexicon.letters, linker.vectors)
    snapshot.weights = snapshot.weights._replace(prominent_names=Sketches.of(names, np.arange(len(names))))
    snapshot.lexicon = snapshot.lexicon._replace(vectors=words, sketches=Sketches.of(words, np.arange(len(words))))
    world = World(Dictionary(snapshot, EmbeddedIndex.open(path.with_name("index")), linker.vectors))
    with patch.object(nearest, "SHORTLIST", 1 << 40):
        linked = linker.link(world, [document.unlabelled() for document in documents], Options("fast", top_k=64))
    return _recall([link.ids for links in linked for link in links], documents)


def _recall(ranked: Sequence[list[str]], documents: Sequence[LabelledDocument]) -> float:
    return 100 * fmean(answer in ids for answer, ids in zip(answers(documents), ranked, strict=True))


if __name__ == "__main__":
    main()
