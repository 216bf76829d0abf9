"""`worldlink paper` and `worldlink train --system`: from folders of worlds to a folder of results."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import torch

from worldlink.index.errors import InputError
from worldlink.index.formats.zeshel import is_zeshel
from worldlink.models.cross_encoder.loading import choose_device
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.paper.design import LEXICAL, Design
from worldlink.models.paper.experiments import ROWS, Experiments
from worldlink.models.paper.systems import System, Task
from worldlink.models.paper.tables import plot, table
from worldlink.models.training.plan import claim


def compare(
    sources: Sequence[Path],
    targets: Sequence[Path],
    split: str,
    limit: int | None,
    design: Design,
    device: str,
    out: Path,
) -> str:
    """Returns the table. Without `targets`, they are ZESHEL's worlds of that `split`."""
    if not find_spec("matplotlib"):
        raise InputError("missing_extra", "The plot needs matplotlib. Install it: pip install 'worldlink[paper]'")
    if not (targets := targets or [folder for folder in sources if is_zeshel(folder)]):
        raise InputError("no_targets", "There is nothing to measure on. Name ZESHEL's folder, or a --target.")
    inputs = {"sources": list(map(str, sources)), "targets": list(map(str, targets)), "split": split, "limit": limit}
    claim(out / "rows", design.model_dump(mode="json") | inputs)
    measured = [world.sample(limit) if limit else world for world in LabelledWorld.read_all(targets, split)]
    trained = list(LabelledWorld.read_all(sources, "train"))
    experiments = Experiments(trained, measured, design, torch.device(choose_device(device)))
    results = {row: experiments.result(row, out / "rows") for row in ROWS}
    (out / "table.md").write_text(table(results), "utf-8")
    plot(results, out / "plot.png")
    return table(results)


def train_system(sources: Sequence[Path], design: Design, device: str, out: Path) -> None:
    if design.system in LEXICAL:
        raise InputError("invalid_system", f"It needs no training. Run: worldlink eval --system {design.system}")
    claim(out / "checkpoints", design.model_dump(mode="json") | {"sources": list(map(str, sources))})
    system = System(design, torch.device(choose_device(device)))
    tasks = [Task(world, system.vocabulary[0]) for world in LabelledWorld.read_all(sources, "train")]
    system.train(tasks, out / "checkpoints" / "system.safetensors")
    system.save(out)
