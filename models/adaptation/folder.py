"""The folder of an adapted model. It depends on the base model alone, so it outlives the weights that it came from."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from worldlink.index.errors import InputError
from worldlink.models.blend import Blend
from worldlink.models.choices import Mode

MANIFEST, REPORT = "adapted.json", "report.json"


class AdaptedManifest(BaseModel):
    format: Literal[1] = 1
    base_model: str
    base_signature: float
    vocabulary: str
    """A digest of the word pieces."""
    blends: dict[Mode, Blend]
    memory_features: list[str] | None
    """What the tuned ranker expects, if the folder has one."""

    @classmethod
    def load(cls, folder: Path) -> AdaptedManifest:
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except (OSError, ValidationError) as error:
            detail = f"{folder / MANIFEST} cannot be read. Name a folder that `worldlink adapt` has finished."
            raise InputError("invalid_model", detail) from error

    def save(self, folder: Path) -> None:
        write_whole(folder / MANIFEST, self)


def write_whole(path: Path, record: BaseModel) -> None:
    """Another process never reads a part of it."""
    path.with_suffix(".partial").write_text(record.model_dump_json(indent=1) + "\n", "utf-8")
    path.with_suffix(".partial").replace(path)
