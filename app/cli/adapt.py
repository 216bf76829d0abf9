"""`worldlink adapt`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from worldlink.models.adaptation.recipe import CHAINS, DEFAULT_SECONDS, Recipe, RecipeName, chain_of


def adapt(
    dictionary: Annotated[
        Path, typer.Argument(exists=True, help="Any file that the service takes as an upload, or a labelled world.")
    ],
    out: Annotated[Path, typer.Option(help="Where the model goes. Run the same command again to resume.")],
    documents: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, help="JSON Lines, labelled or not. Repeatable.")
    ] = None,
    max_seconds: Annotated[float, typer.Option(min=1, help="A small world takes less.")] = DEFAULT_SECONDS,
    recipe: RecipeName = "default",
    chain: Annotated[
        str | None, typer.Option(help="Masked-word stages, such as src+tgt,tgt.", show_default="the recipe's")
    ] = None,
    source_worlds: Annotated[
        list[Path] | None,
        typer.Option("--source-world", exists=True, file_okay=False, help="A labelled world. Repeatable."),
    ] = None,
    columns: Annotated[str | None, typer.Option(help='How to read the dictionary: \'{"title": "Begriff"}\'.')] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Fit the model to a dictionary, its documents and their labels. Use the result with --model."""
    began = time.monotonic()
    plan = Recipe(recipe, CHAINS[recipe] if chain is None else chain_of(chain), max_seconds, seed)
    plan.check(bool(source_worlds))

    if out.exists() and any(out.iterdir()) and not (out / "checkpoints").exists():
        raise typer.BadParameter("it holds other files. Name a new or empty folder.", param_hint="--out")

    from tqdm import tqdm

    from worldlink.app.batch.options import column_options
    from worldlink.app.settings import Settings
    from worldlink.models.adaptation.report import Point
    from worldlink.models.labelled_world import LabelledWorld
    from worldlink.models.training.adaptation.material import Material
    from worldlink.models.training.adaptation.run import Adaptation

    linker = Settings.read().load_linker()
    worlds = [
        LabelledWorld.gather(dictionary, documents or [], column_options(columns)),
        *LabelledWorld.read_all(source_worlds or [], "train"),
    ]
    target, *sources = (Material.of(world, linker.vectors) for world in worlds)
    with tqdm(total=round(max_seconds), bar_format="{desc} {bar} {n}/{total} s{postfix}", disable=None) as bar:

        def show(point: Point) -> None:
            bar.n, bar.desc = min(round(point.seconds), bar.total), point.stage
            bar.set_postfix(point.model_dump(exclude={"stage", "seconds"}, exclude_none=True))

        report = Adaptation(linker, target, sources, plan, out, show, time.monotonic() - began).run()
    if report:
        is_better, reason = report.verdict()
        advice = f"Use it with --model {out}" if is_better else f"The model in {out} is not shown to be better."
        typer.echo(f"{reason}\n{advice}")
