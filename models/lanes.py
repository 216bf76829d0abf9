"""Runs the batches of one call side by side. Compiled code, the tokenizer and BLAS all let go of Python's lock."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import partial
from itertools import batched
from typing import NamedTuple

from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document
from worldlink.index.mentions import Mentions, plan_batches

MOST_LANES = 2
"""The Python between the kernels would keep a third waiting."""


class Lanes(NamedTuple):
    """The caller works too, and takes back what no helper has begun, so it never waits behind another caller."""

    width: int
    helpers: Executor
    checkpoint: Callable[[], None]
    """Is called before each round of batches, on the caller's thread."""
    timed: Callable[[str], AbstractContextManager[None]]

    def map[Result](
        self, work: Callable[[Mentions], Result], dictionary: Dictionary, documents: Sequence[Document]
    ) -> Iterator[Result]:
        """A result for each batch of the documents' mentions, in order."""
        batches = plan_batches(dictionary, documents, self.width)

        def run(read: Callable[[], Mentions]) -> Result:
            with self.timed("analysis"):
                mentions = read()
            return work(mentions)

        for own, *others in batched(batches, self.width, strict=False):
            self.checkpoint()
            offered = [self._offer(partial(run, batch)) for batch in others]
            yield run(own)
            for batch, future in zip(others, offered, strict=True):
                yield run(batch) if future.cancel() else future.result()

    def _offer[Result](self, work: Callable[[], Result]) -> Future[Result]:
        try:
            return self.helpers.submit(copy_context().run, work)
        except RuntimeError:  # Pools take no work once the main thread has ended, though other threads may go on.
            return Future()
