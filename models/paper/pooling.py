"""The paper's two systems with one encoder for the mention and another for the entry."""

from pathlib import Path

import torch
from torch import nn

from worldlink.models.cross_encoder.network import FullTransformer
from worldlink.models.cross_encoder.pairs import Pairs
from worldlink.models.paper.sides import split


class PoolTransformer(nn.Module):
    """The dot product of the two [CLS] vectors."""

    def __init__(self, base_model: Path) -> None:
        super().__init__()
        self.mention, self.entry = FullTransformer(base_model), FullTransformer(base_model)

    def forward(self, pairs: Pairs) -> torch.Tensor:
        mention, entry = split(pairs, self.mention.head.device)
        entities = self.entry.states(entry.pieces, entry.markers.clamp(max=0))[:, 0].float()[entry.of_pair]
        states = self.mention.states(mention.pieces, mention.markers).float()
        return (self.pool(states, mention.mask, mention.of_pair, entities) * entities).sum(1)

    def pool(
        self, states: torch.Tensor, mask: torch.Tensor, rows: torch.Tensor, entities: torch.Tensor
    ) -> torch.Tensor:
        return states[rows, 0]


class CandPoolTransformer(PoolTransformer):
    """The entity's vector attends to the pieces of the mention's side."""

    def pool(
        self, states: torch.Tensor, mask: torch.Tensor, rows: torch.Tensor, entities: torch.Tensor
    ) -> torch.Tensor:
        attended = nn.functional.scaled_dot_product_attention(
            entities[:, None], states[rows], states[rows], mask[rows, None]
        )
        return attended[:, 0]
