"""The queue between HTTP and the linker: bounded, fair between long and short requests, and off the event loop."""

import asyncio
import contextvars
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from worldlink.app.errors import AbandonedError, StatusError
from worldlink.models.linker import Observer

# A request keeps its turn at least this long, so a short one waits only once.
_TURN_SECONDS = 0.01


class _Seats:
    """A semaphore that serves in order of arrival. Python's lets a thread that releases take its seat straight back."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: deque[threading.Event] = deque()
        self._lock = threading.Lock()

    def take(self) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            self._waiting.append(called := threading.Event())
        called.wait()

    def leave(self) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.popleft().set()
            else:
                self._free += 1


class Turn:
    """One request's right to use the linker, held in a `with` block."""

    def __init__(self, seats: _Seats, cores: _Seats, observer: Observer) -> None:
        self.abandoned = False
        self._seats, self._cores = seats, cores
        self._observer = observer

    def only_computes(self) -> None:
        """Said before the block, of work that waits for nothing. More of it than cores would fight over the GIL."""
        self._seats = self._cores

    def __enter__(self) -> None:
        start = time.perf_counter()
        self._take_seat()
        self._observer.stage("queue", self._seated_at - start)
        if self.abandoned:
            self._seats.leave()
            raise AbandonedError

    def __exit__(self, *_: object) -> None:
        self._seats.leave()

    def checkpoint(self) -> None:
        """Goes to the back of the queue, if there is one, and drops the work if its client has gone."""
        if time.perf_counter() - self._seated_at > _TURN_SECONDS:
            self._seats.leave()
            self._take_seat()
        if self.abandoned:
            raise AbandonedError

    def _take_seat(self) -> None:
        self._seats.take()
        self._seated_at = time.perf_counter()


class LinkQueue:
    def __init__(self, concurrency: int, cores: int, capacity: int, observer: Observer) -> None:
        self.depth = 0
        self._capacity = capacity
        self._seats, self._cores = _Seats(concurrency), _Seats(min(concurrency, cores))
        self._observer = observer
        # A thread for each request, started on demand: one that gives up its turn keeps its place in its own stack.
        self._threads = ThreadPoolExecutor(capacity, thread_name_prefix="link")

    async def run[T](self, work: Callable[[Turn], T], client_gone: Callable[[], Awaitable[None]]) -> T:
        if self.depth >= self._capacity:
            detail = f"{self.depth} requests are being linked or waiting. Retry in a moment, or send fewer at once."
            raise StatusError(429, "queue_full", detail)
        turn = Turn(self._seats, self._cores, self._observer)

        async def watch() -> None:
            await client_gone()
            turn.abandoned = True

        watcher = asyncio.create_task(watch())
        self.depth += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(contextvars.copy_context().run, work, turn))
        finally:
            self.depth -= 1
            turn.abandoned = True  # Matters when the request is cancelled, as at the end of a graceful stop.
            watcher.cancel()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
