"""The settings of a training run."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from worldlink.index.errors import InputError


@dataclass(frozen=True)
class Plan:
    base_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    vector_teacher: str = "sentence-transformers/all-MiniLM-L6-v2"
    teacher: str | None = None
    vector_texts: int = 400_000
    mentions: int = 4500
    ranker_steps: int = 1200
    steps: int = 1200
    batch: int = 12
    rate: float = 1e-4
    folds: int = 3
    seed: int = 0


def claim(checkpoints: Path, settings: Mapping[str, object]) -> None:
    """Refuses a folder that holds other files, or checkpoints made with other settings."""
    path, out = checkpoints / "plan.json", checkpoints.parent
    if not path.exists():
        if out.exists() and any(out.iterdir()):
            raise InputError("folder_in_use", f"{out} holds other files. Name a new or empty folder.")
        checkpoints.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    earlier = json.loads(path.read_text())
    if changed := [f"{name}={value}" for name, value in earlier.items() if settings.get(name) != value]:
        remedy = "Give the same to resume it, or name another folder."
        raise InputError("folder_in_use", f"{out} holds a run with {', '.join(changed)}. {remedy}")
