"""Takes pairs apart, for the systems that read a mention and an entry separately."""

from typing import NamedTuple

import numpy as np
import torch

from worldlink.index.arrays import Bools
from worldlink.models.cross_encoder.pairs import ENTRY, Pairs
from worldlink.models.paper.method import PLAIN


class Side(NamedTuple):
    """The distinct texts of one side, padded."""

    pieces: torch.Tensor
    markers: torch.Tensor
    of_pair: torch.Tensor
    """Each pair's row."""

    @property
    def mask(self) -> torch.Tensor:
        return self.markers >= 0


def split(pairs: Pairs, device: torch.device) -> tuple[Side, Side]:
    """The mention's side and the entry's. Both open with [CLS]."""
    pairs = pairs._replace(markers=PLAIN[pairs.markers])
    is_entry = pairs.markers == ENTRY
    opened = is_entry.copy()
    opened[pairs.starts[:-1]] = True
    return _side(pairs, ~is_entry, device), _side(pairs, opened, device)


def _side(pairs: Pairs, kept: Bools, device: torch.device) -> Side:
    starts = np.searchsorted(np.flatnonzero(kept), pairs.starts)
    pieces, markers = Pairs(starts, pairs.pieces[kept], pairs.markers[kept]).padded()
    rows = np.hstack([pieces, markers])
    _, firsts, of_pair = np.unique(rows.view(f"V{rows.strides[0]}")[:, 0], return_index=True, return_inverse=True)
    return Side(*(torch.from_numpy(array).to(device) for array in (pieces[firsts], markers[firsts], of_pair)))
