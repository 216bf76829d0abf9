"""The ranker's evidence on each candidate. It is worked out above the index, so it is the same on every index."""

from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged, owners
from worldlink.index.dictionary import Dictionary
from worldlink.index.mentions import Mentions
from worldlink.models.features import citations, description, names, wording

FEATURES = [*names.FEATURES, *description.FEATURES, *citations.FEATURES, *wording.FEATURES]


class Evidence(NamedTuple):
    """A row for each candidate."""

    features: Floats
    best_names: Ints
    """Which of its names matches best: 0 is the title."""


def gather_evidence(dictionary: Dictionary, mentions: Mentions, candidates: Ragged) -> Evidence:
    size, base = len(candidates.values), dictionary.segments[0].snapshot
    evidence = Evidence(np.empty((size, len(FEATURES)), np.float32), np.empty(size, np.int64))
    of_mentions = wording.describe_mentions(dictionary, mentions)
    for segment, pairs, rows in dictionary.locate(candidates.values):
        snapshot, here = segment.snapshot, Ragged(np.searchsorted(pairs, candidates.starts), rows)
        of_names, evidence.best_names[pairs] = names.match_names(mentions, snapshot, here)
        of_descriptions = description.match_descriptions(mentions, snapshot, here)
        of_citations = citations.match_citations(mentions, snapshot, base, here)
        evidence.features[pairs] = np.hstack(
            [of_names, of_descriptions, of_citations, of_mentions[owners(here.starts)]]
        )
    return evidence
