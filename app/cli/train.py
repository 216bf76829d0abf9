"""`worldlink train`."""

from pathlib import Path
from typing import Annotated

import typer

from worldlink.models.paper.design import Design, SystemName
from worldlink.models.training.plan import Plan


def train(
    worlds: Annotated[
        list[Path],
        typer.Argument(exists=True, file_okay=False, help="Folders, each with entities.jsonl and labelled.jsonl."),
    ],
    out: Annotated[Path, typer.Option(help="Where the weights go. Run the same command again to resume.")],
    base_model: Annotated[
        str, typer.Option(help="A BERT-like model: a name on the hub, or a folder.")
    ] = Plan.base_model,
    vector_teacher: Annotated[
        str, typer.Option(help="The sentence encoder that the static vectors imitate.")
    ] = Plan.vector_teacher,
    teacher: Annotated[
        str | None, typer.Option(help="A larger model with the same word pieces, to train first and then imitate.")
    ] = Plan.teacher,
    vector_texts: Annotated[int, typer.Option(min=1, help="How many texts it encodes for them.")] = Plan.vector_texts,
    mentions: Annotated[int, typer.Option(min=10, help="The most labels to take from one world.")] = Plan.mentions,
    ranker_steps: Annotated[int, typer.Option(min=1, help="The ranker's steps.")] = Plan.ranker_steps,
    steps: Annotated[int, typer.Option(min=1, help="The cross-encoder's steps.")] = Plan.steps,
    batch: Annotated[int, typer.Option(min=1, help="Mentions in each of them.")] = Plan.batch,
    rate: Annotated[float, typer.Option(min=0, help="Its peak learning rate.")] = Plan.rate,
    folds: Annotated[int, typer.Option(min=2, help="Groups of worlds to hold out in turn.")] = Plan.folds,
    seed: Annotated[int, typer.Option(min=0)] = Plan.seed,
    system: Annotated[SystemName | None, typer.Option(help="Train one of the paper's systems instead.")] = None,
    glove: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="For its baselines.")] = None,
    rivals: Annotated[int, typer.Option(min=1, max=63, help="Its wrong candidates for each mention.")] = 63,
    device: Annotated[str, typer.Option(envvar="WORLDLINK_DEVICE", help="auto, cpu, cuda or cuda:N.")] = "auto",
) -> None:
    """Train the static vectors, the rankers and the cross-encoder on labelled worlds."""
    if system:
        from worldlink.models.paper.comparison import train_system

        design = Design(
            system=system,
            base_model=base_model,
            glove=glove,
            steps=steps,
            batch=batch,
            rivals=rivals,
            rate=rate,
            seed=seed,
        )
        train_system(worlds, design, device, out)
        typer.echo(f"Done. To measure it, run `worldlink eval` with --system {out}")
        return
    from worldlink.models.training.run import Training

    plan = Plan(
        base_model, vector_teacher, teacher, vector_texts, mentions, ranker_steps, steps, batch, rate, folds, seed
    )
    Training(worlds, out, plan, device).run()
    typer.echo(f"Done. To use these weights, set WORLDLINK_WEIGHTS={out}")
