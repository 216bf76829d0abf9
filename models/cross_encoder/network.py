"""The Full-Transformer in torch, on any BERT-like encoder."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoModel

from worldlink.models.cross_encoder.changes import load_changes
from worldlink.models.cross_encoder.pairs import ENTRY, MARKERS, Pairs


class FullTransformer(nn.Module):
    """A learned vector for each marker is added to the word pieces' embeddings. The score is linear in [CLS]."""

    def __init__(self, base_model: str | Path, attention: str | None = None, changes: Path | None = None) -> None:
        super().__init__()
        # cuDNN's attention makes a plan for each new shape, which takes far longer than a batch does.
        torch.backends.cuda.enable_cudnn_sdp(False)
        self.encoder: Any = AutoModel.from_pretrained(base_model, dtype=torch.float32, attn_implementation=attention)
        self.encoder.pooler = None
        # Frozen: the words of an unseen world then stay in step with those that training saw.
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.markers = nn.Parameter(torch.zeros(len(MARKERS), self.encoder.get_input_embeddings().embedding_dim))
        self.head = nn.Parameter(torch.zeros(self.encoder.config.hidden_size))
        for name, change in load_changes(changes).items() if changes else ():
            self.get_parameter(name).data += torch.from_numpy(change)
        self.eval()

    def inputs(self, pieces: torch.Tensor, markers: torch.Tensor) -> dict[str, torch.Tensor]:
        # A product and not a look-up: the gradient of a look-up in so small a table is very slow on CUDA.
        chosen = markers[..., None] == torch.arange(len(MARKERS), device=markers.device)
        embeddings = self.encoder.get_input_embeddings()(pieces) + chosen.to(self.markers.dtype) @ self.markers
        has_segments = getattr(self.encoder.config, "type_vocab_size", 0) > 1
        segments = {"token_type_ids": (markers >= ENTRY).long()} if has_segments else {}
        return {"inputs_embeds": embeddings, "attention_mask": markers >= 0, **segments}

    def states(self, pieces: torch.Tensor, markers: torch.Tensor) -> torch.Tensor:
        return self.encoder(**self.inputs(pieces, markers)).last_hidden_state

    def forward(self, pairs: Pairs) -> torch.Tensor:
        pieces, markers = (
            torch.from_numpy(matrix).to(self.head.device, non_blocking=True) for matrix in pairs.padded()
        )
        return (self.states(pieces, markers)[:, 0].float() * self.head.float()).sum(1)
