"""`worldlink eval`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    worlds: Annotated[
        list[Path],
        typer.Argument(
            exists=True, file_okay=False, help="Folders, each with entities.jsonl and eval.jsonl or labelled.jsonl."
        ),
    ],
    mode: Annotated[
        str | None, typer.Option(help="fast, balanced, thorough or paper.", show_default="balanced; thorough on a GPU")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Sample about this many mentions of each world.")] = None,
    model: Annotated[Path | None, typer.Option(exists=True, help="A folder that `worldlink adapt` wrote.")] = None,
    system: Annotated[
        str | None, typer.Option(help="One of the paper's: edit-distance, bm25, or a folder from `train --system`.")
    ] = None,
    split: Annotated[str, typer.Option(help="Of a ZESHEL folder: train, val or test.")] = "test",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Measure recall and accuracy on labelled worlds, by world and by how far the mention is from the title."""
    from tqdm import tqdm

    from worldlink.app.settings import Settings
    from worldlink.models import evaluation
    from worldlink.models.labelled_world import LabelledWorld

    settings = Settings.read(mode=mode)
    outcomes: dict[str, list[evaluation.Outcome]] = {}
    if system:
        from worldlink.models.paper.systems import System

        measure = System.load(system, settings.device).evaluate
    else:
        measure = partial(evaluation.evaluate, settings.load_linker(adapted=model), mode=settings.mode)
    for world in tqdm(LabelledWorld.read_all(worlds, split), unit="world", disable=None, leave=False):
        name = f"{world.name} ({len(outcomes) + 1})" if world.name in outcomes else world.name
        outcomes[name] = measure(world.sample(limit) if limit else world)
    sections = evaluation.report(outcomes)
    typer.echo(json.dumps(sections) if as_json else _table(sections))


def _table(sections: dict[str, dict[str, dict[str, float | None]]]) -> str:
    width = max(len(name) for rows in sections.values() for name in rows)
    lines = [" " * width + "".join(f"{column:>14}" for column in sections["overall"]["mean"])]
    for rows in sections.values():
        for name, figures in rows.items():
            cells = ("-" if v is None else f"{v:.1f}" if isinstance(v, float) else str(v) for v in figures.values())
            lines.append(name.ljust(width) + "".join(cell.rjust(14) for cell in cells))
        lines.append("")
    return "\n".join(lines[:-1])
