"""What a caller may ask of linking. Clients import this, so it imports nothing of the pipeline."""

from typing import Literal

Mode = Literal["fast", "balanced", "thorough", "paper"]
DEFAULT_MIN_CONFIDENCE = 0.25
