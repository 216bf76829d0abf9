"""What the ranker makes of a span. The search and the ranker also bring edits and `types` to bear on finding."""

import numpy as np

from worldlink.index.arrays import Floats, Ints, owners
from worldlink.index.candidates import find_hybrid
from worldlink.index.mentions import Mentions
from worldlink.models.features import FEATURES
from worldlink.models.features.columns import records
from worldlink.models.ranking import Rankers

OWN = {
    "first_probability": "the probability of the first candidate",
    "first_chance": "its logarithm",
    "none_probability": "the probability of none",
    "name_capitals": "share of capitals in the name that matched",
    "name_titled": "every word of that name begins with a capital",
}
CANDIDATE_FEATURES = [*OWN, *FEATURES]


def describe_first_candidates(rankers: Rankers, mentions: Mentions) -> tuple[Ints, Floats]:
    """Their numbers, or -1, and CANDIDATE_FEATURES."""
    ranking, features = rankers.rank(mentions, find_hybrid(rankers.dictionary, mentions))
    starts, best = ranking.candidates.starts, ranking.best(1)
    answered = owners(best.candidates.starts)
    rows = np.lexsort((-ranking.chances.candidates, owners(starts)))[starts[answered]]
    out, own = records(len(answered), OWN)
    out["first_probability"] = np.exp(best.chances.candidates)
    out["first_chance"] = np.maximum(best.chances.candidates, -8)
    out["none_probability"] = np.exp(best.chances.none[answered])
    names = best.matched_names(rankers.dictionary)
    out["name_capitals"] = [sum(map(str.isupper, name)) / len(name) for name in names]
    out["name_titled"] = [name.istitle() for name in names]
    numbers, matrix = np.full(len(mentions), -1), np.zeros((len(mentions), len(CANDIDATE_FEATURES)), np.float32)
    numbers[answered] = best.candidates.values
    matrix[answered] = np.hstack([own, features[rows, -len(FEATURES) :]])  # Those of labels come before these.
    return numbers, matrix
