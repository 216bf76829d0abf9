"""The ranker's evidence on each candidate. It is worked out above the index, so it is the same on every index."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged, owners
from worldlink.index.dictionary import Dictionary, Segment
from worldlink.index.mentions import Mentions
from worldlink.models.features import citations, description, names, wording

FEATURES = [*names.FEATURES, *description.FEATURES, *citations.FEATURES, *wording.FEATURES]
_NAMES_AT_ONCE = 200_000


class Evidence(NamedTuple):
    """A row for each candidate."""

    features: Floats
    best_names: Ints
    """Which of its names matches best: 0 is the title."""


def gather_evidence(dictionary: Dictionary, mentions: Mentions, candidates: Ragged) -> Evidence:
    size = len(candidates.values)
    evidence = Evidence(np.empty((size, len(FEATURES)), np.float32), np.empty(size, np.int64))
    of_mentions = wording.describe_mentions(mentions)
    for segment, pairs, rows in _parts(dictionary, candidates.values):
        snapshot, here = segment.snapshot, Ragged(np.searchsorted(pairs, candidates.starts), rows)
        of_names, evidence.best_names[pairs] = names.match_names(mentions, snapshot, here)
        of_descriptions = description.match_descriptions(mentions, snapshot, here)
        of_citations = citations.match_citations(mentions, snapshot, dictionary, here)
        columns = [of_names, of_descriptions, of_citations, of_mentions[owners(here.starts)]]
        if len(pairs) == size:
            np.concatenate(columns, axis=1, out=evidence.features)
        else:
            evidence.features[pairs] = np.hstack(columns)
    return evidence


def _parts(dictionary: Dictionary, numbers: Ints) -> Iterator[tuple[Segment, Ints, Ints]]:
    """As Dictionary.locate, but in parts where so many aliases would else fill the memory."""
    for segment, pairs, rows in dictionary.locate(numbers):
        starts = segment.snapshot.entries.starts
        parts = (starts[rows + 1] - starts[rows]).cumsum() // _NAMES_AT_ONCE
        for first, end in pairwise([0, *(1 + np.flatnonzero(parts[1:] > parts[:-1])).tolist(), len(rows)]):
            yield segment, pairs[first:end], rows[first:end]
