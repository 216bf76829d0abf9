"""Many clients at once."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from urllib3.exceptions import HTTPError

from harness.clocks import timed


class Outcome(NamedTuple):
    seconds: list[float]
    """Of each request that was answered."""
    failures: int


def send_all(requests: Iterable[Callable[[], object]], clients: int) -> Outcome:
    """Each client takes the next request when its last has been answered. None is tried twice."""
    waiting, lock = iter(requests), threading.Lock()
    seconds: list[float] = []

    def take() -> Callable[[], object] | None:
        with lock:
            return next(waiting, None)

    def client(_: int) -> int:
        failures = 0
        while request := take():
            try:
                seconds.append(timed(request)[1])
            except HTTPError:
                failures += 1
        return failures

    with ThreadPoolExecutor(clients) as threads:
        return Outcome(seconds, sum(threads.map(client, range(clients))))
