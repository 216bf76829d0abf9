"""Brings a world's labels to bear on its mentions: as candidates, and as evidence for a second ranker."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged, owners, spans
from worldlink.index.candidates import add_candidates
from worldlink.index.dictionary import Dictionary
from worldlink.index.mentions import Mentions
from worldlink.index.vectors import UNIT
from worldlink.models.features import FEATURES, Evidence, gather_evidence
from worldlink.models.features.columns import records
from worldlink.models.memory import LabelMemory, place_of, wording_of
from worldlink.models.ranker import Chances, Ranker

LABEL_FEATURES = {
    "chance": "the ranker's log-probability",
    "probability": "the ranker's probability",
    "none_chance": "the ranker's log-probability of none",
    "same": "the logarithm of the labels that give this wording to this entity",
    "same_share": "their share of the wording's labels",
    "wording": "the logarithm of the wording's labels",
    "none_share": "the share of those that say none",
    "nearest": "cosine of the closest wording that was labelled with this entity",
    "nearest_none": "the same for none",
    "prior": "the logarithm of the entity's labels",
    "prior_wordings": "the logarithm of its distinct wordings",
    "labels": "the logarithm of all labels",
    "coverage": "the share of labels whose entity has another label too",
}
MEMORY_FEATURES = [*LABEL_FEATURES, *FEATURES]
"""What the second ranker is given. It weighs the first one's features only once it is tuned to a world."""
NONE = -2
_NEAREST, _LEAST_COSINE, _CERTAIN = 8, 0.5, 0.99


class Recalled(NamedTuple):
    """A row for each labelled (wording, entity) that resembles a mention."""

    mentions: Ints
    numbers: Ints
    same: Ints
    """Its labels, if the wording is the mention's own. Else 0."""
    cosines: Floats


