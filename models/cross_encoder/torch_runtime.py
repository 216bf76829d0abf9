"""Runs the cross-encoder in torch: in half precision on CUDA, and on the CPU for encoders that have no ONNX graph."""

from pathlib import Path

import numpy as np
import torch

from worldlink.index.arrays import Floats
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import Pairs


class TorchRuntime:
    def __init__(self, base_model: Path, changes: Path, device: str) -> None:
        on_gpu = device != "cpu"
        self._network = FullTransformer(base_model, changes=changes).to(
            device, torch.float16 if on_gpu else torch.float32
        )
        # On a GPU, one worker prepares its batch while the other's runs.
        self.workers, self.batch_tokens = (2, 96_000) if on_gpu else (1, 2048)

    def score(self, pairs: Pairs) -> Floats:
        count = len(pairs.starts) - 1
        try:
            with torch.inference_mode():
                return self._network(pairs).cpu().numpy()
        except torch.OutOfMemoryError:
            if count == 1:
                raise
        self.batch_tokens = min(self.batch_tokens, len(pairs.pieces) // 2)
        return np.concatenate([self.score(pairs.take(half)) for half in np.array_split(np.arange(count), 2)])
