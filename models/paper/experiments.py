"""The paper's comparisons, of systems and of chains of pre-training, at equal budgets. A finished row is kept."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, cast

import torch
from pydantic import BaseModel

from worldlink.models.adaptation.recipe import Stage
from worldlink.models.cross_encoder.loading import find_base_model
from worldlink.models.evaluation import Outcome
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.paper.design import LEXICAL, Design, SystemName
from worldlink.models.paper.method import PlainMarkers, corpora_of
from worldlink.models.paper.systems import System, Task
from worldlink.models.training.masked_words import MaskedWords, Passages, entry_text
from worldlink.models.training.optimising import Schedule, optimise

_MASKED_RATE, _SCRATCH_RATE, _HEAD_RATE = 1e-4, 5e-4, 3e-3


class Row(NamedTuple):
    name: str
    system: SystemName
    chain: tuple[Stage, ...]
    in_paper: float
    """Normalized accuracy on ZESHEL: on its test worlds for chains that begin with WB, else on validation."""


ROWS = (
    Row("Edit distance", "edit-distance", (), 16.49),
    Row("BM25", "bm25", (), 26.06),
    Row("Ganea and Hofmann", "ganea-hofmann", (), 26.96),
    Row("Gupta et al.", "gupta", (), 27.03),
    Row("Cand-Pool-Transformer", "cand-pool", (), 52.62),
    Row("Pool-Transformer", "pool", (), 57.61),
    Row("Full-Transformer, WB", "full", (), 75.06),
    Row("WB → tgt", "full", ("tgt",), 76.17),
    Row("WB → src+tgt → tgt", "full", ("src+tgt", "tgt"), 77.05),
    Row("No pre-training", "scratch", (), 19.17),
    Row("src", "scratch", ("src",), 66.55),
    Row("tgt", "scratch", ("tgt",), 67.87),
    Row("src+tgt", "scratch", ("src+tgt",), 67.91),
)


class Result(BaseModel):
    """By target world."""

    outcomes: dict[str, list[Outcome]] = {}
    masked_words: dict[str, float] = {}


class Experiments:
    def __init__(
        self, sources: Sequence[LabelledWorld], targets: Sequence[LabelledWorld], design: Design, device: torch.device
    ) -> None:
        self.worlds, self.design, self.device = [*sources, *targets], design, device
        self.sources, self.targets = range(len(sources)), range(len(sources), len(self.worlds))
        self._tasks: dict[tuple[str, int], Task] = {}
        self._passages = cache(self._read_passages)

    def result(self, row: Row, folder: Path) -> Result:
        path = folder / f"{'-'.join((row.system, *row.chain))}.json"
        if not path.exists():
            path.write_text(self._run(row).model_dump_json())
        return Result.model_validate_json(path.read_bytes())

    def _run(self, row: Row) -> Result:
        """A chain that ends on the target's text makes a model for each target. What comes before is shared."""
        system, result = System(self.design.model_copy(update={"system": row.system}), self.device), Result()
        is_own, words = row.chain[-1:] == ("tgt",), None
        if row.system in ("full", "scratch"):
            words = self._masked_words(system)
            for stage in row.chain[: len(row.chain) - is_own]:
                self._pretrain(system, words, stage, self.targets)
        shared = {name: value.clone() for name, value in words.state_dict().items()} if words and is_own else {}
        for group in [[target] for target in self.targets] if is_own else [self.targets]:
            if words and is_own:
                words.load_state_dict(shared)
                self._pretrain(system, words, "tgt", group)
            for target in group if words else ():
                if words and len(guessed := words.test(self._passages(target).held_out)):
                    result.masked_words[self.worlds[target].name] = 100 * guessed.mean()
            if row.system not in LEXICAL:
                system.train([self._task(system, source) for source in self.sources])
            result.outcomes |= {self.worlds[t].name: system.outcomes(self._task(system, t)) for t in group}
        return result

    def _masked_words(self, system: System) -> MaskedWords:
        """The head first learns on the frozen encoder, since a checkpoint may have none."""
        design, network = self.design, cast(PlainMarkers, system.network).network
        words = MaskedWords(network, find_base_model(design.base_model), system.vocabulary[0].tokenizer)
        corpora = [self._passages(world).trained for world in range(len(self.worlds))]
        schedule = Schedule("head", 1 + design.masked_steps // 2, _HEAD_RATE, design.seed)
        words.train_head(corpora, design.masked_batch, schedule)
        return words

    def _pretrain(self, system: System, words: MaskedWords, stage: Stage, targets: Sequence[int]) -> None:
        design, rate = self.design, _SCRATCH_RATE if system.design.system == "scratch" else _MASKED_RATE
        corpora = corpora_of(stage, *([self._passages(world) for world in part] for part in (self.sources, targets)))
        schedule = Schedule(stage, design.masked_steps, rate, design.seed)
        optimise(words, partial(words.loss, corpora, design.masked_batch), schedule)

    def _task(self, system: System, world: int) -> Task:
        vectors = system.vocabulary[0]
        if (key := (vectors.vocabulary, world)) not in self._tasks:
            self._tasks[key] = Task(self.worlds[world], vectors)
        return self._tasks[key]

    def _read_passages(self, number: int) -> Passages:
        vectors, separators = System(self.design, self.device).vocabulary
        world, design = self.worlds[number], self.design
        most = 100 * design.masked_steps * design.masked_batch
        return Passages.of(list(map(entry_text, world.entities)), vectors, separators, most)
