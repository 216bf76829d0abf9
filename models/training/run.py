"""`worldlink train`: from folders of worlds to a folder of weights. A finished stage is not run again."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer

from worldlink.index.arrays import Bools, Floats, Ints, concatenate, spans
from worldlink.index.errors import InputError
from worldlink.index.snapshot import LAYOUT
from worldlink.models.blend import Blend
from worldlink.models.cross_encoder.loading import choose_device, find_base_model, signature
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import Separators
from worldlink.models.features import FEATURES
from worldlink.models.modes import MODES, Mode, Stages
from worldlink.models.ranker import Chances, Ranker
from worldlink.models.training.calibration import fit_blend, take_readings
from worldlink.models.training.corpus import BY_BM25, Corpus, assign_folds, build_corpus, in_processes, read_world
from worldlink.models.training.cross_encoder import save_cross_encoder, train_cross_encoder
from worldlink.models.training.examples import Lists
from worldlink.models.training.memory import memory_lists
from worldlink.models.training.plan import Plan
from worldlink.models.training.ranker import train_ranker
from worldlink.models.training.static_vectors import distil_vectors
from worldlink.models.weights_folder import CROSS_ENCODER, MEMORY, RANKER, Manifest

_UNANSWERABLE = 0.06
_CONTENDERS = 12
"""Beyond so many, the ranker leaves a candidate too little probability to bear on calibration."""


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:12]


class Training:
    """Whatever learns from another model's output on a world gets it from a model that never saw that world."""

    def __init__(self, folders: Sequence[Path], out: Path, plan: Plan, device: str = "auto") -> None:
        self.folders, self.out, self.work, self.plan = folders, out, out / "checkpoints", plan
        self.device, self.base = torch.device(choose_device(device)), find_base_model(plan.base_model)
        tokenizer = AutoTokenizer.from_pretrained(plan.base_model)
        pause = tokenizer.encode(";", add_special_tokens=False)[-1]
        self.separators = Separators(tokenizer.cls_token_id, tokenizer.sep_token_id, pause)
        self.folds = assign_folds(map(read_world, folders), plan.folds)
        if self.folds.max() == 0:
            detail = (
                "Training needs two worlds or more that share no documents: each calibrates what the others taught."
            )
            raise InputError("too_few_worlds", detail)
        files = [path for folder in folders for path in sorted(folder.glob("*.jsonl*"))]
        code = [f"{LAYOUT} {FEATURES}".encode()]
        plan.claim(self.work, {"worlds": _digest(map(Path.read_bytes, files)), "features": _digest(code)})

    def run(self) -> None:
        self.make_vectors()
        corpus = build_corpus(self.folders, self.out, self.work, self.plan.mentions, self.plan.seed)
        chances = self.make_rankers(corpus)
        blends = self.make_cross_encoder(corpus, chances)
        self.make_memory_ranker()
        Manifest(
            base_model=self.plan.base_model,
            base_signature=signature(self.base),
            separators=self.separators,
            features=FEATURES,
            blends=blends,
        ).save(self.out)

    def make_vectors(self) -> None:
        if not (done := self.work / "vectors.done").exists():
            worlds, plan = [read_world(folder) for folder in self.folders], self.plan
            distil_vectors(
                worlds, plan.base_model, plan.vector_teacher, plan.vector_texts, self.device, plan.seed
            ).save(self.out)
            done.touch()

    def make_rankers(self, corpus: Corpus) -> Chances:
        """Saves the ranker, and returns each example's chances by a ranker that never saw its world."""
        examples = corpus.examples
        self._ranker(corpus, None).save(self.out / RANKER)
        chances = Chances(np.empty(len(examples.is_right), np.float32), np.empty(examples.size, np.float32))
        for fold in np.unique(self.folds):
            ranker, held_out = self._ranker(corpus, fold), np.flatnonzero(np.isin(self._fold_of(corpus), (fold, -1)))
            for mentions in np.array_split(held_out, 1 + len(held_out) // 1000):
                starts, rows = spans(examples.starts[mentions], examples.starts[mentions + 1])
                chances.candidates[rows], chances.none[mentions] = ranker.rank(
                    starts, examples.features[rows].astype(np.float32)
                )
        return chances

    def make_memory_ranker(self) -> None:
        if not (self.out / MEMORY).exists():
            tasks = [(folder, self._ranker_path(fold)) for folder, fold in zip(self.folders, self.folds, strict=True)]
            found = in_processes(
                partial(memory_lists, self.out, self.plan.mentions // 3, self.plan.seed), tasks, "labels"
            )
            lists, steps = concatenate([part for parts in found for part in parts]), 1 + self.plan.ranker_steps // 2
            ranker = train_ranker(
                lists, name="memory", steps=steps, device=self.device, seed=self.plan.seed, width=32, dropout=0
            )
            ranker.save(self.out / MEMORY)

    def make_cross_encoder(self, corpus: Corpus, chances: Chances) -> dict[Mode, Blend]:
        """The last fold joins late, so that it can first show how far the scores carry over to an unseen world."""
        # On a CPU, the gradient of fused attention is slower than that of the plain one.
        network = FullTransformer(self.base, "eager" if self.device.type == "cpu" else None).to(self.device)
        plan, is_late = self.plan, self._fold_of(corpus) == self.folds.max()

        def train(stage: str, weights: Floats, steps: int, rate: float, seed: int) -> None:
            checkpoint = self.work / f"cross-encoder-{stage}.safetensors"
            train_cross_encoder(
                network,
                corpus.examples,
                chances.candidates,
                weights,
                self.separators,
                name=checkpoint.stem,
                steps=steps,
                batch=plan.batch,
                rate=rate,
                seed=seed,
                checkpoint=checkpoint,
            )

        train("early", corpus.weights() * ~is_late, plan.steps - plan.steps // 4, plan.rate, plan.seed)
        blends = {
            mode: self._blend(network, corpus, chances, is_late, stages)
            for mode, stages in MODES.items()
            if stages.budget
        }
        train("late", corpus.weights() * (1 + is_late), plan.steps // 4, plan.rate / 3, plan.seed + 1)
        save_cross_encoder(network, self.base, self.out / CROSS_ENCODER)
        return blends

    def _blend(
        self, network: FullTransformer, corpus: Corpus, chances: Chances, is_unseen: Bools, stages: Stages
    ) -> Blend:
        assert stages.budget
        budget = replace(stages.budget, most=min(stages.budget.most, _CONTENDERS)) if stages.ranked else stages.budget
        count = 1 + 16 * self.plan.steps * self.plan.batch // (budget.most * budget.lengths.entry)
        eligible = np.flatnonzero(is_unseen & ((corpus.views == BY_BM25) != stages.ranked))
        mentions = np.sort(np.random.default_rng(self.plan.seed).permutation(eligible)[:count])
        readings = take_readings(
            network, corpus.examples, chances if stages.ranked else None, mentions, budget, self.separators
        )
        return fit_blend(readings, stages.ranked)

    def _ranker(self, corpus: Corpus, fold: int | None) -> Ranker:
        if not (path := self._ranker_path(fold)).exists():
            examples, weights = corpus.examples, corpus.weights() * (self._fold_of(corpus) != fold)
            lists = Lists(examples.starts, examples.features, examples.is_right, weights)
            steps, seed = self.plan.ranker_steps, self.plan.seed
            train_ranker(
                lists, name=path.stem, steps=steps, device=self.device, seed=seed, unanswerable=_UNANSWERABLE
            ).save(path)
        return Ranker.load(path)

    def _fold_of(self, corpus: Corpus) -> Ints:
        return np.append(self.folds, -1)[corpus.worlds]

    def _ranker_path(self, fold: int | None) -> Path:
        return self.work / ("ranker.safetensors" if fold is None else f"ranker-without-fold-{fold}.safetensors")
