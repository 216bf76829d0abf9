"""`worldlink paper`."""

from pathlib import Path
from typing import Annotated

import typer

from worldlink.models.paper.design import Design

_PAPER = Design()


def paper(
    sources: Annotated[
        list[Path],
        typer.Argument(exists=True, file_okay=False, help="ZESHEL's folder, or labelled worlds to train on."),
    ],
    out: Annotated[Path, typer.Option(help="Where the results go. Run the same command again to resume.")],
    targets: Annotated[
        list[Path] | None,
        typer.Option("--target", exists=True, file_okay=False, help="A world to measure on. Repeatable."),
    ] = None,
    split: Annotated[str, typer.Option(help="ZESHEL's worlds to measure on: val or test.")] = "test",
    limit: Annotated[int | None, typer.Option(min=1, help="Measure on about this many mentions a world.")] = None,
    base_model: Annotated[str, typer.Option(help="A name on the hub, or a folder.")] = _PAPER.base_model,
    glove: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, show_default="the shipped static vectors")
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="Of fine-tuning, for every system.")] = _PAPER.steps,
    batch: Annotated[int, typer.Option(min=1, help="Mentions in each of them.")] = _PAPER.batch,
    rivals: Annotated[int, typer.Option(min=1, max=63, help="Wrong candidates for each mention.")] = _PAPER.rivals,
    rate: Annotated[float, typer.Option(min=0, help="The peak learning rate of fine-tuning.")] = _PAPER.rate,
    masked_steps: Annotated[int, typer.Option(min=1, help="Of each masked-word stage.")] = _PAPER.masked_steps,
    masked_batch: Annotated[int, typer.Option(min=1, help="Passages in each of them.")] = _PAPER.masked_batch,
    seed: Annotated[int, typer.Option(min=0)] = _PAPER.seed,
    device: Annotated[str, typer.Option(envvar="WORLDLINK_DEVICE", help="auto, cpu, cuda or cuda:N.")] = "auto",
) -> None:
    """Train and compare the systems and pre-training chains of Logeswaran et al. Writes a table and a plot."""
    from worldlink.models.paper.comparison import compare

    training = {"steps": steps, "batch": batch, "rivals": rivals, "rate": rate, "seed": seed}
    masking = {"masked_steps": masked_steps, "masked_batch": masked_batch}
    design = Design.model_validate({"base_model": base_model, "glove": glove} | training | masking)
    typer.echo(compare(sources, targets or [], split, limit, design, device, out))
