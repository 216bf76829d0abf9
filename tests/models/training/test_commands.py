import json

import pytest
from typer.testing import CliRunner

from labelled_worlds import shop, write
from worldlink.app.cli import app
from worldlink.models.training.corpus import assign_folds


def test_worlds_that_share_documents_share_a_fold(example):
    folds = assign_folds([example, shop(3, 10), example.sample(8)], 3)
    assert folds[0] == folds[2] != folds[1]


def test_eval_prints_a_table(example, tmp_path):
    output = CliRunner().invoke(app, ["eval", write(example, tmp_path / "example"), "--mode", "fast"]).stdout
    assert output.split()[:6] == ["mentions", "recall@4", "recall@16", "recall@64", "normalized", "unnormalized"]
    assert output.splitlines()[1].split()[:2] == ["example", "23"]


@pytest.mark.slow
def test_trained_weights_are_served_and_a_second_run_resumes(example, tiny_model, tmp_path):
    worlds = [
        write(example, tmp_path / "example"),
        write(shop(), tmp_path / "shop"),
    ]
    out, runner = tmp_path / "weights", CliRunner()
    sizes = ["--vector-texts=200", "--mentions=100", "--ranker-steps=60", "--steps=4", "--batch=2"]
    base = tiny_model()
    sizes.append(f"--teacher={base}")
    command = ["train", *worlds, f"--out={out}", f"--base-model={base}", f"--vector-teacher={base}", *sizes]

    assert runner.invoke(app, command, catch_exceptions=False).exit_code == 0
    first = {path.name: path.read_bytes() for path in out.glob("*.*")}
    result = runner.invoke(
        app, ["eval", worlds[0], "--json"], env={"WORLDLINK_WEIGHTS": str(out)}, catch_exceptions=False
    )
    assert json.loads(result.stdout)["overall"]["mean"]["unnormalized"] > 70

    assert runner.invoke(app, command).exit_code == 0
    assert {path.name: path.read_bytes() for path in out.glob("*.*")} == first
    assert "holds a run with seed=0" in str(runner.invoke(app, [*command, "--seed=1"]).exception)