class Recall:
    """A memory, laid out for one state of the dictionary."""

    def __init__(self, memory: LabelMemory, dictionary: Dictionary) -> None:
        self._memory, self._dictionary = memory, dictionary
        labels = [(w, entity_id, n) for w, counts in sorted(memory.wordings.items()) for entity_id, n in counts.items()]
        numbers = self._numbers([entity_id for _, entity_id, _ in labels])
        awake = np.flatnonzero(numbers != -1)
        self._wordings = np.array([labels[i][0] for i in awake], object)
        self._entities, self._counts = numbers[awake], np.array([labels[i][2] for i in awake], np.int64)
        self._vectors = self._embed(self._wordings.tolist())
        self._known, entity = np.unique(self._entities, return_inverse=True)
        self._priors, self._variety = np.bincount(entity, self._counts), np.bincount(entity)

    def __bool__(self) -> bool:
        return len(self._entities) > 0

    def gather(self, mentions: Mentions, found: Ragged, ranker: Ranker) -> tuple[Ragged, Evidence]:
        """The candidates that were `found` and those that labels suggest, with their MEMORY_FEATURES."""
        recalled = self._recall(mentions)
        candidates = add_candidates(self._dictionary, mentions, found, recalled.mentions, recalled.numbers)
        features, best_names = gather_evidence(self._dictionary, mentions, candidates)
        of_labels = self._evidence(recalled, candidates, ranker.rank(candidates.starts, features))
        return candidates, Evidence(np.hstack([of_labels, features]), best_names)

    def _recall(self, mentions: Mentions) -> Recalled:
        wordings = [wording_of(*span) for span in mentions.spans]
        # Whole numbers under 2 ** 24, so the product is exact whatever the batch.
        cosines = self._embed(wordings) @ self._vectors.T / UNIT**2
        bounds = [np.searchsorted(self._wordings, np.array(wordings, object), side) for side in ("left", "right")]
        starts, own = spans(*bounds)
        count = min(_NEAREST, cosines.shape[1])
        least = np.maximum(np.partition(cosines, -count, axis=1)[:, -count, None], _LEAST_COSINE)
        of_near, near = np.nonzero(cosines >= least)
        return Recalled(
            np.concatenate([owners(starts), of_near]),
            self._entities[np.concatenate([own, near])],
            np.concatenate([self._counts[own], np.zeros(len(near), np.int64)]),
            np.concatenate([np.ones(len(own)), cosines[of_near, near]]),
        )

    def _evidence(self, recalled: Recalled, candidates: Ragged, chances: Chances) -> Floats:
        mention, count = owners(candidates.starts), len(chances.none)
        out, matrix = records(len(mention), LABEL_FEATURES)
        out["chance"], out["probability"] = np.maximum(chances.candidates, -12), np.exp(chances.candidates)
        out["none_chance"] = np.maximum(chances.none, -12)[mention]
        pair = _pairs(candidates, recalled.mentions, recalled.numbers)
        found, is_none = pair >= 0, recalled.numbers == NONE
        same = np.bincount(pair[found], recalled.same[found], len(mention))
        of_wording = np.bincount(recalled.mentions, recalled.same, count)[mention]
        out["same"], out["wording"], out["same_share"] = (
            np.log1p(same),
            np.log1p(of_wording),
            same / np.maximum(of_wording, 1),
        )
        out["none_share"] = np.bincount(recalled.mentions, recalled.same * is_none, count)[mention] / np.maximum(
            of_wording, 1
        )
        np.maximum.at(out["nearest"], pair[found], recalled.cosines[found])
        nearest_none = np.zeros(count)
        np.maximum.at(nearest_none, recalled.mentions, recalled.cosines * is_none)
        out["nearest_none"] = nearest_none[mention]
        entity = np.minimum(np.searchsorted(self._known, candidates.values), len(self._known) - 1)
        is_known = self._known[entity] == candidates.values
        out["prior"], out["prior_wordings"] = np.log1p([self._priors[entity], self._variety[entity]]) * is_known
        out["labels"], out["coverage"] = np.log(self._priors.sum()), 1 - np.sum(self._priors == 1) / self._priors.sum()
        return matrix

    def settle(self, mentions: Mentions, candidates: Ragged, chances: Chances) -> Chances:
        """Where the very same passage was labelled, the label is the answer."""
        labels = [
            (mention, entity_id, count / sum(counts.values()))
            for mention, span in enumerate(mentions.spans)
            for counts in [self._memory.places.get(place_of(*span), {})]
            for entity_id, count in counts.items()
        ]
        if not labels:
            return chances
        of_label, ids, shares = zip(*labels, strict=True)
        mention, numbers = np.array(of_label), self._numbers(ids)
        pair = _pairs(candidates, mention, numbers)
        given = _CERTAIN * np.array(shares) * ((pair >= 0) | (numbers == NONE))
        left = 1 - np.bincount(mention, given, len(mentions))
        scores = np.exp(chances.candidates) * left[owners(candidates.starts)]
        scores[pair[pair >= 0]] += given[pair >= 0]
        none = np.exp(chances.none) * left + np.bincount(mention, given * (numbers == NONE), len(mentions))
        return Chances(*(np.log(np.maximum(p, 1e-30)).astype(np.float32) for p in (scores, none)))

    def _numbers(self, ids: Sequence[str | None]) -> Ints:
        return np.where([i is None for i in ids], NONE, self._dictionary.numbers(i or "" for i in ids))

    def _embed(self, wordings: list[str]) -> Floats:
        vectors = self._dictionary.vectors
        return vectors.embed(vectors.pieces(wordings)).astype(np.float32)


def _pairs(candidates: Ragged, mentions: Ints, numbers: Ints) -> Ints:
    """Where each entity stands among the candidates of its mention, or -1."""
    keys, wanted = owners(candidates.starts) << 32 | candidates.values, mentions << 32 | numbers
    order = np.append(np.argsort(keys), -1)
    at = order[np.searchsorted(keys[order[:-1]], wanted)]
    return np.where(np.append(keys, -1)[at] == wanted, at, -1)
