"""`worldlink train`: from folders of worlds to a folder of weights. A finished stage is not run again."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer

from worldlink.index.arrays import Bools, Ints, concatenate
from worldlink.index.errors import InputError
from worldlink.index.snapshot import LAYOUT
from worldlink.models.blend import Blend
from worldlink.models.choices import Mode
from worldlink.models.cross_encoder.loading import choose_device, find_base_model, signature
from worldlink.models.features import FEATURES
from worldlink.models.modes import MODES, Stages
from worldlink.models.ranker import Chances, Ranker
from worldlink.models.recall import LABEL_FEATURES
from worldlink.models.training.calibration import CONTENDERS, calibrate
from worldlink.models.training.corpus import BY_BM25, Corpus, assign_folds, build_corpus, in_processes, read_world
from worldlink.models.training.cross_encoder import (
    Drill,
    Reader,
    Translated,
    fine_tune,
    for_training,
    save_cross_encoder,
    separators_of,
)
from worldlink.models.training.detector import add_detector
from worldlink.models.training.examples import Lists
from worldlink.models.training.memory import memory_lists
from worldlink.models.training.optimising import Schedule
from worldlink.models.training.plan import Plan, claim
from worldlink.models.training.ranker import RATE, train_ranker
from worldlink.models.training.static_vectors import distil_vectors
from worldlink.models.weights_folder import CROSS_ENCODER, DETECTOR, MEMORY, RANKER, Manifest

_UNANSWERABLE = 0.06
_MEMORY_MENTIONS = 4000


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:12]


class Training:
    """Whatever learns from another model's output on a world gets it from a model that never saw that world."""

    def __init__(self, folders: Sequence[Path], out: Path, plan: Plan, device: str = "auto") -> None:
        self.folders, self.out, self.work, self.plan = folders, out, out / "checkpoints", plan
        self.device, self.base = torch.device(choose_device(device)), find_base_model(plan.base_model)
        self.separators = separators_of(AutoTokenizer.from_pretrained(plan.base_model))
        self.folds = assign_folds(map(read_world, folders), plan.folds)
        if self.folds.max() == 0:
            detail = (
                "Training needs two worlds or more that share no documents: each calibrates what the others taught."
            )
            raise InputError("too_few_worlds", detail)
        files = [path for folder in folders for path in sorted(folder.glob("*.jsonl*"))]
        code = [f"{LAYOUT} {FEATURES}".encode()]
        claim(self.work, asdict(plan) | {"worlds": _digest(map(Path.read_bytes, files)), "features": _digest(code)})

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
            memory_features=list(LABEL_FEATURES),
            blends=blends,
        ).save(self.out)
        if not (self.out / DETECTOR).exists():
            add_detector(self.out, self.folders, self.plan)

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
            examples.chances(
                self._ranker(corpus, fold), np.flatnonzero(np.isin(self._fold_of(corpus), (fold, -1))), chances
            )
        return chances

    def make_memory_ranker(self) -> None:
        if not (self.out / MEMORY).exists():
            tasks = [(folder, self._ranker_path(fold)) for folder, fold in zip(self.folders, self.folds, strict=True)]
            work = partial(memory_lists, self.out, min(self.plan.mentions // 3, _MEMORY_MENTIONS), self.plan.seed)
            lists = concatenate([part for parts in in_processes(work, tasks, "labels") for part in parts])
            schedule = Schedule("memory", 1 + self.plan.ranker_steps // 2, RATE, self.plan.seed)
            train_ranker(lists, schedule, self.device, width=32, dropout=0).save(self.out / MEMORY)

    def make_cross_encoder(self, corpus: Corpus, chances: Chances) -> dict[Mode, Blend]:
        """The last fold joins late, so that it can first show how far the scores carry over to an unseen world."""
        network, plan = for_training(self.base, self.device), self.plan
        reader, drill = Reader(network, corpus.examples, self.separators), Drill(plan.batch)
        is_late, teacher = self._fold_of(corpus) == self.folds.max(), self.make_teacher(corpus, chances)
        early = self._schedule("cross-encoder-early", plan.steps - plan.steps // 4, plan.rate, 0)
        fine_tune(reader, chances.candidates, corpus.weights() * ~is_late, drill, early, teacher)
        blends = {mode: self._blend(reader, corpus, chances, is_late, s) for mode, s in MODES.items() if s.budget}
        late = self._schedule("cross-encoder-late", max(1, plan.steps // 4), plan.rate / 3, 1)
        fine_tune(reader, chances.candidates, corpus.weights() * (1 + is_late), drill, late, teacher)
        save_cross_encoder(network, self.base, self.out / CROSS_ENCODER)
        return blends

    def make_teacher(self, corpus: Corpus, chances: Chances) -> torch.nn.Module | None:
        """It never sees the last fold, or its pupil would."""
        if not (name := self.plan.teacher):
            return None
        own, other = AutoTokenizer.from_pretrained(self.plan.base_model), AutoTokenizer.from_pretrained(name)
        numbers = np.array(other.convert_tokens_to_ids(own.convert_ids_to_tokens(list(range(len(own))))))
        numbers[[own.cls_token_id, own.sep_token_id]] = other.cls_token_id, other.sep_token_id
        teacher = Translated(for_training(find_base_model(name), self.device), numbers)
        weights = corpus.weights() * (self._fold_of(corpus) != self.folds.max())
        schedule = self._schedule("teacher", 1 + self.plan.steps // 2, self.plan.rate * 0.4, 2)
        reader = Reader(teacher, corpus.examples, self.separators)
        fine_tune(reader, chances.candidates, weights, Drill(self.plan.batch), schedule)
        return teacher

    def _schedule(self, name: str, steps: int, rate: float, number: int) -> Schedule:
        return Schedule(name, steps, rate, self.plan.seed + number, checkpoint=self.work / f"{name}.safetensors")

    def _blend(self, reader: Reader, corpus: Corpus, chances: Chances, is_unseen: Bools, stages: Stages) -> Blend:
        assert stages.budget
        most = min(stages.budget.most, CONTENDERS) if stages.ranked else stages.budget.most
        count = 1 + 16 * self.plan.steps * self.plan.batch // (most * stages.budget.lengths.entry)
        eligible = np.flatnonzero(is_unseen & ((corpus.views == BY_BM25) != stages.ranked))
        mentions = np.sort(np.random.default_rng(self.plan.seed).permutation(eligible)[:count])
        return calibrate(reader, chances, mentions, stages)

    def _ranker(self, corpus: Corpus, fold: int | None) -> Ranker:
        if not (path := self._ranker_path(fold)).exists():
            examples, weights = corpus.examples, corpus.weights() * (self._fold_of(corpus) != fold)
            lists = Lists(examples.starts, examples.features, examples.is_right, weights)
            schedule = Schedule(path.stem, self.plan.ranker_steps, RATE, self.plan.seed)
            train_ranker(lists, schedule, self.device, unanswerable=_UNANSWERABLE).save(path)
        return Ranker.load(path)

    def _fold_of(self, corpus: Corpus) -> Ints:
        return np.append(self.folds, -1)[corpus.worlds]

    def _ranker_path(self, fold: int | None) -> Path:
        return self.work / ("ranker.safetensors" if fold is None else f"ranker-without-fold-{fold}.safetensors")
