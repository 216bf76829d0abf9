"""Makes a command's heavy imports quicker, and keeps them from slowing it afterwards."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Modules are never garbage, and each search for it among their objects would stop all threads for 0.1 s."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
