"""`worldlink link`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from worldlink.app.batch.formats import InputFormat, OutputFormat
from worldlink.app.cli.imports import lasting_imports

SOME_ROWS_SET_ASIDE = 3


def _in(panel: str, text: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **options)


def link(
    dictionary: Annotated[
        str, typer.Argument(help="A dictionary's file, or a world on a service: http://HOST:PORT/worlds/NAME.")
    ],
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders; - or none for standard input.", exists=True, allow_dash=True),
    ] = None,
    input_format: Annotated[
        InputFormat,
        _in("Input", "text: a file is a document. lines: a line is. names: a line is one mention.", "--format"),
    ] = "auto",
    encoding: Annotated[str | None, _in("Input", "Such as cp1252.", show_default="detected")] = None,
    offsets: Annotated[str, _in("Input", "What offsets count: codepoint, utf16 or utf8.")] = "codepoint",
    name_column: Annotated[str | None, _in("Tables", "Each cell is one mention. The table comes back whole.")] = None,
    text_column: Annotated[str | None, _in("Tables", "Each cell is text to scan.")] = None,
    id_column: Annotated[str | None, _in("Tables", "Names a row in the output.", show_default="FILE:ROW")] = None,
    sheet: Annotated[str | None, _in("Tables", "Its name or number.", show_default="detected")] = None,
    header: Annotated[int | None, _in("Tables", "The header's row; 0 for none.", show_default="detected")] = None,
    separator: Annotated[str | None, _in("Tables", "What stands between cells.", show_default="detected")] = None,
    output: Annotated[
        Path | None, _in("Output", "To resume, run the same command again.", "--output", "-o", dir_okay=False)
    ] = None,
    to: Annotated[OutputFormat | None, _in("Output", "The format.", show_default="by the output's name")] = None,
    rejects: Annotated[Path | None, _in("Output", "Where bad rows go.", dir_okay=False)] = None,
    overwrite: Annotated[bool, _in("Output", "Replace files that exist.", "--overwrite")] = False,
    mode: Annotated[
        str | None, _in("Linking", "fast, balanced, thorough or paper.", show_default="balanced; thorough on a GPU")
    ] = None,
    top_k: Annotated[int | None, _in("Linking", "Candidates shown for a mention.", show_default="5")] = None,
    min_confidence: Annotated[float | None, _in("Linking", "Under it, a mention gets no entity.")] = None,
    types: Annotated[list[str] | None, _in("Linking", "Only entities of this type. Repeatable.", "--type")] = None,
    explain: Annotated[bool, _in("Linking", "Say why, for each candidate in JSON Lines.", "--explain")] = False,
    columns: Annotated[str | None, _in("Linking", 'How to read the dictionary: \'{"title": "Begriff"}\'.')] = None,
    model: Annotated[
        Path | None, _in("Linking", "A folder that `worldlink adapt` wrote.", exists=True, file_okay=False)
    ] = None,
) -> None:
    """Link text, JSON Lines or a table's column to a dictionary. Writes JSON Lines or CSV."""
    with lasting_imports():
        from worldlink.app.batch.command import Command
        from worldlink.app.batch.options import checked_options, column_options
        from worldlink.app.schemas.link import LinkOptions
        from worldlink.index.formats import Columns

    command = Command(
        dictionary=dictionary,
        columns=column_options(columns),
        model=model,
        options=checked_options(
            LinkOptions,
            world="",
            mode=mode,
            top_k=top_k,
            min_confidence=min_confidence,
            types=types,
            offsets=offsets,
            explain=explain,
        ),
        files=files or [Path("-")],
        format=input_format,
        name_column=name_column,
        text_column=text_column,
        id_column=id_column,
        layout=checked_options(Columns, sheet=sheet, header=header, separator=separator, encoding=encoding),
        output=output,
        to=to,
        rejects=rejects,
        overwrite=overwrite,
    )
    if command.run().set_aside:
        raise typer.Exit(SOME_ROWS_SET_ASIDE)
