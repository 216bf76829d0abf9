import json

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from labelled_worlds import shop, write
from worldlink.app.cli import app
from worldlink.models.paper.design import Design
from worldlink.models.paper.experiments import ROWS
from worldlink.models.paper.systems import System, Task


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def zeshel(tmp_path):
    """In ZESHEL's layout: a mention's context is another entry's text, and its offsets count words."""
    folder = tmp_path / "zeshel"
    for part in ("documents", "mentions"):
        (folder / part).mkdir(parents=True)
    for split, name, things in [("train", "harbour", ("ferry", "crane")), ("test", "orchard", ("pear", "ladder"))]:
        titles = [f"{kind} {thing}" for kind in ("old", "new", "red", "tall") for thing in things]
        texts = [f"{title} stands beside the {titles[n - 1]} . " * 9 for n, title in enumerate(titles)]
        entries = [{"document_id": f"{name}{n}", "title": titles[n], "text": text} for n, text in enumerate(texts)]
        mentions = [
            {"mention_id": f"m{n}", "corpus": name, "context_document_id": entry["document_id"], "text": titles[n - 1]}
            | {"label_document_id": entries[n - 1]["document_id"], "start_index": 5, "end_index": 6}
            for n, entry in enumerate(entries)
        ]
        (folder / "documents" / f"{name}.json").write_text("\n".join(map(json.dumps, entries)))
        (folder / "mentions" / f"{split}.json").write_text("\n".join(map(json.dumps, mentions)))
    return folder


@pytest.mark.slow
def test_one_command_makes_the_papers_table_from_zeshel(zeshel, tiny_model, tmp_path):
    sizes = ["--steps=2", "--batch=2", "--rivals=3", "--masked-steps=2", "--masked-batch=2"]
    command = ["paper", zeshel, f"--out={tmp_path}/out", f"--base-model={tiny_model()}", *sizes]
    table = run(*command)

    rows = {cells[0]: cells for line in table.strip().splitlines()[2:] for cells in [line[2:-2].split(" | ")]}
    assert list(rows) == [row.name for row in ROWS]
    assert rows["Edit distance"][2] == "100.0 ± 0.0"
    assert (tmp_path / "out" / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert run(*command) == table


@pytest.mark.slow
@pytest.mark.parametrize("system", ["ganea-hofmann", "gupta", "pool", "cand-pool", "full", "scratch"])
def test_each_system_can_overfit(system, tiny_model, example):
    design = Design(system=system, base_model=str(tiny_model()), steps=200, batch=4, rivals=24, rate=2e-3)
    trained = System(design, torch.device("cpu"))
    task = Task(example.sample(6), trained.vocabulary[0])
    trained.train([task])
    assert np.mean([outcome.rank == 1 for outcome in trained.outcomes(task) if outcome.rank]) > 0.8


def test_a_baseline_trains_on_glove_and_is_measured_from_its_folder(tmp_path):
    world, chance = shop(3, 20), np.random.default_rng(0)
    words = {word for entity in world.entities for word in entity.title.lower().split()}
    glove = tmp_path / "glove.txt"
    glove.write_text("".join(f"{word} {' '.join(map(str, chance.normal(size=8)))}\n" for word in sorted(words)))
    folder = write(world, tmp_path / "shop")

    run("train", folder, "--system=ganea-hofmann", f"--glove={glove}", "--steps=5", f"--out={tmp_path}/out")

    trained, bm25 = (json.loads(run("eval", folder, "--json", "--system", s)) for s in (tmp_path / "out", "bm25"))
    assert trained["overall"]["mean"]["recall@64"] == bm25["overall"]["mean"]["recall@64"] > 50
