"""A world may switch generations at any moment, and the old one is then removed under whoever was about to use it."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps

from worldlink.app.store.blobs import BlobGoneError


def again_after_switch[**P, T](action: Callable[P, T]) -> Callable[P, T]:
    @wraps(action)
    def retrying(*arguments: P.args, **options: P.kwargs) -> T:
        for _ in range(3):
            with suppress(BlobGoneError):
                return action(*arguments, **options)
        return action(*arguments, **options)

    return retrying
