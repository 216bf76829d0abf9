"""The pipeline: from mentions to candidates, to the ranker, to the cross-encoder, to links."""

import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from worldlink.index.arrays import Ragged, owners
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Label, LabelledDocument, Mention
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.mentions import Mentions
from worldlink.models.choices import DEFAULT_MIN_CONFIDENCE, Mode
from worldlink.models.cross_encoder.batcher import Batcher
from worldlink.models.cross_encoder.loading import Hardware, choose_device, cores, load_runtime
from worldlink.models.cross_encoder.pairs import assemble, entry_sides, mention_sides
from worldlink.models.lanes import MOST_LANES, Lanes
from worldlink.models.memory import LabelMemory
from worldlink.models.model import Model
from worldlink.models.modes import CANDIDATES, MODES
from worldlink.models.ranking import Explanation, Rankers, Ranking
from worldlink.models.recall import MEMORY_FEATURES, Recall


@dataclass(frozen=True)
class World:
    dictionary: Dictionary
    memory: LabelMemory = field(default_factory=LabelMemory)

    @cached_property
    def recall(self) -> Recall:
        return Recall(self.memory, self.dictionary)

    def updated(self, added: Sequence[LabelledDocument], removed: Sequence[LabelledDocument] = ()) -> World:
        """With what these documents teach, by their labels and by their text."""
        dictionary = self.dictionary.used_in([d.text for d in added]).used_in([d.text for d in removed], -1)
        return World(dictionary, self.memory.updated(added, removed))


@dataclass(frozen=True)
class Options:
    mode: Mode | None = None
    top_k: int = 5
    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    explain: bool = False
    most_found: int | None = None
    """If more mentions than this are found, none is linked: that is an error."""


@dataclass(frozen=True, slots=True)
class Link:
    """One mention's place, in code points, and its candidates, the best first."""

    start: int
    end: int
    ids: list[str]
    titles: list[str]
    confidences: list[float]
    accepted: bool
    """Whether the first is confident enough to be the answer."""
    explanations: list[Explanation] | None = None
    """One for each candidate, if they were asked for."""


class Observer:
    """Is told where the time goes. Any thread may call it."""

    def stage(self, name: str, seconds: float) -> None:
        pass

    def batch(self, pairs: int, tokens: int) -> None:
        pass


