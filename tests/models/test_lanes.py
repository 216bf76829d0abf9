import threading

import pytest

from worldlink.models.lanes import Lanes


@pytest.mark.parametrize("cores", [1, 2, 8])
def test_results_keep_their_order(cores):
    assert list(Lanes(cores).map(str, iter(range(7)), lambda: None)) == list("0123456")


def test_a_caller_does_not_wait_for_a_helper_that_another_keeps_busy():
    lanes, all_three = Lanes(2), threading.Barrier(3, timeout=30)

    def hold(_):
        all_three.wait()
        all_three.wait()

    other = threading.Thread(target=lambda: list(lanes.map(hold, iter("ab"), lambda: None)))
    other.start()
    all_three.wait()
    assert set(lanes.map(lambda _: threading.get_ident(), iter("cd"), lambda: None)) == {threading.get_ident()}
    all_three.wait()
    other.join()
