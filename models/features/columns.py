"""Features by name: compiled code fills in records, which the ranker reads as rows of a matrix."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldlink.index.arrays import Floats

Records = NDArray[Any]


def records(count: int, features: Mapping[str, str]) -> tuple[Records, Floats]:
    """Zeros, and the same memory as a matrix."""
    matrix = np.zeros((count, len(features)), np.float32)
    return matrix.view([(name, np.float32) for name in features])[:, 0], matrix
