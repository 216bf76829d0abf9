"""`worldlink eval`."""

import json
from contextlib import closing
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
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Measure recall and accuracy on labelled worlds, by world and by how far the mention is from the title."""
    from tqdm import tqdm

    from worldlink.app.settings import Settings
    from worldlink.models import evaluation
    from worldlink.models.labelled_world import LabelledWorld

    settings, outcomes = Settings.read(mode=mode), {}
    with closing(settings.load_linker()) as linker:
        for folder in tqdm(worlds, unit="world", disable=None, leave=False):
            world = LabelledWorld.read(folder, "eval", "labelled")
            name = str(folder) if world.name in outcomes else world.name
            outcomes[name] = evaluation.evaluate(linker, world.sample(limit) if limit else world, settings.mode)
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