class Linker:
    """Threads may share one. Their pairs then share the cross-encoder's batches."""

    def __init__(self, model: Model, hardware: Hardware, observer: Observer) -> None:
        self.model, self.hardware, self._observer = model, hardware, observer
        self.vectors = model.vectors
        self.default_mode: Mode = "balanced" if hardware.device == "cpu" else "thorough"
        self._batcher = Batcher(load_runtime(model.base, model.changes, *hardware), observer.batch)
        self._threads = hardware.threads or cores()
        self._helpers = ThreadPoolExecutor(max(1, self._threads - 1), thread_name_prefix="lane")
        self.close = weakref.finalize(self, _close, self._batcher, self._helpers)
        """Ends its threads, as dropping the last reference to it does."""

    @classmethod
    def load(
        cls,
        *,
        cache: Path,
        weights: Path | None = None,
        base_model: str | None = None,
        adapted: Path | None = None,
        device: str = "auto",
        threads: int | None = None,
        observer: Observer | None = None,
    ) -> Linker:
        threadpool_limits(1, "blas")  # The ranker's products are small: more threads would only spin.
        hardware, model = Hardware(choose_device(device), cache, threads), Model.load(weights, base_model)
        return cls(model.adapted(adapted) if adapted else model, hardware, observer or Observer())

    def adapted(self, folder: Path) -> Linker:
        """A linker with the model that an adaptation left in `folder`. What it caches goes there too."""
        return Linker(self.model.adapted(folder), self.hardware._replace(cache=folder), self._observer)

    def link(
        self,
        world: World,
        documents: Sequence[Document],
        options: Options = Options(),
        checkpoint: Callable[[], None] = lambda: None,
    ) -> list[list[Link]]:
        """`checkpoint` is called between batches of mentions, and may raise to give up."""
        rankers = Rankers(world.dictionary, world.recall, self.model.ranker, self.model.memory_ranker)
        lanes = Lanes(min(self._threads, MOST_LANES), self._helpers, checkpoint, self._timed)
        if any(document.mentions is None for document in documents):
            with self._timed("finding"):
                documents = list(self._with_mentions(rankers, world.memory, documents, options, lanes))
        links = chain.from_iterable(lanes.map(partial(self._link_batch, rankers, options), world.dictionary, documents))
        return [list(islice(links, len(document.mentions or ()))) for document in documents]

    def warm_up(self) -> None:
        """Runs every stage once, so that no request waits for the compiler."""
        entities = [Entity(id=name, title=name, description=f"{name} links.") for name in ("Link", "Links")]
        dictionary = Dictionary.of(entities[:1], self.vectors).edited({"Links": entities[1]})
        world = World(dictionary).updated([LabelledDocument("", "Link", [Label(0, 4, "Link")])])
        for mode in MODES:
            self.link(world, [Document("Link links.", [Mention(0, 4)])], Options(mode))
        if self.model.detector:
            self.link(world, [Document("Link links.")], Options("fast"))

    def _link_batch(self, rankers: Rankers, options: Options, mentions: Mentions) -> list[Link]:
        mode = options.mode or self.default_mode
        stages, dictionary, recall = MODES[mode], rankers.dictionary, rankers.recall
        with self._timed("candidates"):
            found = stages.retrieval(dictionary, mentions)
        with self._timed("ranker"):
            ranking = _rank(rankers, mentions, found, options.explain) if stages.ranked else Ranking.even(found)
        with self._timed("cross_encoder"):
            ranking = self._read(dictionary, mentions, ranking, mode, options.explain)
        if stages.ranked and recall:
            ranking = ranking._replace(chances=recall.settle(mentions, ranking.candidates, ranking.chances))
        return list(_links(dictionary, mentions, ranking.best(options.top_k), options))

    def _with_mentions(
        self, rankers: Rankers, memory: LabelMemory, documents: Sequence[Document], options: Options, lanes: Lanes
    ) -> Iterator[Document]:
        if not self.model.detector:
            detail = "These weights cannot find mentions. Send their offsets, or let `worldlink train` finish them."
            raise InputError("invalid_weights", detail)
        found, count = self.model.detector.find(rankers, memory, [d for d in documents if d.mentions is None], lanes), 0
        for number, document in enumerate(documents, 1):
            if document.mentions is not None:
                yield document
                continue
            count += len(mentions := next(found))
            if options.most_found is not None and count > options.most_found:
                detail = f"The limit of {options.most_found:,} found mentions is passed in text {number}."
                raise InputError("too_many_mentions", f"{detail} Send less text at once, or lower `top_k`.")
            yield replace(document, mentions=mentions)

    def _read(self, dictionary: Dictionary, mentions: Mentions, ranking: Ranking, mode: Mode, explain: bool) -> Ranking:
        (starts, numbers), budget = ranking.candidates, MODES[mode].budget
        if not budget or not len(read := budget.choose(starts, ranking.chances.candidates)):
            return ranking
        unsure, of_mention = np.unique(owners(starts)[read], return_inverse=True)
        sides = mention_sides(self.vectors, mentions, unsure, budget.lengths)
        entries, of_entry = entry_sides(dictionary, numbers[read], ranking.best_names[read])
        pairs = assemble(sides, of_mention, entries, of_entry, budget.lengths, self.model.separators)
        scores = self._batcher.submit(pairs).result()
        if explain:
            ranking = ranking.noting("cross_encoder", scores, read)
        return ranking._replace(chances=self.model.blends[mode].apply(starts, ranking.chances, read, scores))

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._observer.stage(stage, time.perf_counter() - start)


def _close(batcher: Batcher, helpers: ThreadPoolExecutor) -> None:
    helpers.shutdown(wait=False)
    batcher.close()


def _rank(rankers: Rankers, mentions: Mentions, candidates: Ragged, explain: bool) -> Ranking:
    ranking, features = rankers.rank(mentions, candidates)
    if explain and rankers.recall:
        ranking = ranking.noting("ranker", features[:, MEMORY_FEATURES.index("probability")])
    if explain:
        ranking = ranking.noting("labels" if rankers.recall else "ranker", np.exp(ranking.chances.candidates))
    return ranking.best(CANDIDATES)


def _links(dictionary: Dictionary, mentions: Mentions, ranking: Ranking, options: Options) -> Iterator[Link]:
    ids, titles = dictionary.ids_and_titles(ranking.candidates.values)
    # Rounded down, so that they never sum to more than 1.
    confidences = (np.floor(np.exp(ranking.chances.candidates, dtype=float) * 1e5) / 1e5).tolist()
    explanations = ranking.explanations(dictionary) if options.explain else None
    for (_, mention), (a, b) in zip(mentions.spans, pairwise(ranking.candidates.starts.tolist()), strict=True):
        accepted = a < b and confidences[a] >= options.min_confidence
        explained = None if explanations is None else explanations[a:b]
        yield Link(mention.start, mention.end, ids[a:b], titles[a:b], confidences[a:b], accepted, explained)
