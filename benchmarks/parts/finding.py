"""F1 of (span, entity) from raw text, beside longest exact matching of names, in process.

Precision means something only where every mention of a text is labelled.
"""

from functools import partial
from itertools import accumulate

import peers
from harness.bench import Bench
from harness.clocks import timed
from harness.tables import print_table
from worldlink.index.document import Document, Label
from worldlink.models.choices import Mode
from worldlink.models.linker import Linker, Options, World
from worldlink.models.trial import as_labels, measure_finding

CHARACTERS = 40_000


def measure(bench: Bench) -> None:
    rows = []
    for world in bench.worlds:
        starts = accumulate((len(document.text) for document in world.documents), initial=0)
        documents = [d for d, start in zip(world.documents, starts, strict=False) if start < bench.scaled(CHARACTERS)]
        texts = [document.text for document in documents]
        finders: dict[str, peers.Finder] = {
            "`fast`": partial(_find, bench.linker, bench.local(world), "fast"),
            "`balanced`": partial(_find, bench.linker, bench.local(world), "balanced"),
            "exact": peers.exact_matching(world.entities, keep_capitals=False),
            "exact, capitals kept": peers.exact_matching(world.entities, keep_capitals=True),
        }
        for name, find in finders.items():
            found, seconds = timed(find, texts)
            figures = measure_finding(documents, found)
            rows.append(
                {
                    "": f"{world.name}, {name}",
                    "Texts": f"{len(texts)} of {len(world.documents)}",
                    **{column: figures[f"raw_{column.lower()}"] for column in ("Precision", "Recall", "F1")},
                    "Characters/s": sum(map(len, texts)) / seconds,
                }
            )
    print_table("Finding mentions", rows)


def _find(linker: Linker, world: World, mode: Mode, texts: list[str]) -> list[list[Label]]:
    return list(map(as_labels, linker.link(world, list(map(Document, texts)), Options(mode, top_k=1))))
