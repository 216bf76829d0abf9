import threading

import numpy as np
import pytest

from worldlink.index.arrays import starts_of
from worldlink.models.cross_encoder.batcher import Batcher
from worldlink.models.cross_encoder.pairs import Pairs


class Lengths:
    """Scores a pair by its length, once it is let go."""

    workers, batch_tokens = 1, 40

    def __init__(self):
        self.batches, self.go = [], threading.Event()

    def score(self, pairs):
        self.go.wait()
        self.batches.append(lengths := np.diff(pairs.starts).tolist())
        if 13 in lengths:
            raise ValueError("unlucky")
        return np.array(lengths)


def pairs_of(lengths):
    return Pairs(starts_of(lengths), np.zeros(sum(lengths), np.int32), np.zeros(sum(lengths), np.int8))


def test_requests_share_batches_and_a_small_one_does_not_wait_for_a_large_one():
    runtime, large = Lengths(), [8, 10, 9] * 20
    batcher = Batcher(runtime, lambda pairs, tokens: None)
    futures = [batcher.submit(pairs_of(lengths)) for lengths in (large, [2, 3])]
    runtime.go.set()

    assert [future.result().tolist() for future in futures] == [large, [2, 3]]
    assert max(map(sum, runtime.batches)) <= runtime.batch_tokens
    assert any({10, 3, 2} == set(batch) for batch in runtime.batches[:2])
    assert [length for batch in runtime.batches for length in batch if length > 3] == sorted(large, reverse=True)
    batcher.close()


def test_a_failure_reaches_its_request_and_the_next_is_served():
    runtime = Lengths()
    runtime.go.set()
    batcher = Batcher(runtime, lambda pairs, tokens: None)
    with pytest.raises(ValueError, match="unlucky"):
        batcher.submit(pairs_of([13])).result()
    assert batcher.submit(pairs_of([4])).result().tolist() == [4]
    batcher.close()
