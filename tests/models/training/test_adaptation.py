import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from labelled_worlds import as_json, shop, write
from worldlink.app.cli import app
from worldlink.index.document import Label, LabelledDocument
from worldlink.index.vectors import StaticVectors
from worldlink.models.adaptation.report import Comparison, Report
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import Separators
from worldlink.models.training.adaptation.anchor import Anchor
from worldlink.models.training.adaptation.material import Material, label_count
from worldlink.models.training.masked_words import MaskedWords, Passages
from worldlink.models.training.optimising import Schedule, optimise


def compared(before, after, count):
    return Comparison.of(np.arange(count) < before, np.arange(count) < after)


@pytest.mark.parametrize(
    ("labels", "words", "drift", "goes_live"),
    [
        (compared(70, 75, 100), compared(300, 200, 1000), 0.5, True),
        (compared(70, 70, 100), compared(200, 300, 1000), 0.01, False),
        (compared(5, 9, 10), compared(200, 201, 1000), 0.01, False),
        (None, compared(200, 300, 1000), 0.01, True),
        (None, compared(200, 300, 1000), 0.3, False),
        (None, compared(200, 300, 1000), None, False),
        (None, None, 0.01, False),
    ],
)
def test_enough_labels_decide_and_otherwise_words_and_drift(labels, words, drift, goes_live):
    figures = {"masked_words": words, "labels": labels, "drift": drift}
    report = Report(recipe="default", chain=["tgt"], device="cpu", seconds=1, curve=[], **figures)
    assert report.verdict()[0] == goes_live


def test_picked_labels_only_train_and_what_is_held_out_stays_so(vectors):
    world = shop(6, 200)
    picked = [replace(d, labels=[replace(label, picked=True) for label in d.labels]) for d in world.documents[:50]]
    asleep = LabelledDocument("", "gone", [Label(0, 4, "not in the dictionary")])
    material = Material.of(replace(world, documents=[*picked, *world.documents[50:], asleep]), vectors)

    parts = material.deal(1000)

    assert sum(map(label_count, parts)) == label_count(world.documents)
    assert not any(label.picked for document in parts.testing + parts.calibrating for label in document.labels)
    assert replace(material, documents=material.documents[::-1]).deal(1000).testing == parts.testing


def test_masked_words_can_be_overfitted(tiny_model, example):
    from tokenizers import Tokenizer

    base = tiny_model()
    vectors = StaticVectors.of(Tokenizer.from_file(str(base / "tokenizer.json")), np.ones((600, 1)))
    rows = Passages.of([example.entities[0].description], vectors, Separators(2, 3, 4), 1000).trained
    words = MaskedWords(FullTransformer(base), base, vectors.tokenizer)
    before = words.test(rows.repeat(8, 0)).mean()
    optimise(words, lambda chance: words.loss([rows], 4, chance), Schedule("test", 200, 1e-2))
    assert before < 0.2 < 0.6 < words.test(rows.repeat(8, 0)).mean()


def test_drift_shows_a_damaged_encoder_and_only_that_is_pulled_back(linker, example):
    network = FullTransformer(linker.model.base, changes=linker.model.changes)
    anchor = Anchor.of(network, linker.model, Material.of(example, linker.vectors), 20)
    origin = network.markers.detach().clone()
    assert anchor.drift() < 0.02
    with torch.no_grad():
        network.markers.normal_(generator=torch.Generator().manual_seed(0))
    damaged, drift = network.markers.detach().clone(), anchor.drift()
    assert drift > 0.1

    anchor.pull_back(drift + 0.01)
    assert torch.equal(network.markers, damaged)
    anchor.pull_back(drift - 0.01)
    assert (network.markers - origin).norm() < 0.71 * (damaged - origin).norm()


@pytest.mark.slow
def test_the_command_learns_from_labels_and_its_model_is_served(tmp_path):
    world, runner = shop(20, 400), CliRunner()
    folder, out, labels = write(world.sample(20), tmp_path / "shop"), tmp_path / "model", tmp_path / "labels.jsonl"
    labels.write_text("\n".join(map(json.dumps, [*as_json(world.documents), {"text": "No labels here."}])))
    command = ["adapt", f"{folder}/entities.jsonl", f"--documents={labels}", f"--out={out}", "--max-seconds=15"]

    assert "Accuracy on held-out labels went" in runner.invoke(app, command, catch_exceptions=False).stdout

    stages = {point.stage for point in Report.model_validate_json((out / "report.json").read_bytes()).curve}
    assert stages > {"masked words: tgt", "labels: ranker", "labels: cross-encoder"}
    measured = runner.invoke(app, ["eval", folder, f"--model={out}", "--json"], catch_exceptions=False)
    assert json.loads(measured.stdout)["overall"]["mean"]["unnormalized"] > 50
    assert runner.invoke(app, command).exit_code == 2


@pytest.mark.slow
def test_two_processes_train_one_model(tmp_path, example, monkeypatch):
    monkeypatch.setenv("WORLDLINK_DEVICE", "cpu")
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = ["-m", "worldlink.app.cli", "adapt", write(example.sample(1), tmp_path / "w"), f"--out={tmp_path}/out"]

    done = subprocess.run([*launch, "--nproc-per-node=2", *command], capture_output=True, text=True, timeout=300)

    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Too few labels could be held out") == 1
    assert (tmp_path / "out" / "cross_encoder.safetensors").exists()
