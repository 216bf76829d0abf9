"""What the command tells its user, on standard error."""

import sys
from pathlib import Path

from tqdm import tqdm

from worldlink.app.batch.totals import Totals
from worldlink.index.formats import ReadReport


def say(message: str) -> None:
    tqdm.write(message, sys.stderr)


def describe_dictionary(name: str, report: ReadReport) -> None:
    labels = f", with {report.label_count:,} labels" if report.label_count else ""
    title = f", titles from {report.columns.title!r}" if report.columns and report.columns.title else ""
    say(f"{name}: {report.entity_count:,} entities{labels} ({report.format}{title}).")
    for skipped in report.skipped:
        say(f"  Left out {skipped.count:,}, such as {skipped.examples[0]!r}, which {skipped.reason}.")
    for note in report.notes:
        say(f"  {note}")


def sum_up(totals: Totals, rejects: Path | None) -> None:
    where = f" in {rejects}" if rejects and totals.set_aside else ""
    say(
        f"Documents: {totals.documents:,}. Mentions: {totals.mentions:,}, of which {totals.linked:,} linked. "
        f"Set aside{where}: {totals.set_aside:,}."
    )
