"""Two small networks: one screens every plausible span, and one judges those that pass, with the ranker's opinion."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from worldlink.index.arrays import Bools, Floats, concatenate
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Mention
from worldlink.models.detection.first_candidates import CANDIDATE_FEATURES, describe_first_candidates
from worldlink.models.detection.short_forms import Run, short_forms
from worldlink.models.detection.spans import SPAN_FEATURES, Spans, propose_spans
from worldlink.models.detection.words import Survey, survey_texts
from worldlink.models.lanes import Lanes
from worldlink.models.memory import LabelMemory
from worldlink.models.ranker import Ranker
from worldlink.models.ranking import Rankers

# Chosen by F1 on training worlds that the judge had not seen. The first gives up half a point to miss fewer names.
_KNOWN_FROM, _EVERYDAY_FROM, _LOOSE_FROM = 0.07, 0.3, 0.45
"""The judge's probability from which a span is a mention: a known wording, one of everyday words, and any other."""
_EVERYDAY = 0.6
"""The commonness of about the 250 commonest words."""
_FOR_A_WORD = 0.15
"""Where spans overlap, each word adds so much to a span's claim."""
_PASS_FROM, _MOST_AT_A_WORD = 0.1, 3
_GROUP_CHARACTERS = 50_000
_FEATURES = " ".join([*SPAN_FEATURES, *CANDIDATE_FEATURES])


class Detector(NamedTuple):
    """Each network is a Ranker with one candidate: the span, against "none"."""

    screen: Ranker
    judge: Ranker

    @classmethod
    def load(cls, path: Path) -> Detector | None:
        """None if there is no such file, or it expects other features."""
        if not path.exists():
            return None
        with safe_open(path, "numpy") as file:
            if file.metadata() != {"features": _FEATURES}:
                return None
            return cls(*(Ranker(*(file.get_tensor(f"{n}.{part}") for part in Ranker._fields)) for n in cls._fields))

    def save(self, path: Path) -> None:
        arrays = {
            f"{name}.{part}": np.ascontiguousarray(weights)
            for name, network in self._asdict().items()
            for part, weights in network._asdict().items()
        }
        path.write_bytes(save(arrays, {"features": _FEATURES}))

    def find(
        self, rankers: Rankers, memory: LabelMemory, documents: Iterable[Document], lanes: Lanes
    ) -> Iterator[list[Mention]]:
        """For each document, in text order and without overlaps."""
        for group in _groups(documents):
            survey = survey_texts(rankers.dictionary, [document.text for document in group])
            spans = screened(self.screen, rankers.dictionary, memory, survey, lanes.checkpoint)
            scores, done = np.zeros(len(spans.firsts)), 0
            describe = partial(describe_first_candidates, rankers)
            for numbers, features in lanes.map(describe, rankers.dictionary, marked(group, survey, spans)):
                rows, done = slice(done, done + len(numbers)), done + len(numbers)
                scores[rows] = probability(self.judge, np.hstack([spans.features[rows], features])) * (numbers >= 0)
            yield from _choose(group, survey, spans, scores)


def probability(network: Ranker, features: Floats) -> Floats:
    return np.exp(network.rank(np.arange(len(features) + 1), features.astype(np.float32)).candidates)


def screened(
    screen: Ranker,
    dictionary: Dictionary,
    memory: LabelMemory,
    survey: Survey,
    checkpoint: Callable[[], None] = lambda: None,
) -> Spans:
    """The few spans at each word that are worth a search."""
    parts = [Spans(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, len(SPAN_FEATURES)), np.float16))]
    for spans in propose_spans(dictionary, memory, survey):
        checkpoint()
        scores = probability(screen, spans.features)
        order = np.lexsort((-scores, spans.firsts))
        place = np.arange(len(order)) - spans.firsts.searchsorted(spans.firsts)
        parts.append(spans.take(order[(place < _MOST_AT_A_WORD) & (scores[order] >= _PASS_FROM)]))
    return concatenate(parts)


def marked(documents: Sequence[Document], survey: Survey, spans: Spans) -> list[Document]:
    """The surveyed documents, with these spans as their mentions."""
    runs = list(zip(spans.firsts.tolist(), spans.ends.tolist(), strict=True))
    bounds = pairwise(spans.firsts.searchsorted(survey.words.starts).tolist())
    return [replace(d, mentions=_mentions(d, survey, runs[a:b])) for d, (a, b) in zip(documents, bounds, strict=True)]


def _choose(documents: Sequence[Document], survey: Survey, spans: Spans, scores: Floats) -> Iterator[list[Mention]]:
    """The strongest spans first, then their short forms."""
    taken, bounds = np.zeros(len(survey.texts), bool), spans.firsts.searchsorted(survey.words.starts)
    is_everyday = spans.features[:, SPAN_FEATURES.index("mean_commonness")] >= _EVERYDAY
    is_kept = scores >= np.where(spans.is_known, np.where(is_everyday, _EVERYDAY_FROM, _KNOWN_FROM), _LOOSE_FROM)
    claims = scores + _FOR_A_WORD * (spans.ends - spans.firsts)
    for number, document in enumerate(documents):
        rows = bounds[number] + np.argsort(-claims[bounds[number] : bounds[number + 1]], kind="stable")
        rows = rows[is_kept[rows]]
        runs = _claim(taken, zip(spans.firsts[rows].tolist(), spans.ends[rows].tolist(), strict=True))
        runs += _claim(taken, short_forms(survey, number, document.text, runs))
        yield _mentions(document, survey, sorted(runs))


def _claim(taken: Bools, runs: Iterable[Run]) -> list[Run]:
    """Each run gets its words, unless one that came before has any of them."""
    claimed = []
    for first, end in runs:
        if not taken[first:end].any():
            taken[first:end] = True
            claimed.append((first, end))
    return claimed


def _mentions(document: Document, survey: Survey, runs: Iterable[Run]) -> list[Mention]:
    begins, ends = survey.words.begins, survey.words.ends
    return [Mention(int(begins[first]), int(ends[end - 1]), document.types) for first, end in runs]


def _groups(documents: Iterable[Document]) -> Iterator[list[Document]]:
    group: list[Document] = []
    characters = 0
    for document in documents:
        group.append(document)
        if (characters := characters + len(document.text)) >= _GROUP_CHARACTERS:
            yield group
            group, characters = [], 0
    if group:
        yield group
