import numpy as np
import pytest
import torch

from worldlink.index.arrays import owners
from worldlink.index.errors import InputError, UnavailableError
from worldlink.models.cross_encoder.loading import find_base_model, load_runtime
from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.onnx_runtime import OnnxRuntime
from worldlink.models.cross_encoder.pairs import LONG, MENTION, SHARED_MENTION, SHORT, assemble
from worldlink.models.linker import Linker
from worldlink.models.training.cross_encoder import save_cross_encoder
from worldlink.models.weights_folder import CROSS_ENCODER, SHIPPED, Manifest

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def pairs_of(examples, lengths=SHORT):
    separators = Manifest.load(SHIPPED).separators
    return assemble(examples.mentions, owners(examples.starts), examples.entries, examples.sides, lengths, separators)


def plain_torch(base, changes, pairs):
    with torch.no_grad():
        return FullTransformer(base, changes=changes)(pairs).numpy()


@pytest.mark.parametrize(("device", "error"), [("cpu", 0.1), pytest.param("cuda", 0.01, marks=needs_cuda)])
def test_the_shipped_model_scores_as_in_plain_torch(examples, tmp_path, device, error):
    base, pairs = find_base_model(Manifest.load(SHIPPED).base_model), pairs_of(examples).take(np.arange(64))
    expected = plain_torch(base, SHIPPED / CROSS_ENCODER, pairs)
    runtime = load_runtime(base, SHIPPED / CROSS_ENCODER, device, tmp_path, threads=1)

    scores = runtime.score(pairs)

    assert np.abs(scores - expected).mean() < error * expected.std()
    assert runtime.score(pairs.take(np.array([3]))) == pytest.approx(scores[3], abs=0 if device == "cpu" else 0.02)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "electra"])
def test_any_bert_like_checkpoint_is_served(examples, tiny_model, tmp_path, kind):
    base, changes, pairs = tiny_model(kind), tmp_path / "changes", pairs_of(examples).take(np.arange(24))
    pairs = pairs._replace(pieces=pairs.pieces % 590 + 5)
    network = FullTransformer(base).eval()
    with torch.no_grad():
        for parameter in filter(lambda p: p.requires_grad, network.parameters()):
            parameter += 0.05 * torch.randn_like(parameter)
        expected = network(pairs).numpy()
    save_cross_encoder(network, base, changes)

    runtime = load_runtime(base, changes, "cpu", tmp_path, threads=1)

    assert isinstance(runtime, OnnxRuntime) == (kind != "electra")
    assert np.abs(runtime.score(pairs) - expected).mean() < 0.15 * expected.std()


@pytest.mark.parametrize("lengths", [SHORT, LONG])
def test_a_pair_keeps_to_its_lengths_and_marks_the_mention(examples, vectors, lengths):
    pairs = pairs_of(examples, lengths)
    first = pairs.take(np.array([0]))
    assert np.diff(pairs.starts).max() <= lengths.mention + lengths.entry
    assert (
        vectors.tokenizer.decode(first.pieces[np.isin(first.markers, (MENTION, SHARED_MENTION))].tolist()) == "mercury"
    )


@needs_cuda
def test_a_gpu_is_chosen_by_itself_and_answers_the_same_in_a_crowd(example, vectors, tmp_path):
    from worldlink.index.dictionary import Dictionary
    from worldlink.models.linker import World

    linker, world = Linker.load(cache=tmp_path), World(Dictionary.of(example.entities, vectors))
    documents = [document.unlabelled() for document in example.documents]
    assert linker.default_mode == "thorough"
    for document, links in zip(documents, linker.link(world, documents), strict=True):
        (alone,) = linker.link(world, [document])
        assert alone[0].ids[0] == links[0].ids[0]
        assert alone[0].confidences == pytest.approx(links[0].confidences, abs=0.01)
    linker.close()


def test_a_base_model_that_cannot_be_had_says_how_to_use_a_folder(tmp_path):
    with pytest.raises(UnavailableError, match="set WORLDLINK_BASE_MODEL to that folder"):
        Linker.load(cache=tmp_path, base_model=str(tmp_path / "missing"))


def test_another_base_model_is_refused(tiny_model, tmp_path):
    base = tiny_model(dtype="bfloat16")
    with pytest.raises(InputError, match="not the model that the weights were trained from"):
        Linker.load(cache=tmp_path, base_model=str(base))
