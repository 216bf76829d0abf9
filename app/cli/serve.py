"""`worldlink serve`."""

from pathlib import Path
from typing import Annotated

import typer

from worldlink.app.cli.imports import lasting_imports

DataFolder = Annotated[Path | None, typer.Option(help="The data folder.", show_default="./data", file_okay=False)]


def serve(
    host: Annotated[str | None, typer.Option(help="Any but loopback needs a key.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(show_default="8000")] = None,
    data: DataFolder = None,
    example: Annotated[
        Path | None,
        typer.Option(
            help="A dictionary that a new data folder gets as the world `example`.", exists=True, dir_okay=False
        ),
    ] = None,
    worker: Annotated[bool, typer.Option(help="Start a worker for jobs. Without, run `worldlink worker`.")] = True,
) -> None:
    """Run the service."""
    with lasting_imports():
        from worldlink.app.server import run_server
        from worldlink.app.settings import Settings

    run_server(Settings.read(host=host, port=port, data=data), example=example, with_worker=worker)
