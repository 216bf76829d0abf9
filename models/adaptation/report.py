"""What an adaptation measured, and whether that is reason to use its model."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from worldlink.index.arrays import Bools, Floats
from worldlink.models.adaptation.recipe import RecipeName, Stage

ENOUGH_LABELS = 50
"""Held out. With fewer, chance would decide."""
MAX_DRIFT = 0.08
_SIGNIFICANT = 1.645


class Comparison(BaseModel):
    """Accuracy on the same held-out items."""

    count: int
    before: float
    after: float
    error: float = Field(description="The standard error of the difference.")

    @classmethod
    def of(cls, before: Bools, after: Bools, weights: Floats | None = None) -> Self | None:
        if not len(before):
            return None
        shares = np.full(len(before), 1 / len(before)) if weights is None else weights / weights.sum()
        gains = after.astype(float) - before
        error = np.linalg.norm(shares * (gains - shares @ gains))
        return cls(count=len(before), before=shares @ before, after=shares @ after, error=error)

    def __str__(self) -> str:
        return f"from {self.before:.1%} to {self.after:.1%} of {self.count:,}"


class Point(BaseModel):
    """A moment of the training."""

    stage: str = Field(examples=["masked words: tgt"])
    seconds: float
    loss: float
    masked_word_accuracy: float | None = Field(None, description="On the latest batches.")


class Report(BaseModel):
    recipe: RecipeName
    chain: list[Stage]
    device: str
    seconds: float
    masked_words: Comparison | None = Field(description="Before: a head trained on the frozen encoder.")
    labels: Comparison | None = Field(description="Top-1 accuracy on held-out labels. Repeats count as one.")
    drift: float | None = Field(description="The share of probability that the cross-encoder moves among candidates.")
    curve: list[Point]

    def verdict(self) -> tuple[bool, str]:
        """Whether the model should go live, and why."""
        labels, words = self.labels, self.masked_words
        if labels and labels.count >= ENOUGH_LABELS:
            return labels.after > labels.before, f"Accuracy on held-out labels went {labels}."
        few = "Too few labels could be held out, and "
        if not words or words.after - words.before <= _SIGNIFICANT * words.error:
            return False, few + f"masked-word accuracy did not clearly rise{f': {words}' if words else ''}."
        if self.drift is None:
            return False, few + "the model was not held to the one that it would replace."
        drift = f"{few}the ranking drifted by {self.drift:.1%}, where {MAX_DRIFT:.0%} is safe."
        return self.drift <= MAX_DRIFT, f"{drift} Masked-word accuracy rose {words}."
