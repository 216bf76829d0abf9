"""The search server beside the embedded index: accuracy and speed of one linker on both, in one process.

    python benchmarks/search_server.py http://127.0.0.1:9200 WORLD_DIR... [--mode fast] [--deleted 1000]

The two take turns on each batch of documents, so other load falls on both alike. Run it twice: a server that has
just started is several times slower until Java has compiled it.
"""

import argparse
import random
import secrets
import time
from contextlib import closing
from pathlib import Path
from statistics import harmonic_mean, mean

from worldlink.app.settings import Settings
from worldlink.index.dictionary import Dictionary
from worldlink.index.elastic import SearchConfig, SearchServer
from worldlink.index.embedded import EmbeddedIndex
from worldlink.index.snapshot import Snapshot
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Linker, Options, World
from worldlink.models.modes import MODES

DOCUMENTS_AT_ONCE = 8
COLUMNS = {
    "load_s": mean,
    "top1": mean,
    "top1_server": mean,
    "per_s": harmonic_mean,
    "per_s_server": harmonic_mean,
}


def measure(linker: Linker, server: SearchServer, world: LabelledWorld, options: Options, deleted: int) -> list[float]:
    snapshot, generation = Snapshot.build(world.entities, linker.vectors), secrets.token_hex(4)
    start = time.perf_counter()
    server.build("world", generation, snapshot)
    load_seconds = time.perf_counter() - start

    answers = [label.entity_id for document in world.documents for label in document.labels]
    spare = sorted({entity.id for entity in world.entities}.difference(answers))
    edits = dict.fromkeys(random.Random(0).sample(spare, min(deleted, len(spare))))
    indexes = (EmbeddedIndex.build(snapshot), server.index("world", generation))
    sides = [World(Dictionary(snapshot, index, linker.vectors).edited(edits)) for index in indexes]
    seconds, found = [0.0, 0.0], ([], [])
    for first in range(0, len(world.documents), DOCUMENTS_AT_ONCE):
        batch = [document.unlabelled() for document in world.documents[first : first + DOCUMENTS_AT_ONCE]]
        for number, side in enumerate(sides):
            start = time.perf_counter()
            linked = linker.link(side, batch, options)
            seconds[number] += time.perf_counter() - start
            found[number].extend(link.ids[:1] for links in linked for link in links)
    top1 = [100 * mean(best == [answer] for best, answer in zip(own, answers, strict=True)) for own in found]
    return [load_seconds, *top1, *(len(answers) / own for own in seconds)]


def show(name: str, figures: list[float]) -> None:
    print(f"{name:<16}" + "".join(f"{figure:>14.1f}" for figure in figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("worlds", type=Path, nargs="+")
    parser.add_argument("--mode", choices=MODES, default="balanced")
    parser.add_argument("--deleted", type=int, default=0, help="entities deleted and not yet merged")
    given = parser.parse_args()

    config = SearchConfig(given.url, prefix=f"benchmark-{secrets.token_hex(4)}")
    with closing(Settings.read().load_linker()) as linker, closing(SearchServer(config)) as server:
        linker.warm_up()
        print(f"{'world':<16}" + "".join(f"{column:>14}" for column in COLUMNS))
        rows = []
        try:
            for world in (LabelledWorld.read(folder, "eval", "labelled") for folder in given.worlds):
                rows.append(measure(linker, server, world, Options(given.mode), given.deleted))
                show(world.name, rows[-1])
        finally:
            server.remove_orphans(dict)
    show("mean", [average(column) for average, column in zip(COLUMNS.values(), zip(*rows, strict=True), strict=True)])


if __name__ == "__main__":
    main()
