import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Mention
from worldlink.models.lanes import Lanes


@pytest.fixture
def run(vectors, example_entities):
    dictionary = Dictionary.of(example_entities, vectors)

    def run(work, mentions, helpers):
        document = Document("mill " * mentions, [Mention(5 * i, 5 * i + 4) for i in range(mentions)])
        return list(Lanes(2, helpers, lambda: None, nullcontext).map(work, dictionary, [document]))

    return run


@pytest.mark.parametrize(("mentions", "sizes"), [(3, [3]), (65, [32, 33]), (130, [32, 33, 32, 33])])
def test_batches_are_even_and_keep_their_order(run, mentions, sizes):
    with ThreadPoolExecutor(1) as helpers:
        batches = run(lambda batch: [mention.start for _, mention in batch.spans], mentions, helpers)
    assert list(map(len, batches)) == sizes
    assert [start for batch in batches for start in batch] == list(range(0, 5 * mentions, 5))


def test_two_batches_run_at_once(run):
    both = threading.Barrier(2, timeout=30)
    with ThreadPoolExecutor(1) as helpers:
        assert sorted(run(lambda _: both.wait(), 64, helpers)) == [0, 1]


def test_a_caller_does_not_wait_for_a_helper_that_is_busy(run):
    done = threading.Event()
    with ThreadPoolExecutor(1) as helpers:
        helpers.submit(done.wait, 30)
        threads = run(lambda _: threading.get_ident(), 64, helpers)
        done.set()
    assert threads == [threading.get_ident()] * 2


def test_a_caller_works_alone_once_the_helpers_have_stopped(run):
    helpers = ThreadPoolExecutor(1)
    helpers.shutdown()
    assert run(len, 64, helpers) == [32, 32]
