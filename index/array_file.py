"""Nested named tuples of arrays in one safetensors file, opened as a memory map."""

import errno
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_type_hints
from uuid import uuid4

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save_file

_KINDS = {"I": "int", "U": "uint", "F": "float"}


def save_arrays(arrays: tuple[Any, ...], path: Path) -> None:
    """A reader sees the whole file or none, even after a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{uuid4().hex}.partial")
    try:
        save_file(dict(_flatten(arrays, "")), partial)
        with partial.open("rb+") as file:
            os.fsync(file)
        partial.replace(path)
    except SafetensorError as error:
        raise OSError(errno.ENOSPC if "No space" in str(error) else errno.EIO, str(error), str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def open_arrays[Arrays: tuple[Any, ...]](kind: type[Arrays], path: Path) -> Arrays:
    # safetensors' own loader copies. Copy-on-write, because numba would compile anew for read-only arrays.
    data = np.asarray(np.memmap(path, np.uint8, mode="c"))
    body = 8 + int(data[:8].view("<u8")[0])
    arrays = {}
    for name, entry in json.loads(data[8:body].tobytes()).items():
        (begin, end), code = entry["data_offsets"], entry["dtype"]
        arrays[name] = data[body + begin : body + end].view(_KINDS[code[0]] + code[1:]).reshape(entry["shape"])
    return _nest(kind, arrays, "")


def _flatten(arrays: Any, prefix: str) -> Iterator[tuple[str, np.ndarray]]:
    for name, value in arrays._asdict().items():
        if isinstance(value, tuple):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, np.ascontiguousarray(value)


def _nest(kind: Any, arrays: dict[str, np.ndarray], prefix: str) -> Any:
    fields = get_type_hints(kind).items()
    return kind(*(arrays[prefix + n] if prefix + n in arrays else _nest(k, arrays, f"{prefix}{n}.") for n, k in fields))
