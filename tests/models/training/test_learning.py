import random

import numpy as np
import pytest
import torch

from worldlink.index.arrays import owners
from worldlink.index.dictionary import Dictionary
from worldlink.index.vectors import cosine
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import SHORT, Separators
from worldlink.models.training import optimising
from worldlink.models.training.calibration import Readings, fit_blend
from worldlink.models.training.catalogue import generate_catalogue
from worldlink.models.training.cross_encoder import Drill, Reader, fine_tune
from worldlink.models.training.examples import Lists, make_examples
from worldlink.models.training.optimising import Schedule
from worldlink.models.training.ranker import RATE, Network, train_ranker
from worldlink.models.training.static_vectors import distil_vectors
from worldlink.models.training.views import VIEWS

CPU = torch.device("cpu")


def accuracy(examples, scores):
    return examples.is_right[np.lexsort((-scores, owners(examples.starts)))[examples.starts[:-1]]].mean()


def test_the_ranker_can_overfit(examples):
    lists = Lists(examples.starts, examples.features, examples.is_right, np.ones(examples.size))
    ranker = train_ranker(lists, Schedule("test", 60, RATE), CPU, dropout=0)
    assert accuracy(examples, ranker.rank(examples.starts, examples.features.astype(np.float32)).candidates) == 1


def test_the_served_ranker_equals_the_trained_one(examples):
    features = examples.features.astype(np.float32)
    mean, spread, network = features.mean(0), features.std(0) + 1, Network(features.shape[1], 16, 0.1).eval()
    with torch.no_grad():
        scores, none = network(
            torch.tensor((features - mean) / spread), torch.tensor(owners(examples.starts)), examples.size
        )

    chances = network.export(mean, spread).rank(examples.starts, features)

    expected = torch.cat([scores[: examples.starts[1]], none[:1]]).log_softmax(0).numpy()
    assert np.append(chances.candidates[: examples.starts[1]], chances.none[0]) == pytest.approx(expected, abs=1e-4)


def test_the_static_vectors_and_the_cross_encoder_can_overfit(example, tiny_model):
    base, separators = str(tiny_model()), Separators(2, 3, 4)
    vectors = distil_vectors([example], base, base, 300, CPU, seed=0)
    embedded = vectors.embed(vectors.pieces(["roman god", "god roman", "steel beams"]))
    assert cosine(embedded, 0, embedded, 1) > cosine(embedded, 0, embedded, 2)

    examples = make_examples(Dictionary.of(example.entities, vectors), example.sample(5).documents)
    reader = Reader(FullTransformer(base), examples, separators)
    chances, weights = np.full(len(examples.is_right), -3, np.float32), np.ones(examples.size)
    fine_tune(reader, chances, weights, Drill(4), Schedule("test", 150, 5e-3))
    assert accuracy(examples, reader.read(np.arange(len(chances)), SHORT)) == 1


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(optimising, "CHECKPOINT_SECONDS", 0)

    def run(checkpoint, lasts):
        torch.manual_seed(0)
        model, life = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.Dropout()), iter(range(lasts))

        def loss_of(chance):
            next(life)
            return model(torch.tensor(chance.random((3, 4))).float()).square().sum()

        optimising.optimise(model, loss_of, Schedule("test", 10, 0.1, seed=1, checkpoint=checkpoint))
        return model[0].weight

    with pytest.raises(StopIteration):
        run(tmp_path / "checkpoint", lasts=6)
    assert torch.equal(run(tmp_path / "checkpoint", lasts=4), run(None, lasts=10))


def test_a_blend_recovers_the_weights_that_made_the_answers():
    chance, count = np.random.default_rng(0), 4000
    chances, scores, none = chance.normal(size=(count, 3)), chance.normal(size=(count, 3)), chance.normal(size=count)
    logits = np.column_stack([0.5 * chances + 1.5 * scores, none - 1])
    is_right = (logits + chance.gumbel(size=logits.shape)).argmax(1)[:, None] == np.arange(3)
    readings = Readings(
        np.arange(count + 1) * 3, chances.ravel(), scores.ravel(), is_right.ravel(), none, np.ones(count)
    )
    assert fit_blend(readings, ranked=True) == pytest.approx((0.5, 1.5, 1, -1), abs=0.15)


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_keeps_its_labels_on_text_and_in_the_dictionary(example, view):
    chance = random.Random(0)
    for world in (example, generate_catalogue(5, 40, chance)):
        for made in VIEWS[view].make(world, 20, chance):
            ids = {entity.id for entity in made.entities}
            assert all(
                d.text[label.start : label.end].strip() and label.entity_id in ids
                for d in made.documents
                for label in d.labels
            )
