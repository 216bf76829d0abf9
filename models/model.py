"""All that was learned, loaded: the shipped weights, or a user's own, or either as adapted to a world."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from worldlink.index.errors import InputError
from worldlink.index.vectors import StaticVectors
from worldlink.models.adaptation.folder import AdaptedManifest
from worldlink.models.blend import Blend
from worldlink.models.choices import Mode
from worldlink.models.cross_encoder.loading import find_base_model, signature
from worldlink.models.cross_encoder.pairs import Separators
from worldlink.models.detection.detector import Detector
from worldlink.models.ranker import Ranker
from worldlink.models.recall import MEMORY_FEATURES
from worldlink.models.weights_folder import CROSS_ENCODER, DETECTOR, MEMORY, RANKER, SHIPPED, Manifest


@dataclass(frozen=True)
class Model:
    vectors: StaticVectors
    ranker: Ranker
    memory_ranker: Ranker
    base_name: str
    base: Path
    changes: Path
    """The cross-encoder, as its difference from the base model."""
    separators: Separators
    blends: dict[Mode, Blend]
    detector: Detector | None
    """It learns from the rankers, so it is the last to be trained."""

    @classmethod
    def load(cls, weights: Path | None = None, base_model: str | None = None) -> Model:
        """`base_model` is where to find the base model that the weights name."""
        weights = weights or SHIPPED
        manifest = Manifest.load(weights)
        base = find_base_model(base_model or manifest.base_model)
        return cls(
            vectors=StaticVectors.load(weights),
            ranker=Ranker.load(weights / RANKER),
            memory_ranker=Ranker.load(weights / MEMORY).rearranged(manifest.memory_features, MEMORY_FEATURES),
            base_name=manifest.base_model,
            base=_checked(base, manifest),
            changes=weights / CROSS_ENCODER,
            separators=manifest.separators,
            blends=manifest.blends,
            detector=Detector.load(weights / DETECTOR),
        )

    def adapted(self, folder: Path) -> Model:
        manifest, ranker = AdaptedManifest.load(folder), self.memory_ranker
        if manifest.vocabulary != self.vectors.vocabulary:
            detail = "The adapted model has other word pieces than the weights in use. Adapt again, or use `base`."
            raise InputError("incompatible_model", detail)
        if manifest.memory_features:
            ranker = Ranker.load(folder / MEMORY).rearranged(manifest.memory_features, MEMORY_FEATURES)
        base = self.base if _fits(self.base, manifest) else _checked(find_base_model(manifest.base_model), manifest)
        own = replace(self, base_name=manifest.base_model, base=base, changes=folder / CROSS_ENCODER)
        return replace(own, memory_ranker=ranker, blends=manifest.blends)


def _fits(base: Path, manifest: Manifest | AdaptedManifest) -> bool:
    return math.isclose(signature(base), manifest.base_signature, rel_tol=1e-4)


def _checked(base: Path, manifest: Manifest | AdaptedManifest) -> Path:
    if not _fits(base, manifest):
        detail = f"{base} is not the model that the weights were trained from. Use a copy of {manifest.base_model}."
        raise InputError("wrong_base_model", detail)
    return base
