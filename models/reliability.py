"""How far confidences can be trusted: calibration, what can be accepted unread, and null answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldlink.models.evaluation import Answer, Figures

BINS = 10


class Bin(NamedTuple):
    """The mentions whose confidence lies in one tenth of the scale."""

    mentions: int
    confidence: float
    accuracy: float


class Threshold(NamedTuple):
    min_confidence: float
    accepted: float
    """The share of mentions that reach it."""


def calibration_bins(answers: Sequence[Answer]) -> list[Bin]:
    """Those that hold any mention."""
    confidences, right = np.array([a.confidence for a in answers]), np.array([a.is_first_right for a in answers])
    of_answer = np.minimum((confidences * BINS).astype(int), BINS - 1)
    members = (of_answer == number for number in np.unique(of_answer))
    return [Bin(int(m.sum()), float(confidences[m].mean()), float(right[m].mean())) for m in members]


def threshold_for(answers: Sequence[Answer], precision: float) -> Threshold | None:
    """The lowest that leaves at least this share of the accepted links right, if any does."""
    ordered = sorted(answers, key=lambda answer: -answer.confidence)
    confidences, hits = np.array([a.confidence for a in ordered]), np.cumsum([a.is_first_right for a in ordered])
    # No threshold can part equal confidences.
    counts = 1 + np.flatnonzero(np.diff(confidences, append=-1))
    if not len(counts := counts[hits[counts - 1] >= precision * counts]):
        return None
    return Threshold(float(confidences[counts[-1] - 1]), float(counts[-1] / len(answers)))


def measure_reliability(answers: Sequence[Answer]) -> Figures:
    if not answers:
        return dict.fromkeys(("linked", "ece", "auto95", "null_f1"))
    threshold = threshold_for(answers, 0.95)
    absent, refused = [a.label.entity_id is None for a in answers], [not a.link.accepted for a in answers]
    both = sum(a and b for a, b in zip(absent, refused, strict=True))
    gaps = sum(part.mentions * abs(part.confidence - part.accuracy) for part in calibration_bins(answers))
    return {
        "linked": 100 * sum(answer.is_right for answer in answers) / len(answers),
        "ece": 100 * gaps / len(answers),
        "auto95": 100 * threshold.accepted if threshold else 0.0,
        "null_f1": 200 * both / (sum(absent) + sum(refused)) if any(absent) else None,
    }
