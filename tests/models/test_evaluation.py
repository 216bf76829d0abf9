import pytest

from worldlink.index.errors import InputError
from worldlink.models.evaluation import Outcome, category, report
from worldlink.models.labelled_world import LabelledWorld


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("JAVA", "high overlap"),
        ("Java (island)", "multiple categories"),
        ("Java Sea", "ambiguous substring"),
        ("Coffee", "low overlap"),
    ],
)
def test_categories(title, expected):
    assert category("Java", title) == expected


def test_normalized_accuracy_counts_only_retrieved_mentions_and_worlds_count_alike():
    large = [Outcome("low overlap", rank) for rank in (1, 2, 20, None)]
    figures = report({"large": large, "small": [Outcome("high overlap", 1)]})
    assert figures["worlds"]["large"] == pytest.approx(
        {"mentions": 4, "recall@4": 50, "recall@16": 50, "recall@64": 75, "normalized": 100 / 3, "unnormalized": 25}
    )
    assert figures["overall"]["mean"]["unnormalized"] == 62.5
    assert figures["categories"]["multiple categories"]["normalized"] is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "a", "mentions": [{"start": 0, "end": 5, "entity_id": "a"}]}', "span 0:5"),
        (b'{"text": "a", "mentions": [{"start": 0, "end": 1, "entity_id": "b"}]}', "no entity 'b'"),
        (b'{"mentions": []}', "lacks 'text'"),
        (b'{"text": "caf\xe9", "mentions": []}', "utf-8"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (tmp_path / "entities.jsonl").write_text('{"title": "a"}')
    (tmp_path / "eval.jsonl").write_bytes(b"\n" + line)
    with pytest.raises(InputError, match=f"line 2 .*{cause}"):
        LabelledWorld.read(tmp_path, "eval")
