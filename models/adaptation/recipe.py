"""What an adaptation is asked to do: a chain of masked-word stages, and then fine-tuning."""

from dataclasses import dataclass
from typing import Literal, cast, get_args

from worldlink.index.errors import InputError

Stage = Literal["src", "tgt", "src+tgt"]
"""Whose text a masked-word stage reads: the source worlds', the target's, or both in turn."""
RecipeName = Literal["default", "paper"]
CHAINS: dict[RecipeName, tuple[Stage, ...]] = {"default": ("tgt",), "paper": ("src+tgt", "tgt")}
DEFAULT_SECONDS = 600


def chain_of(text: str) -> tuple[Stage, ...]:
    stages = text.replace(",", " ").split()
    if unknown := [stage for stage in stages if stage not in get_args(Stage)]:
        raise InputError("invalid_chain", f"{unknown[0]!r} is no stage. A chain is made of src, tgt and src+tgt.")
    return cast(tuple[Stage, ...], tuple(stages))


@dataclass(frozen=True)
class Recipe:
    name: RecipeName = "default"
    chain: tuple[Stage, ...] = CHAINS["default"]
    max_seconds: float = DEFAULT_SECONDS
    seed: int = 0

    def check(self, has_sources: bool) -> None:
        needs_sources = self.name == "paper" or any("src" in stage for stage in self.chain)
        if needs_sources and not has_sources:
            detail = "The paper's recipe, and any `src` stage, learn from other worlds. Name them as source worlds."
            raise InputError("source_worlds_required", detail)
        if has_sources and not needs_sources:
            detail = "Nothing would read the source worlds. Choose the paper's recipe, or a chain with a `src` stage."
            raise InputError("source_worlds_unused", detail)
