"""The figures of an evaluation, as tables or as JSON."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from worldlink.models.choices import Mode
from worldlink.models.evaluation import Answer, Figures, Outcome, mean_of, measure, outcomes_of, report
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Linker
from worldlink.models.reliability import Threshold, threshold_for
from worldlink.models.trial import Trial

Table = list[list[str]]
"""The heading, then the rows. An empty row parts two groups."""


@dataclass(frozen=True)
class Results:
    sections: dict[str, dict[str, Figures]]
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    """By world. None for the paper's systems, which give no confidence."""
    precision: float = 0.0
    threshold: Threshold | None = None
    """What gives that precision, over all worlds' mentions."""

    @classmethod
    def of_system(cls, trials: Iterable[Trial], evaluate: Callable[[LabelledWorld], list[Outcome]]) -> Results:
        return cls(report({name: evaluate(trial.world) for name, trial in _named(trials)}))

    @classmethod
    def of_linker(
        cls, trials: Iterable[Trial], linker: Linker, mode: Mode | None, raw_text: bool, precision: float
    ) -> Results:
        answers, figures = {}, {}
        for name, trial in _named(trials):
            answers[name], figures[name] = trial.run(linker, mode, raw_text)
        sections = report({name: outcomes_of(of_world) for name, of_world in answers.items()})
        sections |= {"worlds": figures, "overall": {"mean": mean_of(list(figures.values()))}}
        pooled = [answer for of_world in answers.values() for answer in of_world]
        return cls(sections, answers, precision, threshold_for(pooled, precision))

    def json(self) -> str:
        suggestion = {"precision": self.precision, **self.threshold._asdict()} if self.threshold else None
        return json.dumps({**self.sections, "suggestion": suggestion} if self.answers else self.sections)

    def text(self) -> str:
        return "\n\n".join([*map(_aligned, self.tables()), *([self.advice()] if self.answers else [])])

    def tables(self) -> Iterator[Table]:
        """The paper's columns, then any others."""
        yield _table(list(measure([])), self.sections.values())
        if others := [column for column in self.sections["overall"]["mean"] if column not in measure([])]:
            yield _table(others, [self.sections["worlds"], self.sections["overall"]])

    def advice(self) -> str:
        wanted = f"{100 * self.precision:g}% precision"
        if not self.threshold:
            return f"No min_confidence gives {wanted} on these mentions. Ask for less, or add labels."
        least, accepted = self.threshold
        return f"For {wanted}, set min_confidence to {least:g}: it accepts {accepted:.1%} of these mentions."


def _named(trials: Iterable[Trial]) -> Iterator[tuple[str, Trial]]:
    seen = set()
    for number, trial in enumerate(trials, 1):
        yield f"{trial.world.name} ({number})" if trial.world.name in seen else trial.world.name, trial
        seen.add(trial.world.name)


def _table(columns: list[str], groups: Iterable[dict[str, Figures]]) -> Table:
    table = [["", *columns]]
    for rows in groups:
        table += [[name, *(_cell(figures[column]) for column in columns)] for name, figures in rows.items()] + [[]]
    return table[:-1]


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)


def _aligned(table: Table) -> str:
    width = max(len(row[0]) for row in table if row)
    return "\n".join(row[0].ljust(width) + "".join(cell.rjust(14) for cell in row[1:]) if row else "" for row in table)
