"""What adaptation gains on mentions that it never saw, beside what its own report said.

    python benchmarks/adaptation.py WORLD_DIR... --out DIR [--seconds 600] [--labels] [--passes 2] [--unanchored RATE]

`--unanchored` lets masked-word training loose at that learning rate, to show what the regression check catches.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from worldlink.app.settings import Settings
from worldlink.models.adaptation.recipe import Recipe
from worldlink.models.adaptation.report import Comparison
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import World
from worldlink.models.memory import LabelMemory
from worldlink.models.training.adaptation import run
from worldlink.models.training.adaptation.labels import answered_rightly
from worldlink.models.training.adaptation.material import Material


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("worlds", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--labels", action="store_true", help="give it labelled.jsonl")
    parser.add_argument("--passes", type=int, default=run.CHAIN_PASSES, help="over the world's text, at most")
    parser.add_argument("--unanchored", type=float, metavar="RATE")
    options = parser.parse_args()
    run.CHAIN_PASSES = options.passes
    if options.unanchored:
        run.ANCHOR_WEIGHT, run.CHAIN_RATE = 0, options.unanchored
    linker = Settings.read().load_linker()
    for folder in options.worlds:
        taught, out = LabelledWorld.read(folder, "labelled"), options.out / folder.name
        material = Material.of(taught if options.labels else replace(taught, documents=[]), linker.vectors)
        report = run.Adaptation(linker, material, [], Recipe(max_seconds=options.seconds), out, lambda _: None).run()
        world = World(material.dictionary, LabelMemory().updated(material.documents))
        asked = LabelledWorld.read(folder, "eval").documents
        real = Comparison.of(*(answered_rightly(each, world, asked) for each in (linker, linker.adapted(out))))
        print(
            f"{folder.name}: top-1 {real} (± {real.error:.1%}); masked words {report.masked_words};",
            f"drift {report.drift:.1%}; {report.seconds:.0f} s; goes live: {report.verdict()}",
            flush=True,
        )


if __name__ == "__main__":
    main()
