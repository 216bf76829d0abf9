"""One adaptation: from a world to a folder with a model and its report. Run again, it resumes."""

import shutil
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import blake2b
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from transformers import logging

from worldlink.index.arrays import Ints
from worldlink.index.document import LabelledDocument
from worldlink.index.errors import InputError
from worldlink.models.adaptation.folder import REPORT, AdaptedManifest, write_whole
from worldlink.models.adaptation.recipe import Recipe
from worldlink.models.adaptation.report import ENOUGH_LABELS, MAX_DRIFT, Comparison, Point, Report
from worldlink.models.choices import Mode
from worldlink.models.cross_encoder.loading import signature
from worldlink.models.cross_encoder.pairs import Pairs
from worldlink.models.linker import Linker, World
from worldlink.models.memory import LabelMemory
from worldlink.models.modes import MODES
from worldlink.models.paper.method import PlainMarkers, bm25_examples, corpora_of, fine_tune_as_in_paper
from worldlink.models.ranker import Ranker
from worldlink.models.recall import MEMORY_FEATURES
from worldlink.models.training.adaptation.anchor import Anchor
from worldlink.models.training.adaptation.clock import Clock
from worldlink.models.training.adaptation.labels import (
    answered_rightly,
    cross_fitted,
    examples_beside,
    repeats,
    worded_labels,
)
from worldlink.models.training.adaptation.material import Material, first, label_count
from worldlink.models.training.calibration import CONTENDERS, calibrate
from worldlink.models.training.cross_encoder import Drill, Reader, fine_tune, for_training, save_cross_encoder
from worldlink.models.training.examples import Examples, Lists, join, make_examples
from worldlink.models.training.masked_words import LENGTH, MaskedWords, Passages
from worldlink.models.training.optimising import mixed_precision, optimise
from worldlink.models.training.ranker import train_ranker
from worldlink.models.weights_folder import CROSS_ENCODER, MEMORY

# Shares of the time, learning rates, and the most passes over the data.
HEAD_SHARE, CHAIN_SHARE, RANKER_SHARE, READER_SHARE = 0.2, 1.0, 0.4, 3.0
HEAD_RATE, CHAIN_RATE, RANKER_RATE, READER_RATE = 3e-3, 6e-5, 1.5e-3, 6e-5
HEAD_PASSES, CHAIN_PASSES, RANKER_PASSES, READER_PASSES = 2, 2, 12, 2
ANCHOR_WEIGHT = 2.0
_MOST_LABELS, _MOST_HELD_OUT, _MOST_MADE_UP = 12_000, 1000, 2000
_THOROUGH_PACE, _TRIAL_PAIRS = 0.4, 16


