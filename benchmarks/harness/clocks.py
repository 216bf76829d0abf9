"""Timing that other load on the machine distorts little."""

import random
import time
from collections.abc import Callable, Iterable, Mapping
from statistics import median
from typing import Any

ROUNDS = 3


def timed[T](work: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return result, time.perf_counter() - start


def in_turns[T](sides: Mapping[str, Callable[[T], object]], items: Iterable[T]) -> dict[str, list[float]]:
    """Each side's seconds for each item. The order is shuffled, since a side warms the caches for the next."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    shuffler = random.Random(0)
    for item in items:
        for name in shuffler.sample(list(sides), len(sides)):
            seconds[name].append(timed(sides[name], item)[1])
    return seconds


def typical(calls: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Each call's median seconds over some rounds, in turns."""
    seconds = in_turns({name: lambda _, call=call: call() for name, call in calls.items()}, range(ROUNDS))
    return {name: median(own) for name, own in seconds.items()}
