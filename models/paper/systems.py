"""Builds, trains, stores and measures any of the paper's systems, on BM25's candidates."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from pydantic import ValidationError
from rapidfuzz.distance import Levenshtein
from safetensors.torch import load_model, save_model
from torch import nn
from transformers import AutoModel, AutoTokenizer

from worldlink.index.arrays import Floats, owners
from worldlink.index.dictionary import Dictionary
from worldlink.index.errors import InputError
from worldlink.index.vectors import StaticVectors
from worldlink.models.cross_encoder.loading import choose_device, find_base_model
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import LONG, Separators
from worldlink.models.evaluation import Outcome, category
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.paper.design import LEXICAL, WORD_VECTORS, Design
from worldlink.models.paper.method import PlainMarkers, bm25_examples, fine_tune_as_in_paper
from worldlink.models.paper.pooling import CandPoolTransformer, PoolTransformer
from worldlink.models.paper.word_vectors import GaneaHofmann, Gupta, read_glove
from worldlink.models.training.cross_encoder import Reader, separators_of
from worldlink.models.training.examples import Examples, join
from worldlink.models.training.optimising import Schedule
from worldlink.models.weights_folder import SHIPPED, Manifest

_DESIGN, _WEIGHTS = "design.json", "weights.safetensors"
_WORD_VECTOR_RATE, _SCRATCH_FACTOR = 3e-3, 5


class Task:
    """A world's mentions with their candidates, in the word pieces of some system."""

    def __init__(self, world: LabelledWorld, vectors: StaticVectors) -> None:
        self.world, self.dictionary = world, Dictionary.of(world.entities, vectors)
        self.examples = bm25_examples(self.dictionary, world.documents)
        self.labels = [(d.text[x.start : x.end], x.entity_id) for d in world.documents for x in d.labels]

    def outcomes(self, scores: Floats) -> list[Outcome]:
        """Of candidates with equal scores, the one that BM25 prefers comes first."""
        ranks: dict[int, int] = {}
        if examples := self.examples:
            mention = owners(examples.starts)
            right = np.flatnonzero(examples.is_right[np.lexsort((-scores, mention))])
            ranks = dict(
                zip(
                    examples.labels[mention[right]], (1 + right - examples.starts[mention[right]]).tolist(), strict=True
                )
            )
        titles = {entity.id: entity.title for entity in self.world.entities}
        return [Outcome(category(text, titles[i]), ranks.get(n)) for n, (text, i) in enumerate(self.labels) if i]


class System:
    def __init__(self, design: Design, device: torch.device) -> None:
        self.design, self.device = design, device

    @classmethod
    def load(cls, name: str, wanted_device: str) -> System:
        """A system that needs no training, or the folder of one that had it."""
        device = torch.device(choose_device(wanted_device))
        if name in LEXICAL:
            return cls(Design.model_validate({"system": name}), device)
        try:
            system = cls(Design.model_validate_json(Path(name, _DESIGN).read_bytes()), device)
        except (OSError, ValidationError) as error:
            detail = f"{name!r} is neither {' nor '.join(LEXICAL)}, nor a folder that `train --system` has finished."
            raise InputError("invalid_system", detail) from error
        load_model(system.network, Path(name, _WEIGHTS))
        return system

    def save(self, folder: Path) -> None:
        save_model(self.network, str(folder / _WEIGHTS))
        (folder / _DESIGN).write_text(self.design.model_dump_json(indent=1))

    @cached_property
    def vocabulary(self) -> tuple[StaticVectors, Separators]:
        design = self.design
        if design.system in WORD_VECTORS and design.glove:
            return read_glove(design.glove)
        if design.system in (*LEXICAL, *WORD_VECTORS):
            return StaticVectors.load(SHIPPED), Manifest.load(SHIPPED).separators
        tokenizer = AutoTokenizer.from_pretrained(design.base_model)
        return StaticVectors.of(tokenizer.backend_tokenizer, np.ones((len(tokenizer), 1))), separators_of(tokenizer)

    @cached_property
    def network(self) -> nn.Module:
        design = self.design
        torch.manual_seed(design.seed)
        if design.system in WORD_VECTORS:
            return (GaneaHofmann if design.system == "ganea-hofmann" else Gupta)(self.vocabulary[0]).to(self.device)
        base = find_base_model(design.base_model)
        if design.system in ("pool", "cand-pool"):
            network: nn.Module = (PoolTransformer if design.system == "pool" else CandPoolTransformer)(base)
        else:
            network = PlainMarkers(full := FullTransformer(base))
            if design.system == "scratch":
                full.encoder.load_state_dict(AutoModel.from_config(full.encoder.config).state_dict(), strict=False)
        return network.requires_grad_(True).to(self.device).eval()

    def train(self, sources: Sequence[Task], checkpoint: Path | None = None) -> None:
        design, found = self.design, [task.examples for task in sources if task.examples]
        if not any(examples.is_right.any() for examples in found):
            raise InputError("no_source_labels", "BM25 finds the entity of no label of the source worlds. Label more.")
        rate = design.rate * (_SCRATCH_FACTOR if design.system == "scratch" else 1)
        rate = _WORD_VECTOR_RATE if design.system in WORD_VECTORS else rate
        schedule = Schedule(design.system, design.steps, rate, design.seed, checkpoint=checkpoint)
        fine_tune_as_in_paper(self._reader(join(found)), design.batch, design.rivals, schedule)

    def evaluate(self, world: LabelledWorld) -> list[Outcome]:
        return self.outcomes(Task(world, self.vocabulary[0]))

    def outcomes(self, task: Task) -> list[Outcome]:
        if not (examples := task.examples):
            return task.outcomes(np.empty(0))
        scores, mention = np.zeros(len(examples.is_right)), owners(examples.starts)
        if self.design.system == "edit-distance":
            titles = task.dictionary.ids_and_titles(examples.numbers)[1]
            wordings = (task.labels[number][0] for number in examples.labels[mention])
            scores -= [
                Levenshtein.distance(a, b, processor=str.casefold) for a, b in zip(wordings, titles, strict=True)
            ]
        elif self.design.system != "bm25":
            rows = np.flatnonzero(examples.is_answerable[mention])
            scores[rows] = self._reader(examples).read(rows, LONG)
        return task.outcomes(scores)

    def _reader(self, examples: Examples) -> Reader:
        return Reader(self.network, examples, self.vocabulary[1])
