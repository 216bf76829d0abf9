"""The results of the experiments as a Markdown table and a plot."""

import math
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from worldlink.models.evaluation import Outcome, measure, report
from worldlink.models.paper.experiments import Result, Row

_Z = 1.96


def table(results: Mapping[Row, Result]) -> str:
    lines = [
        "| System | Masked words | Normalized | Against WB | Unnormalized | Paper, normalized |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    baseline = _baseline(results)
    for row, result in results.items():
        words = f"{fmean(result.masked_words.values()):.1f}" if result.masked_words else ""
        accuracy, margin = _mean([_rights(outcomes) for outcomes in result.outcomes.values()])
        gain, gain_margin = _mean([_gains(result, baseline, world) for world in result.outcomes])
        against = "" if result is baseline else f"{gain:+.1f} ± {gain_margin:.1f}"
        overall = report(result.outcomes)["overall"]["mean"]["unnormalized"]
        cells = (row.name, words, f"{accuracy:.1f} ± {margin:.1f}", against, f"{overall:.1f}", f"{row.in_paper:.1f}")
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def plot(results: Mapping[Row, Result], path: Path) -> None:
    """A panel for each target world, and a point for each chain."""
    from matplotlib.figure import Figure

    worlds = list(_baseline(results).outcomes)
    figure = Figure(figsize=(max(7, 1 + 2.4 * len(worlds)), 4), dpi=110, layout="constrained")
    for world, axes in zip(worlds, figure.subplots(1, len(worlds), squeeze=False)[0], strict=True):
        axes.set_title(world)
        for row, result in results.items():
            if world in result.masked_words and measure(result.outcomes[world])["normalized"] is not None:
                accuracy, margin = _mean([_rights(result.outcomes[world])])
                shape = "o" if row.system == "full" else "s"
                axes.errorbar(result.masked_words[world], accuracy, margin, fmt=shape, label=row.name)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.supxlabel("Masked-word accuracy on the world's text, %")
    figure.supylabel("Normalized accuracy, %")
    figure.savefig(path)


def _baseline(results: Mapping[Row, Result]) -> Result:
    return next(result for row, result in results.items() if row.system == "full" and not row.chain)


def _rights(outcomes: list[Outcome]) -> list[int]:
    return [outcome.rank == 1 for outcome in outcomes if outcome.rank]


def _gains(result: Result, baseline: Result, world: str) -> list[int]:
    return [a - b for a, b in zip(_rights(result.outcomes[world]), _rights(baseline.outcomes[world]), strict=True)]


def _mean(worlds: list[list[int]]) -> tuple[float, float]:
    """The mean of the worlds' means, and half of its 95% interval over mentions, in points."""
    worlds = [values for values in worlds if values] or [[0]]
    means = [fmean(values) for values in worlds]
    variance = sum(
        fmean((v - mean) ** 2 for v in values) / len(values) for values, mean in zip(worlds, means, strict=True)
    )
    return 100 * fmean(means), 100 * _Z * math.sqrt(variance) / len(worlds)
