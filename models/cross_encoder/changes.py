"""A trained cross-encoder is stored as its difference from the base model, in eight bits a weight."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from worldlink.index.arrays import Floats

_SCALE = "/scale"


def save_changes(changes: Mapping[str, Floats], path: Path) -> None:
    tensors: dict[str, np.ndarray] = {}
    for name, change in changes.items():
        if change.ndim == 2 and name.startswith("encoder."):
            scale = tensors[name + _SCALE] = np.abs(change).max(axis=1, keepdims=True) / 127
            tensors[name] = np.rint(change / np.maximum(scale, 1e-20)).astype(np.int8)
        else:
            tensors[name] = change
    save_file(tensors, path)


def load_changes(path: Path) -> dict[str, Floats]:
    tensors = load_file(path)
    return {name: t * tensors.get(name + _SCALE, np.float32(1)) for name, t in tensors.items() if _SCALE not in name}
