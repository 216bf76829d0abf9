"""How many of the sentences in languages.toml are linked right, by language and by kind of mention.

    python benchmarks/languages.py [--mode fast]

Set WORLDLINK_WEIGHTS to measure other weights. `found` counts the mentions that are found and linked from raw text.
"""

import argparse
import re
import tomllib
from pathlib import Path

from worldlink.app.settings import Settings
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.models.evaluation import answer_labels
from worldlink.models.linker import Options, World
from worldlink.models.modes import MODES
from worldlink.models.trial import as_labels


def entity(number: int, line: str) -> Entity:
    title, description = line.split(": ", 1)
    return Entity(id=str(number), title=title, description=description)


def document(marked: str) -> LabelledDocument:
    before, wording, number, after = re.split(r"[\[|\]]", marked)
    return LabelledDocument("", before + wording + after, [Label(len(before), len(before + wording), number)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mode", choices=list(MODES), default="balanced")
    mode, linker = parser.parse_args().mode, Settings.read().load_linker()
    for language, kinds in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items():
        entities = [entity(number, line) for number, line in enumerate(kinds.pop("entities"), 1)]
        world, cells, found = World(Dictionary.of(entities, linker.vectors)), [], []
        for kind, sentences in kinds.items():
            documents = [document(sentence) for sentence in sentences]
            right = sum(answer.is_right for answer in answer_labels(linker, world, documents, mode))
            cells.append(f"{kind} {right}/{len(documents)}")
            raw = linker.link(world, [Document(d.text) for d in documents], Options(mode))
            found += [d.labels[0] in as_labels(links) for d, links in zip(documents, raw, strict=True)]
        print(f"{language}: {', '.join(cells)}, found {sum(found)}/{len(found)}")


if __name__ == "__main__":
    main()
