"""`worldlink link`."""

from pathlib import Path
from typing import Annotated

import typer

from worldlink.app.batch.input_format import InputFormat

SOME_ROWS_SET_ASIDE = 3


def link(
    dictionary: Annotated[Path, typer.Argument(help="Any file that the service takes as an upload.", exists=True)],
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Text or JSON Lines; - or none for standard input.", exists=True, allow_dash=True),
    ] = None,
    mode: Annotated[
        str | None, typer.Option(help="fast, balanced, thorough or paper.", show_default="balanced; thorough on a GPU")
    ] = None,
    top_k: Annotated[int | None, typer.Option(help="Candidates shown for a mention.", show_default="5")] = None,
    min_confidence: Annotated[float | None, typer.Option(help="Under it, `entity` is null.")] = None,
    types: Annotated[list[str] | None, typer.Option("--type", help="Only entities of this type. Repeatable.")] = None,
    columns: Annotated[str | None, typer.Option(help='How to read the dictionary: \'{"title": "Begriff"}\'.')] = None,
    input_format: Annotated[InputFormat, typer.Option("--format", help="What the files' lines hold.")] = "auto",
    offsets: Annotated[
        str, typer.Option(help="What offsets in JSON Lines count: codepoint, utf16 or utf8.")
    ] = "codepoint",
    encoding: Annotated[str | None, typer.Option(help="Of the files, if they are not Unicode.")] = None,
    rejects: Annotated[
        Path | None, typer.Option(help="Where to write bad rows.", show_default="standard error", dir_okay=False)
    ] = None,
) -> None:
    """Link the mentions in files to a dictionary, with no server. Writes JSON Lines to standard output.

    In a text file each line is one mention, unless mentions are marked in double square brackets.
    A line of JSON Lines is a document as POST /link/batch takes it.
    """
    from worldlink.app.batch.inputs import Inputs
    from worldlink.app.batch.options import column_options, encoding_option, link_options
    from worldlink.app.batch.run import link_files
    from worldlink.app.settings import Settings

    settings = Settings.read()
    options = link_options(
        mode=mode or settings.mode, top_k=top_k, min_confidence=min_confidence, types=types, offsets=offsets
    )
    inputs = Inputs(files or [Path("-")], input_format, encoding_option(encoding))
    if (
        rejects
        and rejects.exists()
        and any(path.exists() and rejects.samefile(path) for path in [dictionary, *inputs.paths])
    ):
        raise typer.BadParameter("it is one of the files to read, and would be overwritten.", param_hint="--rejects")
    if link_files(settings, dictionary, column_options(columns), inputs, options, rejects).set_aside:
        raise typer.Exit(SOME_ROWS_SET_ASIDE)
