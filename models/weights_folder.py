"""The folder that `worldlink train` writes and serving reads."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from worldlink.index.errors import InputError
from worldlink.index.vectors import StaticVectors
from worldlink.models.blend import Blend
from worldlink.models.choices import Mode
from worldlink.models.cross_encoder.pairs import Separators
from worldlink.models.features import FEATURES

SHIPPED = Path(__file__).with_name("weights")
MANIFEST, RANKER, MEMORY, CROSS_ENCODER = (
    "manifest.json",
    "ranker.safetensors",
    "memory.safetensors",
    "cross_encoder.safetensors",
)
DETECTOR = "detector.safetensors"


class Manifest(BaseModel):
    format: Literal[1] = 1
    base_model: str
    base_signature: float
    separators: Separators
    features: list[str]
    memory_features: list[str]
    blends: dict[Mode, Blend]

    @classmethod
    def load(cls, folder: Path) -> Manifest:
        remedy = "Name a folder that this version's `worldlink train` has finished."
        try:
            manifest = cls.model_validate_json((folder / MANIFEST).read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError("invalid_weights", f"{folder / MANIFEST} cannot be read. {remedy}") from error
        if manifest.features != FEATURES:
            raise InputError("invalid_weights", f"The ranker in {folder} expects other features. {remedy}")
        return manifest

    def save(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(self.model_dump_json(indent=1) + "\n")


def load_vectors(weights: Path | None = None) -> StaticVectors:
    Manifest.load(weights or SHIPPED)
    return StaticVectors.load(weights or SHIPPED)