class Adaptation:
    """Always starts from the linker's own weights, so a model holds nothing of documents that were deleted before."""

    def __init__(
        self,
        linker: Linker,
        world: Material,
        sources: Sequence[Material],
        recipe: Recipe,
        out: Path,
        on_point: Callable[[Point], None],
        spent: float = 0,
    ) -> None:
        recipe.check(bool(sources))
        logging.set_verbosity_error()  # A checkpoint without a masked-word head is no cause for alarm.
        logging.disable_progress_bar()
        self.linker, self.model, self.world, self.sources, self.recipe = linker, linker.model, world, sources, recipe
        self.team, self.out = PartialState(cpu=linker.hardware.device == "cpu"), out
        self.device = self.team.device if self.team.num_processes > 1 else torch.device(linker.hardware.device)
        # Named by what they came from: with other labels, they might have learned what is now held out.
        inputs = repr([recipe, *(material.digest for material in (world, *sources))])
        checkpoints = out / "checkpoints" / blake2b(inputs.encode(), digest_size=8).hexdigest()
        checkpoints.mkdir(parents=True, exist_ok=True)
        self.clock = Clock(checkpoints, recipe.max_seconds, spent, on_point if self.team.is_main_process else None)
        self.is_paper = recipe.name == "paper"
        self.network = for_training(self.model.base, self.device, None if self.is_paper else self.model.changes)
        self.blends = dict(self.model.blends)
        self.ranker: Ranker | None = None
        self.scale = 4 if self.device.type == "cuda" else 1
        """How much more goes into a step, and into each second's worth of preparation."""

    def run(self, rival: Linker | None = None) -> Report | None:
        """`rival` has the model to beat, if that is not the base. Of several processes, the first returns a report."""
        recipe, clock = self.recipe, self.clock
        testing, calibrating, training = self.world.deal(max(2 * ENOUGH_LABELS, self._afford(2, _MOST_HELD_OUT)))
        known = World(self.world.dictionary, LabelMemory().updated(calibrating + training))
        tunes = not self.is_paper and label_count(testing) >= ENOUGH_LABELS
        start = clock.seconds
        before = answered_rightly(rival or self.linker, known, testing)
        clock.reserve = 3 + 0.04 * recipe.max_seconds + (clock.seconds - start) * (4 if tunes else 1.5)
        clock.shares = HEAD_SHARE + CHAIN_SHARE + tunes * RANKER_SHARE + (tunes or self.is_paper) * READER_SHARE

        made_up = self._afford(0.5 if tunes else 2, _MOST_MADE_UP)
        to_calibrate = 2 * label_count(calibrating) + CONTENDERS * self._afford(_THOROUGH_PACE, _MOST_HELD_OUT)
        clock.reserve += self._seconds_a_pair() * (2 * made_up + (tunes or self.is_paper) * to_calibrate)
        anchor = None if self.is_paper else Anchor.of(self.network, self.model, self.world, made_up)
        masked_words = self._pretrain(anchor)
        if self.is_paper:
            self._learn_from_sources()
        elif tunes:
            self._learn_from_labels(training, calibrating)
        if not self.team.is_main_process:
            return None

        self._save()
        after = answered_rightly(self.linker.adapted(self.out), known, testing)
        report = Report(
            recipe=recipe.name,
            chain=list(recipe.chain),
            device=self.device.type,
            masked_words=masked_words,
            labels=Comparison.of(before, after, 1 / repeats(worded_labels(testing))),
            drift=anchor.drift() if anchor else None,
            curve=clock.curve,
            seconds=clock.seconds,
        )
        write_whole(self.out / REPORT, report)
        shutil.rmtree(self.out / "checkpoints")
        return report

    def _pretrain(self, anchor: Anchor | None) -> Comparison | None:
        """The default recipe keeps the head as it was on the frozen encoder, so that a gain is the encoder's own."""
        model, chain, batch = self.model, self.recipe.chain, 16 * self.scale
        worlds = [self.world, *self.sources] if any("src" in stage for stage in chain) else [self.world]
        most = self._afford(5000, 8_000_000) // len(worlds)
        target, *sources = (Passages.of(world.texts, model.vectors, model.separators, most) for world in worlds)
        if not chain:
            return None
        words = MaskedWords(self.network, model.base, model.vectors.tokenizer)
        stage = partial(self.clock.stage, seed=self.recipe.seed, accuracy=lambda: float(words.accuracy))
        corpora = corpora_of(chain[0], sources, [target])
        steps = HEAD_PASSES * sum(map(len, corpora)) // batch
        words.train_head(corpora, batch, stage("masked words: head", HEAD_SHARE, steps, HEAD_RATE))
        before = words.test(target.held_out)
        if self.is_paper:
            words.requires_grad_(True)
        else:
            words.freeze_head()

        def loss_of(corpora: Sequence[Ints], chance: np.random.Generator) -> torch.Tensor:
            loss = words.loss(corpora, batch, chance)
            return loss + ANCHOR_WEIGHT * anchor.loss(batch // 4, chance) if anchor and ANCHOR_WEIGHT else loss

        for name in chain:
            corpora = corpora_of(name, sources, [target])
            steps = CHAIN_PASSES * sum(map(len, corpora)) // batch
            schedule = stage(f"masked words: {name}", CHAIN_SHARE / len(chain), steps, CHAIN_RATE)
            optimise(words, partial(loss_of, corpora), schedule)
        if anchor and ANCHOR_WEIGHT:
            anchor.pull_back(MAX_DRIFT)
        return Comparison.of(before, words.test(target.held_out))

    def _learn_from_labels(self, training: list[LabelledDocument], calibrating: list[LabelledDocument]) -> None:
        dictionary, model, seed = self.world.dictionary, self.model, self.recipe.seed
        memory = LabelMemory().updated(training)
        if not (
            found := cross_fitted(dictionary, memory, first(training, self._afford(30, _MOST_LABELS)), model.ranker)
        ):
            return
        examples, novelty = found
        lists = Lists(examples.starts, examples.features, examples.is_right, np.sqrt(novelty))
        schedule = self.clock.stage(
            "labels: ranker", RANKER_SHARE, RANKER_PASSES * examples.size // 256, RANKER_RATE, seed
        )
        self.ranker = train_ranker(
            lists, schedule, self.device, start=model.memory_ranker, dropout=0.05, unanswerable=0.03
        )

        drill = Drill(mentions=8 * self.scale, hard=3, easy=0, long_share=0.02, unanswerable=0.05)
        steps = int(READER_PASSES * novelty.sum() / drill.mentions)
        schedule = self.clock.stage("labels: cross-encoder", READER_SHARE, steps, READER_RATE, seed)
        chances = examples.chances(model.memory_ranker).candidates
        fine_tune(Reader(self.network, examples, model.separators), chances, novelty, drill, schedule)
        if held_out := examples_beside(dictionary, memory, calibrating, model.ranker):
            self._calibrate(held_out, self.ranker)

    def _learn_from_sources(self) -> None:
        dealt = [(source.dictionary, source.deal(_MOST_HELD_OUT // len(self.sources))) for source in self.sources]
        most = self._afford(30, 10**6) // len(dealt)
        found = [bm25_examples(dictionary, first(parts.testing + parts.training, most)) for dictionary, parts in dealt]
        if not any(examples and examples.is_right.any() for examples in found):
            raise InputError("no_source_labels", "BM25 finds the entity of no label of the source worlds. Label more.")
        examples, plain = join(list(filter(None, found))), PlainMarkers(self.network.requires_grad_(True))
        mentions, rivals = (8, 63) if self.device.type == "cuda" else (2, 7)
        steps = READER_PASSES * examples.size // mentions
        schedule = self.clock.stage("source labels", READER_SHARE, steps, READER_RATE, self.recipe.seed)
        fine_tune_as_in_paper(Reader(plain, examples, self.model.separators), mentions, rivals, schedule)
        plain.tie()
        if held_out := [e for dictionary, parts in dealt if (e := make_examples(dictionary, parts.calibrating))]:
            self._calibrate(join(held_out), self.model.ranker)

    def _calibrate(self, examples: Examples, ranker: Ranker) -> None:
        """`thorough` reads many more candidates of each mention, so it gets fewer mentions."""
        reader, chances = Reader(self.network, examples, self.model.separators), examples.chances(ranker)
        counts: dict[Mode, int] = {"balanced": examples.size, "thorough": self._afford(_THOROUGH_PACE, examples.size)}
        for mode, count in counts.items():
            mentions = np.arange(count)
            self.blends[mode] = calibrate(reader, chances, mentions, MODES[mode], self.blends[mode])

    def _save(self) -> None:
        model = self.model
        save_cross_encoder(self.network, model.base, self.out / CROSS_ENCODER)
        if self.ranker:
            self.ranker.save(self.out / MEMORY)
        AdaptedManifest(
            base_model=model.base_name,
            base_signature=signature(model.base),
            vocabulary=model.vectors.vocabulary,
            blends=self.blends,
            memory_features=MEMORY_FEATURES if self.ranker else None,
        ).save(self.out)

    @torch.no_grad()
    def _seconds_a_pair(self) -> float:
        """Measuring the drift and calibrating read pairs, which on a slow core takes a fifth of any budget."""
        size = _TRIAL_PAIRS * LENGTH
        pairs = Pairs(np.arange(0, size + 1, LENGTH), np.zeros(size, np.int32), np.zeros(size, np.int8))
        with mixed_precision(self.device):
            return min(timeit.repeat(lambda: self.network(pairs).cpu(), repeat=2, number=1)) / _TRIAL_PAIRS

    def _afford(self, each_second: float, most: int) -> int:
        """How many of something to prepare, so that preparing takes a small part of any budget."""
        return int(min(most, 10 + each_second * self.scale * self.recipe.max_seconds))
