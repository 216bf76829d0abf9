import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from labelled_worlds import shop, write
from worldlink.app.cli import app
from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.models.labelled_world import LabelledWorld

CITIES = {
    "Москва": "Столица России.",
    "東京": "日本の首都。",
    "Αθήνα": "Πρωτεύουσα της Ελλάδας.",
    "Köln": "Stadt am Rhein.",
}


def tiny_xlm_roberta(texts: list[str], folder: Path) -> Path:
    """Untrained, with SentencePiece's kind of word pieces, and RoBERTa's special tokens and positions."""
    import torch
    from tokenizers import SentencePieceUnigramTokenizer
    from tokenizers.processors import RobertaProcessing
    from transformers import PreTrainedTokenizerFast, XLMRobertaConfig, XLMRobertaModel

    special = {
        "cls_token": "<s>",
        "pad_token": "<pad>",
        "sep_token": "</s>",
        "unk_token": "<unk>",
        "mask_token": "<mask>",
    }
    pieces = SentencePieceUnigramTokenizer()
    pieces.train_from_iterator(texts, 500, False, list(special.values()), unk_token="<unk>")
    pieces.post_processor = RobertaProcessing(("</s>", 2), ("<s>", 0))
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **special).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    XLMRobertaModel(XLMRobertaConfig(vocab_size=500, type_vocab_size=1, **sizes)).save_pretrained(folder)
    return folder


@pytest.mark.slow
def test_a_multilingual_base_trains_and_serves_through_the_same_commands(example, tmp_path):
    entities = [Entity(title=name, description=description) for name, description in CITIES.items()]
    documents = [LabelledDocument("", f"{name}: {text}", [Label(0, len(name), name)]) for name, text in CITIES.items()]
    base = tiny_xlm_roberta([e.model_dump_json() for e in (*entities, *example.entities)], tmp_path / "base")
    worlds, out = [write(example, tmp_path / "example"), write(shop(), tmp_path / "shop")], tmp_path / "weights"
    sizes = ["--vector-texts=200", "--mentions=100", "--ranker-steps=60", "--steps=4", "--batch=2"]
    command = ["train", *worlds, f"--out={out}", f"--base-model={base}", f"--vector-teacher={base}", *sizes]
    assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0

    command = [
        "eval",
        write(LabelledWorld("cities", entities, documents), tmp_path / "cities"),
        "--mode=thorough",
        "--json",
    ]
    result = CliRunner().invoke(app, command, env={"WORLDLINK_WEIGHTS": str(out)}, catch_exceptions=False)
    mean = json.loads(result.stdout)["overall"]["mean"]
    assert mean["unnormalized"] == 100
    assert mean["raw_recall"] > 0
