"""The settings of a training run."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from worldlink.index.errors import InputError


@dataclass(frozen=True)
class Plan:
    base_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    vector_teacher: str = "sentence-transformers/all-MiniLM-L6-v2"
    vector_texts: int = 400_000
    mentions: int = 6000
    ranker_steps: int = 2000
    steps: int = 2800
    batch: int = 12
    rate: float = 1e-4
    folds: int = 3
    seed: int = 0

    def claim(self, checkpoints: Path, inputs: Mapping[str, str]) -> None:
        """Refuses a folder whose checkpoints come from other settings or `inputs`."""
        path, own = checkpoints / "plan.json", asdict(self) | dict(inputs)
        if not path.exists():
            if checkpoints.parent.exists() and any(checkpoints.parent.iterdir()):
                raise InputError(
                    "folder_in_use", f"{checkpoints.parent} holds other files. Name a new or empty folder."
                )
            checkpoints.mkdir(parents=True)
            path.write_text(json.dumps(own))
        if changed := [
            f"{name}={value}" for name, value in json.loads(path.read_text()).items() if own.get(name) != value
        ]:
            remedy = "Give the same to resume it, or name another folder."
            raise InputError("folder_in_use", f"{checkpoints.parent} holds a run with {', '.join(changed)}. {remedy}")
