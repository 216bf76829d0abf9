"""The `worldlink` command. Each command does its own heavy imports, so that `--help` is quick."""

import sys

import typer

from worldlink.app.cli.adapt import adapt
from worldlink.app.cli.evaluate import evaluate
from worldlink.app.cli.link import link
from worldlink.app.cli.paper import paper
from worldlink.app.cli.serve import serve
from worldlink.app.cli.train import train
from worldlink.app.cli.worker import worker
from worldlink.index.errors import WorldlinkError

app = typer.Typer(
    help="Link mentions in text to the entries of any dictionary.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve)
app.command()(worker)
app.command()(link)
app.command("eval")(evaluate)
app.command()(train)
app.command()(adapt)
app.command()(paper)


def main() -> None:
    try:
        app(prog_name="worldlink")
    except WorldlinkError as error:
        sys.exit(f"Error: {error.detail}")
    except OSError as error:
        sys.exit(f"Error: {error}")
