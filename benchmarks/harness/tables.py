"""Figures as Markdown."""

from collections.abc import Mapping, Sequence

Row = Mapping[str, object]


def print_table(title: str, rows: Sequence[Row]) -> None:
    """A row's keys are its columns, and it may lack some. The first column names the row."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [
        f"| {' | '.join(columns)} |",
        "|---|" + "--:|" * (len(columns) - 1),
        *(f"| {' | '.join(_cell(row.get(column)) for column in columns)} |" for row in rows),
    ]
    print(f"### {title}", "", *lines, "", sep="\n", flush=True)


def _cell(value: object) -> str:
    """Three digits, or all that are before the point."""
    if isinstance(value, float):
        return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)
