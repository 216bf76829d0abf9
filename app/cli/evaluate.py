"""`worldlink eval`."""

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
    remove: Annotated[
        float, typer.Option(min=0, max=1, help="Take this share of the labelled entities out, to measure null answers.")
    ] = 0,
    labels: Annotated[int, typer.Option(min=0, help="First remember about this many labels of labelled.jsonl.")] = 0,
    precision: Annotated[float, typer.Option(min=0, max=1, help="Suggest the min_confidence that gives it.")] = 0.95,
    raw_text: Annotated[
        bool | None, typer.Option(help="Also find the mentions.", show_default="yes, but not in the paper's mode")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a report with the reliability plot and the worst errors.")
    ] = None,
    model: Annotated[Path | None, typer.Option(exists=True, help="A folder that `worldlink adapt` wrote.")] = None,
    system: Annotated[
        str | None, typer.Option(help="One of the paper's: edit-distance, bm25, or a folder from `train --system`.")
    ] = None,
    split: Annotated[str, typer.Option(help="Of a ZESHEL folder: train, val or test.")] = "test",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Measure accuracy, calibration, null answers and the finding of mentions on labelled worlds."""
    from tqdm import tqdm

    from worldlink.app.evaluation.page import write_page
    from worldlink.app.evaluation.results import Results
    from worldlink.app.settings import Settings
    from worldlink.models.trial import Trial

    if system and (labels or html or raw_text):
        raise typer.BadParameter("The paper's systems only rank given mentions. Drop --labels, --html and --raw-text.")
    if html and not html.parent.is_dir():
        raise typer.BadParameter(f"There is no folder {html.parent}. Make it first.", param_hint="--html")
    settings = Settings.read(mode=mode)
    read = tqdm(Trial.read_all(worlds, split, limit, labels), unit="world", disable=None, leave=False)
    trials = (trial.removing(remove) if remove else trial for trial in read)
    if system:
        from worldlink.models.paper.systems import System

        results = Results.of_system(trials, System.load(system, settings.device).evaluate)
    else:
        raw_text = settings.mode != "paper" if raw_text is None else raw_text
        results = Results.of_linker(trials, settings.load_linker(adapted=model), settings.mode, raw_text, precision)
    typer.echo(results.json() if as_json else results.text())
    if html:
        write_page(results, html)
