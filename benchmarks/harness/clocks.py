"""Timing that other load on the machine distorts little."""

import random
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

T = TypeVar("T")


def timed(work: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return result, time.perf_counter() - start


def in_turns(sides: Mapping[str, Callable[[T], object]], items: Iterable[T]) -> dict[str, list[float]]:
    """Each side's seconds for each item. The order is shuffled, since a side warms the caches for the next."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    shuffler = random.Random(0)
    for item in items:
        for name in shuffler.sample(list(sides), len(sides)):
            seconds[name].append(timed(sides[name], item)[1])
    return seconds
