"""One queue between requests and the model. It makes batches of a set number of tokens, from all who wait."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol

import numpy as np

from worldlink.index.arrays import Floats, Ints, concatenate
from worldlink.models.cross_encoder.pairs import Pairs


class Runtime(Protocol):
    workers: int
    batch_tokens: int

    def score(self, pairs: Pairs) -> Floats: ...


class _Request:
    def __init__(self, pairs: Pairs) -> None:
        self.pairs, self.lengths = pairs, np.diff(pairs.starts)
        self.waiting: Ints = np.argsort(-self.lengths, kind="stable")  # Neighbours are alike, so little is padded.
        self.scores, self.unscored = np.empty(len(self.lengths), np.float32), len(self.lengths)
        self.future: Future[Floats] = Future()

    def take(self, tokens: int) -> Ints:
        count = max(1, tokens // self.lengths[self.waiting[0]])
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        return taken


class Batcher:
    def __init__(self, runtime: Runtime, on_batch: Callable[[int, int], None]) -> None:
        self._runtime, self._on_batch = runtime, on_batch
        self._requests: deque[_Request] = deque()
        self._changed, self._closed = threading.Condition(), False
        self._workers = [
            threading.Thread(target=self._work, name="cross-encoder", daemon=True) for _ in range(runtime.workers)
        ]
        for worker in self._workers:
            worker.start()

    def submit(self, pairs: Pairs) -> Future[Floats]:
        """`pairs` is not empty."""
        request = _Request(pairs)
        with self._changed:
            if self._closed:
                raise RuntimeError("The linker has been closed.")
            self._requests.append(request)
            self._changed.notify_all()
        return request.future

    def close(self) -> None:
        """Finishes what was submitted."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _work(self) -> None:
        while batch := self._next_batch():
            try:
                pairs = concatenate([request.pairs.take(taken) for request, taken in batch])
                self._deliver(batch, self._runtime.score(pairs))
                self._on_batch(len(pairs.starts) - 1, len(pairs.pieces))
            except Exception as error:
                with self._changed:
                    for request, _ in batch:
                        if not request.future.done():
                            request.future.set_exception(error)

    def _next_batch(self) -> list[tuple[_Request, Ints]]:
        """Requests take turns and equal shares, so a small one never waits for the whole of a large one."""
        with self._changed:
            self._changed.wait_for(lambda: self._requests or self._closed)
            batch, room = [], self._runtime.batch_tokens
            for sharers in range(len(self._requests), 0, -1):
                request = self._requests.popleft()
                taken = request.take(room // sharers)
                batch.append((request, taken))
                if len(request.waiting):
                    self._requests.append(request)
                room -= int(request.lengths[taken].sum())
                if room <= 0:
                    break
            return batch

    def _deliver(self, batch: list[tuple[_Request, Ints]], scores: Floats) -> None:
        with self._changed:
            for request, taken in batch:
                request.scores[taken], scores = scores[: len(taken)], scores[len(taken) :]
                request.unscored -= len(taken)
                if not request.unscored:
                    request.future.set_result(request.scores)
