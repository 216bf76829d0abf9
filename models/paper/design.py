"""The settings of one of the paper's systems. The defaults are the paper's, where it gives any."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

SystemName = Literal["edit-distance", "bm25", "ganea-hofmann", "gupta", "pool", "cand-pool", "full", "scratch"]
LEXICAL, WORD_VECTORS = ("edit-distance", "bm25"), ("ganea-hofmann", "gupta")


class Design(BaseModel, frozen=True):
    system: SystemName = "full"
    base_model: str = "google-bert/bert-base-uncased"
    glove: Path | None = None
    """Without it, the word-vector baselines use the shipped static vectors."""
    steps: int = 10_000
    batch: int = 8
    rivals: int = 63
    rate: float = 2e-5
    masked_steps: int = 10_000
    masked_batch: int = 128
    seed: int = 0
