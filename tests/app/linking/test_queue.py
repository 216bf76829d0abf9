import asyncio
import threading
import time

import pytest

from worldlink.app.errors import AbandonedError, StatusError
from worldlink.app.linking.queue import LinkQueue
from worldlink.models.linker import Observer


def endless(started, enough):
    """Stands for a huge request: it goes from slice to slice until told."""

    def work(turn):
        with turn:
            started.set()
            while not enough.is_set():
                time.sleep(0.001)
                turn.checkpoint()

    return work


def one_slice(turn):
    with turn:
        return "answer"


def with_a_huge_request(capacity, scenario):
    async def main():
        queue, started, enough, gone = (
            LinkQueue(1, 1, capacity, Observer()),
            threading.Event(),
            threading.Event(),
            asyncio.Event(),
        )
        huge = asyncio.create_task(queue.run(endless(started, enough), gone.wait))
        await asyncio.to_thread(started.wait)
        try:
            await asyncio.wait_for(scenario(queue, huge, gone), 30)
        finally:
            enough.set()
            await asyncio.wait([huge])
        assert queue.depth == 0

    asyncio.run(main())


def test_a_small_request_passes_a_huge_one():
    async def scenario(queue, huge, gone):
        assert await queue.run(one_slice, gone.wait) == "answer"
        assert not huge.done()

    with_a_huge_request(2, scenario)


def test_work_that_only_computes_has_a_seat_for_each_core():
    inside, counts, pair = set(), [], threading.Barrier(2, timeout=30)

    def compute(turn):
        turn.only_computes()
        with turn:
            inside.add(turn)
            pair.wait()
            time.sleep(0.01)  # Time for a third to come in, if it could.
            counts.append(len(inside))
            inside.remove(turn)

    async def main():
        queue = LinkQueue(8, 2, 8, Observer())
        await asyncio.gather(*(queue.run(compute, asyncio.Event().wait) for _ in range(8)))

    asyncio.run(main())
    assert max(counts) == 2


def test_a_full_queue_refuses_and_a_client_that_goes_makes_room():
    async def scenario(queue, huge, gone):
        with pytest.raises(StatusError) as refusal:
            await queue.run(one_slice, gone.wait)
        assert refusal.value.status == 429
        gone.set()
        with pytest.raises(AbandonedError):
            await huge
        assert await queue.run(one_slice, asyncio.Event().wait) == "answer"

    with_a_huge_request(1, scenario)
