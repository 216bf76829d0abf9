"""Finds the base model, and picks the runtime for the hardware."""

import ctypes
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

from worldlink.index.errors import UnavailableError
from worldlink.models.cross_encoder.batcher import Runtime

_FILES = ("config.json", "model.safetensors")


class Hardware(NamedTuple):
    device: str
    cache: Path
    threads: int | None


def find_base_model(name: str) -> Path:
    """A folder, or a model of the Hugging Face hub, which is downloaded once."""
    if all(Path(name, file).is_file() for file in _FILES):
        return Path(name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(name, file) for file in _FILES]
        paths = [
            Path(path if isinstance(path, str) else hf_hub_download(name, file))
            for path, file in zip(cached, _FILES, strict=True)
        ]
    except Exception as error:  # The hub's client raises whatever its HTTP library does.
        raise UnavailableError(
            "base_model_unavailable",
            f"The base model {name!r} is no folder with {' and '.join(_FILES)}, and could not be downloaded "
            f"({type(error).__name__}). Copy those two files from the model's page on huggingface.co into a folder, "
            "and set WORLDLINK_BASE_MODEL to that folder.",
        ) from error
    return paths[-1].parent


def signature(base_model: Path) -> float:
    """Tells one checkpoint from another of the same shape, whether it is stored in single or half precision."""
    with safe_open(base_model / "model.safetensors", "numpy") as tensors:
        names = [name for name in tensors.keys() if "layer." in name and name.endswith(("bias", "beta"))]  # noqa: SIM118
        if any(tensors.get_slice(name).get_dtype() == "BF16" for name in names):
            import ml_dtypes  # noqa: F401 (teaches numpy this type, and takes half a second)
        return sum(float(np.abs(tensors.get_tensor(name).astype(float)).sum()) for name in names)


def choose_device(device: str) -> str:
    """`auto` is CUDA where torch can use it. Without NVIDIA's driver, torch is not even imported."""
    if device == "cpu" or (device == "auto" and not _has_cuda_driver()):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda" if device == "auto" else device
    if device == "auto":
        return "cpu"
    raise UnavailableError(
        "device_unavailable",
        f"torch {torch.__version__} cannot use {device!r}. Install its CUDA build, or choose 'cpu'.",
    )


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def load_runtime(base_model: Path, changes: Path, device: str, cache: Path, threads: int | None) -> Runtime:
    from worldlink.models.cross_encoder.onnx_runtime import OnnxRuntime, has_graph

    if device == "cpu" and has_graph(base_model):
        return OnnxRuntime(base_model, changes, cache, threads or cores())
    from worldlink.models.cross_encoder.torch_runtime import TorchRuntime

    return TorchRuntime(base_model, changes, device)
