import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldlink.index.document import Label
from worldlink.models.evaluation import Answer
from worldlink.models.linker import Link
from worldlink.models.reliability import measure_reliability, threshold_for


def answer(confidence, label="a"):
    return Answer("a", Label(0, 1, label), label, Link(0, 1, ["a"], ["a"], [confidence], confidence >= 0.25))


def test_figures_of_a_worked_example():
    answers = [answer(1.0), answer(0.9), answer(0.6, "b"), answer(0.6, None), answer(0.1, None)]
    assert measure_reliability(answers) == pytest.approx({"linked": 60, "ece": 28, "auto95": 40, "null_f1": 200 / 3})


def test_no_answers_give_no_figures():
    assert set(measure_reliability([]).values()) == {None}
    assert threshold_for([], 0.9) is None


@given(
    st.lists(st.builds(answer, st.sampled_from([0, 0.2, 0.5, 0.7, 1]), st.sampled_from("aab"))),
    st.sampled_from([0.5, 0.75, 1]),
)
def test_the_suggested_threshold_is_the_lowest_that_gives_the_precision(answers, precision):
    accepted = {a.confidence: [b.is_first_right for b in answers if b.confidence >= a.confidence] for a in answers}
    good = [
        (least, len(right) / len(answers)) for least, right in accepted.items() if sum(right) >= precision * len(right)
    ]
    assert threshold_for(answers, precision) == min(good, default=None)
