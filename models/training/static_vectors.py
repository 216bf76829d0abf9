"""Distils a transformer's sentence vectors into one static vector for each word piece. No label is used."""

import random
import re
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from worldlink.index.vectors import StaticVectors
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.training.optimising import mixed_precision

WIDTH = 256
_EPOCHS, _BATCH = 6, 2048


def distil_vectors(
    worlds: Sequence[LabelledWorld], base_model: str, teacher: str, texts: int, device: torch.device, seed: int
) -> StaticVectors:
    tokenizer = AutoTokenizer.from_pretrained(base_model)
    pieces = [
        tokenizer.convert_tokens_to_string([p]).removeprefix("##").strip()
        for p in tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    ]
    phrases = _phrases(worlds, texts, random.Random(seed))
    targets = _teacher_vectors(teacher, pieces + phrases, device)
    targets -= targets.mean(0)
    axes = torch.linalg.eigh((targets.T @ targets).double()).eigenvectors.flip(1)[:, :WIDTH].float()
    targets = functional.normalize(targets @ axes)
    targets = functional.pad(targets, (0, WIDTH - targets.shape[1]))

    untrained = StaticVectors.of(tokenizer.backend_tokenizer, targets[: len(pieces)].cpu().numpy())
    bags = untrained.pieces(pieces + phrases)
    uses = torch.from_numpy(np.bincount(bags.values, minlength=len(pieces))).to(device)
    directions = targets[: len(pieces)].clone().requires_grad_()
    sizes = torch.log(1e-3 / (1e-3 + uses / uses.sum())).float().requires_grad_()  # Common pieces start short.
    optimiser = torch.optim.Adam([{"params": [directions], "lr": 3e-3}, {"params": [sizes], "lr": 2e-2}], fused=True)
    order = np.concatenate([np.random.default_rng(seed + epoch).permutation(len(targets)) for epoch in range(_EPOCHS)])
    batches = np.array_split(order, -(-len(order) // _BATCH))
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.05, len(batches))
    for batch in tqdm(batches, desc="static vectors", disable=None):
        starts, values = (torch.from_numpy(part).long().to(device) for part in bags.take(batch))
        sums = functional.embedding_bag(
            values, directions, starts[:-1], mode="sum", per_sample_weights=sizes[values].exp()
        )
        loss = 1 - functional.cosine_similarity(sums, targets[torch.from_numpy(batch)], eps=1e-3).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    table = (directions * sizes.exp()[:, None]).detach().cpu().numpy()
    table[tokenizer.all_special_ids] = 0
    return StaticVectors.of(tokenizer.backend_tokenizer, table)


def _phrases(worlds: Sequence[LabelledWorld], count: int, chance: random.Random) -> list[str]:
    """Like what the vectors will meet: words, names, and passages of a few words to a few lines."""
    names = sorted({name.lower()[:100] for world in worlds for entity in world.entities for name in entity.names})
    texts = [[e.description for e in w.entities if e.description] + [d.text for d in w.documents] for w in worlds]
    words = sorted({word for part in (names, *texts) for word in re.findall(r"[^\W\d_]{3,24}", " ".join(part).lower())})
    phrases = [phrase for kind in (words, names) for phrase in chance.sample(kind, min(len(kind), count // 3))]
    for _ in range(min(count - len(phrases), 20 * sum(map(len, texts)))):
        text, size = chance.choice(chance.choice(texts)), chance.choice((2, 3, 4, 8, 32))
        start = chance.randrange(max(1, len(text) - 6 * size))
        phrases.append(" ".join(text[start : start + 12 * size + 20].split()[bool(start) :][:size]))
    return phrases


@torch.no_grad()
def _teacher_vectors(name: str, texts: list[str], device: torch.device) -> torch.Tensor:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, dtype=torch.float32)
    model.to(device).eval()
    torch.backends.cuda.enable_cudnn_sdp(False)  # As in FullTransformer.
    tokenizer.backend_tokenizer.enable_truncation(64)
    tokenizer.backend_tokenizer.enable_padding(pad_id=tokenizer.pad_token_id)
    vectors = torch.empty(len(texts), model.config.hidden_size, device=device)
    by_length = np.argsort([len(text) for text in texts], kind="stable")
    batches = np.array_split(by_length, -(-len(texts) // (4096 if device.type == "cuda" else 256)))
    for batch in tqdm(batches, desc="teacher's vectors", disable=None):
        encodings = tokenizer.backend_tokenizer.encode_batch_fast([texts[i] for i in batch])
        pieces = torch.from_numpy(np.array([encoding.ids for encoding in encodings])).to(device)
        mask = pieces != tokenizer.pad_token_id
        with mixed_precision(device):
            states = model(input_ids=pieces, attention_mask=mask).last_hidden_state
        vectors[torch.from_numpy(batch)] = functional.normalize((states.float() * mask[..., None]).sum(1))
    return vectors
