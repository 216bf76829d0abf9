"""Shares an adaptation's seconds out among its stages, and keeps its curve. Both outlast a restart."""

import time
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from worldlink.models.adaptation.folder import write_whole
from worldlink.models.adaptation.report import Point
from worldlink.models.training.optimising import Schedule

_POINTS = 150
_LEAST_SECONDS = 1e-3


class Record(BaseModel):
    seconds: float = 0
    curve: list[Point] = []


class Clock:
    def __init__(self, folder: Path, limit: float, spent: float, on_point: Callable[[Point], None] | None) -> None:
        """`spent` seconds of the `limit` went by before it was made. Without `on_point` it is mute."""
        self._folder, self._limit, self._on_point = folder, limit, on_point
        self._path = folder / "clock.json"
        earlier = Record.model_validate_json(self._path.read_bytes()) if self._path.exists() else Record()
        self.curve, self._origin = earlier.curve, time.monotonic() - spent - earlier.seconds
        self.reserve = 0.0
        """Seconds kept for what follows the training."""
        self.shares = 1.0
        """The sum of the shares of the stages to come."""
        self._stages = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._origin

    def stage(
        self, name: str, share: float, steps: int, rate: float, seed: int, accuracy: Callable[[], float] | None = None
    ) -> Schedule:
        """What a stage leaves of its share goes to the later ones."""
        seconds = max(_LEAST_SECONDS, (self._limit - self.reserve - self.seconds) * share / max(self.shares, share))
        self.shares, self._stages = self.shares - share, self._stages + 1

        def on_step(loss: float) -> None:
            last = self.curve[-1] if self.curve else None
            if self._on_point and (not last or last.stage != name or self.seconds - last.seconds > self._interval()):
                guessed = accuracy() if accuracy else None
                self.curve.append(Point(stage=name, seconds=self.seconds, loss=loss, masked_word_accuracy=guessed))
                write_whole(self._path, Record(seconds=self.seconds, curve=self.curve))
                self._on_point(self.curve[-1])

        checkpoint = self._folder / f"stage-{self._stages}.safetensors"
        return Schedule(name, max(1, steps), rate, seed + self._stages, seconds, checkpoint, on_step)

    def _interval(self) -> float:
        return max(1.0, self.seconds * 4 / _POINTS)
