"""Accuracy against speed, as a picture."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure


class Point(NamedTuple):
    name: str
    speed: float
    accuracy: float
    margin: float
    is_peer: bool


def draw(points: Iterable[Point], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, speed, accuracy, margin, is_peer in points:
        axes.errorbar(speed, accuracy, margin, fmt="s" if is_peer else "o", color="grey" if is_peer else "C0")
        axes.annotate(name, (speed, accuracy), xytext=(7, 3), textcoords="offset points")
    axes.set(xscale="log", xlabel="Mentions a second", ylabel="First candidate right, % (95% interval)")
    axes.margins(x=0.12)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=130)
