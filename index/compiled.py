"""The decorator for inner loops: compiled by numba, cached on disk, and run without the GIL."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import cast

import numba
import platformdirs

# numba notices a change to a kernel's own file, but not to the kernels that it calls. Those all live in this folder.
_sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
KERNELS_DIGEST = hashlib.sha256(b"".join(source for source in _sources if b"\n@compiled" in source)).hexdigest()[:16]
_CACHE = Path(os.environ.get("WORLDLINK_CACHE") or platformdirs.user_cache_dir("worldlink"), "kernels", KERNELS_DIGEST)


def compiled[Function: Callable[..., object]](function: Function) -> Function:
    others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)  # type: ignore[attr-defined]
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    finally:
        numba.config.CACHE_DIR = others  # type: ignore[attr-defined]
