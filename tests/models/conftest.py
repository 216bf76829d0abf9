import pytest


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, example):
    """Makes a folder with an untrained two-layer encoder of some architecture."""
    import torch
    from tokenizers import BertWordPieceTokenizer
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    def make(kind="bert", dtype="float32"):
        folder, pieces = tmp_path_factory.mktemp(kind), BertWordPieceTokenizer()
        texts = [f"{entity.title}; {entity.description}" for entity in example.entities]
        pieces.train_from_iterator(texts, vocab_size=600, min_frequency=1, show_progress=False)
        special = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "sep", "pad", "unk", "mask")}
        PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **special).save_pretrained(folder)
        sizes = {"vocab_size": 600, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
        sizes |= {"hidden_dim" if kind == "distilbert" else "intermediate_size": 64}
        sizes |= {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
        torch.manual_seed(0)
        AutoModel.from_config(AutoConfig.for_model(kind, initializer_range=0.2, **sizes), dtype=dtype).save_pretrained(
            folder
        )
        return folder

    return make


@pytest.fixture(scope="session")
def examples(example, vectors):
    from worldlink.index.dictionary import Dictionary
    from worldlink.models.training.examples import make_examples

    return make_examples(Dictionary.of(example.entities, vectors), example.documents)
