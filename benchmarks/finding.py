"""F1 of (span, entity) from raw text, beside longest exact matching of names.

    python benchmarks/finding.py WORLD_DIR... [--mode fast] [--split eval] [--sample 1000]

Precision means something only where every mention of a text is labelled. Speeds leave out building the dictionary.
"""

import argparse
import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from worldlink.app.settings import Settings
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Label
from worldlink.index.entity import Entity
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Linker, Options, World
from worldlink.models.modes import MODES, Mode
from worldlink.models.trial import as_labels, measure_finding

Finder = Callable[[list[str]], list[list[Label]]]
WORD = re.compile(r"\w+")


def exact_matching(entities: Sequence[Entity], keep_capitals: bool) -> Finder:
    """Case and punctuation are ignored, and a title beats an alias. With `keep_capitals`, "AS" does not match "as"."""

    def key(name: str) -> tuple[str, ...]:
        return tuple(WORD.findall(name if keep_capitals and name.isupper() else name.casefold()))

    names = [(entity.title, entity.id) for entity in entities] + [(a, e.id) for e in entities for a in e.aliases]
    ids = {key(name): entity_id for name, entity_id in reversed(names)}
    longest = max(map(len, ids))

    def find(text: str) -> list[Label]:
        words, found, first = list(WORD.finditer(text)), [], 0
        while first < len(words):
            for last in reversed(range(first, min(first + longest, len(words)))):
                start, end = words[first].start(), words[last].end()
                if entity_id := ids.get(key(text[start:end])) or ids.get(key(text[start:end].casefold())):
                    found.append(Label(start, end, entity_id))
                    break
            first = last + 1
        return found

    return lambda texts: [find(text) for text in texts]


def by_linker(linker: Linker, mode: Mode, entities: Sequence[Entity]) -> Finder:
    world, options = World(Dictionary.of(entities, linker.vectors)), Options(mode, top_k=1)
    return lambda texts: [as_labels(links) for links in linker.link(world, [Document(t) for t in texts], options)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("worlds", nargs="+", type=Path)
    parser.add_argument("--mode", choices=list(MODES), default="balanced")
    parser.add_argument("--split", choices=["eval", "labelled"], default="eval")
    parser.add_argument("--sample", type=int, help="whole texts with about so many mentions")
    options = parser.parse_args()
    linker = Settings.read().load_linker()
    linker.warm_up()
    systems: dict[str, Callable[[Sequence[Entity]], Finder]] = {
        "exact": partial(exact_matching, keep_capitals=False),
        "exact, capitals kept": partial(exact_matching, keep_capitals=True),
        options.mode: partial(by_linker, linker, options.mode),
    }
    for folder in options.worlds:
        world = LabelledWorld.read(folder, options.split)
        world = world.sample(options.sample) if options.sample else world
        texts = [document.text for document in world.documents]
        for name, system in systems.items():
            find, start = system(world.entities), time.perf_counter()
            figures = measure_finding(world.documents, find(texts))
            speed = sum(map(len, texts)) / (time.perf_counter() - start)
            shares = ", ".join(f"{column.removeprefix('raw_')} {value or 0:.1f}" for column, value in figures.items())
            print(f"{world.name}, {name}: {shares}, characters/s {speed:,.0f}", flush=True)


if __name__ == "__main__":
    main()
