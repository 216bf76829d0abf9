"""Finds the closest static vectors: a scan of their signs, a bit for each dimension, says which to compare in full."""

from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints
from worldlink.index.compiled import compiled
from worldlink.index.vectors import cosine

SHORTLIST = 400
"""About so many are compared in full."""
_SAMPLE_ONE_IN, _BLOCK = 16, 2048


class Sketches(NamedTuple):
    rows: Ints
    """Which vectors can be found."""
    signs: Ints
    """A column for each of them."""

    @classmethod
    def of(cls, vectors: Ints, rows: Ints) -> Sketches:
        return cls(rows, _signs(vectors, rows))


def nearest(queries: Ints, vectors: Ints, among: Sketches, count: int, least: float) -> tuple[Ints, Floats]:
    """For each query, the `count` closest rows and their cosines. -1 and 0 pad what is not `least`."""
    whole = queries.view(f"V{queries.shape[1]}")[:, 0]
    _, distinct, which = np.unique(whole, return_index=True, return_inverse=True)
    asked, sample = Sketches.of(queries, distinct), among.signs[:, ::_SAMPLE_ONE_IN].copy()
    found, cosines = np.full((len(distinct), count), -1), np.zeros((len(distinct), count), np.float32)
    _scan(
        queries, asked, vectors, among, _radii(asked.signs, sample, SHORTLIST // _SAMPLE_ONE_IN), least, found, cosines
    )
    return found[which], cosines[which]


@compiled
def _signs(vectors: Ints, rows: Ints) -> Ints:
    signs = np.zeros(((vectors.shape[1] + 63) // 64, len(rows)), np.uint64)
    for part in range(len(signs)):
        for column, row in enumerate(rows):
            bits = np.uint64(0)
            for i in range(64 * part, min(64 * part + 64, vectors.shape[1])):
                bits |= np.uint64(vectors[row, i] > 0) << np.uint64(i % 64)
            signs[part, column] = bits
    return signs


@compiled
def _ones(bits: np.uint64) -> np.uint64:
    """The compiler knows this idiom, and makes one instruction of it."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + ((bits >> np.uint64(2)) & np.uint64(0x3333333333333333))
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (bits * np.uint64(0x0101010101010101)) >> np.uint64(56)


@compiled
def _measure(asked: Ints, query: int, signs: Ints, first: int, distances: Ints) -> None:
    """How many signs differ, between the query and each column from `first` on."""
    distances[:] = 0
    for part in range(len(signs)):
        own, others = asked[part, query], signs[part, first : first + len(distances)]
        for i in range(len(distances)):
            distances[i] += _ones(own ^ others[i])


@compiled
def _radii(asked: Ints, sample: Ints, count: int) -> Ints:
    """For each query, the distance within which `count` of the sample lie."""
    radii, distances = np.empty(asked.shape[1], np.int64), np.empty(sample.shape[1], np.uint16)
    for query in range(len(radii)):
        _measure(asked, query, sample, 0, distances)
        radii[query] = np.searchsorted(np.cumsum(np.bincount(distances, minlength=64 * len(sample) + 1)), count)
    return radii


@compiled
def _scan(
    queries: Ints, asked: Sketches, vectors: Ints, among: Sketches, radii: Ints, least: float, found: Ints, best: Floats
) -> None:
    """A block of signs stays in the processor's cache while every query meets it."""
    room, close, floors = np.empty(_BLOCK, np.uint16), np.empty(_BLOCK, np.int64), np.full(len(radii), least)
    for first in range(0, len(among.rows), _BLOCK):
        distances = room[: len(among.rows) - first]
        for query, radius in enumerate(radii):
            _measure(asked.signs, query, among.signs, first, distances)
            count = np.uint64(0)
            for i in range(len(distances)):
                close[count] = i
                count += np.uint64(distances[i] <= radius)
            for i in range(count):
                row = among.rows[first + close[i]]
                score = cosine(queries, asked.rows[query], vectors, row)
                if score > floors[query]:
                    floors[query] = max(least, _replace_worst(found, best, query, row, score))


@compiled
def _replace_worst(found: Ints, best: Floats, query: int, row: int, score: float) -> float:
    """The best stay first. Returns the score of the last."""
    at = found.shape[1] - 1
    while at and best[query, at - 1] < score:
        found[query, at], best[query, at] = found[query, at - 1], best[query, at - 1]
        at -= 1
    found[query, at], best[query, at] = row, score
    return best[query, -1]
