"""The pipeline: from mentions to candidates, to the ranker, to the cross-encoder, to links."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from worldlink.index.arrays import Ragged, owners
from worldlink.index.candidates import add_candidates
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Label, LabelledDocument, Mention
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.mentions import Mentions, read_mentions
from worldlink.index.vectors import StaticVectors
from worldlink.models.cross_encoder.batcher import Batcher
from worldlink.models.cross_encoder.loading import choose_device, find_base_model, load_runtime, signature
from worldlink.models.cross_encoder.pairs import assemble, entry_sides, mention_sides
from worldlink.models.features import gather_evidence
from worldlink.models.memory import LabelMemory
from worldlink.models.modes import CANDIDATES, MODES, Mode
from worldlink.models.ranker import Ranker
from worldlink.models.ranking import Ranking
from worldlink.models.recall import Recall
from worldlink.models.weights_folder import CROSS_ENCODER, MEMORY, RANKER, SHIPPED, Manifest

DEFAULT_MIN_CONFIDENCE = 0.25


@dataclass(frozen=True)
class World:
    dictionary: Dictionary
    memory: LabelMemory = field(default_factory=LabelMemory)

    @cached_property
    def recall(self) -> Recall:
        return Recall(self.memory, self.dictionary)


@dataclass(frozen=True)
class Options:
    mode: Mode | None = None
    top_k: int = 5
    min_confidence: float = DEFAULT_MIN_CONFIDENCE


@dataclass(frozen=True, slots=True)
class Link:
    """One mention's candidates, the best first."""

    ids: list[str]
    titles: list[str]
    confidences: list[float]
    accepted: bool
    """Whether the first is confident enough to be the answer."""


class Observer:
    """Is told where the time goes. Any thread may call it."""

    def stage(self, name: str, seconds: float) -> None:
        pass

    def batch(self, pairs: int, tokens: int) -> None:
        pass


class Linker:
    """Threads may share one. Their pairs then share the cross-encoder's batches."""

    def __init__(self, weights: Path, batcher: Batcher, default_mode: Mode, observer: Observer) -> None:
        self.vectors, self.default_mode = StaticVectors.load(weights), default_mode
        self._manifest, self._batcher, self._observer = Manifest.load(weights), batcher, observer
        self._ranker, self._memory_ranker = Ranker.load(weights / RANKER), Ranker.load(weights / MEMORY)

    @classmethod
    def load(
        cls,
        *,
        cache: Path,
        weights: Path | None = None,
        base_model: str | None = None,
        device: str = "auto",
        threads: int | None = None,
        observer: Observer | None = None,
    ) -> "Linker":
        weights, observer, device = weights or SHIPPED, observer or Observer(), choose_device(device)
        manifest = Manifest.load(weights)
        base = find_base_model(base_model or manifest.base_model)
        if not math.isclose(signature(base), manifest.base_signature, rel_tol=1e-4):
            detail = f"{base} is not the model that the weights were trained from. Use a copy of {manifest.base_model}."
            raise InputError("wrong_base_model", detail)
        threadpool_limits(1, "blas")  # The ranker's products are small: more threads would only spin.
        batcher = Batcher(load_runtime(base, weights / CROSS_ENCODER, device, cache, threads), observer.batch)
        return cls(weights, batcher, "balanced" if device == "cpu" else "thorough", observer)

    def link(
        self,
        world: World,
        documents: Sequence[Document],
        options: Options = Options(),
        checkpoint: Callable[[], None] = lambda: None,
    ) -> list[list[Link]]:
        """`checkpoint` is called before each batch of mentions, and may raise to give up."""
        mode = options.mode or self.default_mode
        links: list[Link] = []
        stages, dictionary = MODES[mode], world.dictionary
        batches = read_mentions(dictionary, documents)
        while True:
            with self._timed("analysis"):
                if (mentions := next(batches, None)) is None:
                    break
            checkpoint()
            with self._timed("candidates"):
                candidates = stages.retrieval(dictionary, mentions)
            with self._timed("ranker"):
                ranking = self._rank(world, mentions, candidates) if stages.ranked else Ranking.even(candidates)
            with self._timed("cross_encoder"):
                ranking = self._read(dictionary, mentions, ranking, mode)
            if stages.ranked and world.recall:
                ranking = ranking._replace(chances=world.recall.settle(mentions, ranking.candidates, ranking.chances))
            links += _links(dictionary, ranking.best(options.top_k), options.min_confidence)
        in_order = iter(links)
        return [list(islice(in_order, len(document.mentions))) for document in documents]

    def warm_up(self) -> None:
        """Runs every stage once, so that no request waits for the compiler."""
        entities = [Entity(id=name, title=name, description=f"{name} links.") for name in ("Link", "Links")]
        dictionary = Dictionary.of(entities[:1], self.vectors).edited({"Links": entities[1]})
        world = World(dictionary, LabelMemory().updated([LabelledDocument("", "Link", [Label(0, 4, "Link")])]))
        for mode in MODES:
            self.link(world, [Document("Link links.", [Mention(0, 4)])], Options(mode))

    def close(self) -> None:
        self._batcher.close()

    def _rank(self, world: World, mentions: Mentions, candidates: Ragged) -> Ranking:
        if recalled := world.recall and world.recall.recall(mentions):
            candidates = add_candidates(world.dictionary, mentions, candidates, recalled.mentions, recalled.numbers)
        features, best_names = gather_evidence(world.dictionary, mentions, candidates)
        chances = self._ranker.rank(candidates.starts, features)
        if recalled:
            chances = self._memory_ranker.rank(candidates.starts, world.recall.evidence(recalled, candidates, chances))
        return Ranking(candidates, best_names, chances).best(CANDIDATES)

    def _read(self, dictionary: Dictionary, mentions: Mentions, ranking: Ranking, mode: Mode) -> Ranking:
        (starts, numbers), budget = ranking.candidates, MODES[mode].budget
        if not budget or not len(read := budget.choose(starts, ranking.chances.candidates)):
            return ranking
        unsure, of_mention = np.unique(owners(starts)[read], return_inverse=True)
        sides = mention_sides(self.vectors, mentions, unsure, budget.lengths)
        entries, of_entry = entry_sides(dictionary, numbers[read], ranking.best_names[read])
        pairs = assemble(sides, of_mention, entries, of_entry, budget.lengths, self._manifest.separators)
        scores = self._batcher.submit(pairs).result()
        return ranking._replace(chances=self._manifest.blends[mode].apply(starts, ranking.chances, read, scores))

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._observer.stage(stage, time.perf_counter() - start)


def _links(dictionary: Dictionary, ranking: Ranking, min_confidence: float) -> Iterator[Link]:
    ids, titles = dictionary.ids_and_titles(ranking.candidates.values)
    # Rounded down, so that they never sum to more than 1.
    confidences = (np.floor(np.exp(ranking.chances.candidates, dtype=float) * 1e5) / 1e5).tolist()
    for a, b in pairwise(ranking.candidates.starts.tolist()):
        yield Link(ids[a:b], titles[a:b], confidences[a:b], a < b and confidences[a] >= min_confidence)
