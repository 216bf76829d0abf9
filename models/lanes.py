"""Runs the batches of one call side by side. Compiled code, the tokenizer and BLAS all let go of Python's lock."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
_MOST = 2
"""The Python between the kernels would keep a third waiting."""


class Lanes:
    def __init__(self, cores: int) -> None:
        self.count = min(cores, _MOST)
        self._helpers = ThreadPoolExecutor(max(1, cores - 1), thread_name_prefix="lane")

    def map(
        self, work: Callable[[Task], Result], tasks: Iterator[Task], checkpoint: Callable[[], None]
    ) -> Iterator[Result]:
        """The caller works too, and takes back what no helper has begun, so it never waits behind another caller."""
        while together := list(islice(tasks, self.count)):
            checkpoint()
            own, *others = together
            offered = [self._helpers.submit(copy_context().run, work, task) for task in others]
            yield work(own)
            for task, future in zip(others, offered, strict=True):
                yield work(task) if future.cancel() else future.result()
