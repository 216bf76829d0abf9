"""Flat arrays: ragged rows, strings and hash tables that compiled code can read and a file can hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
