"""Static vectors: a text means the sum of its word pieces' vectors. No transformer runs."""

import hashlib
import json
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from worldlink.index.arrays import Floats, Ints, Ragged
from worldlink.index.compiled import compiled
from worldlink.index.word_pieces import WordPieces

UNIT = 400.0
"""The length of an int8 vector. With some hundred dimensions, next to no component is clipped."""


class StaticVectors:
    def __init__(self, tokenizer: Tokenizer, directions: Ints, scales: Floats) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A user's "[SEP]" is text.
        self.tokenizer, self._directions, self._scales = tokenizer, directions, scales
        self.pieces = WordPieces(tokenizer).cut

    @classmethod
    def of(cls, tokenizer: Tokenizer, table: Floats) -> StaticVectors:
        scales = np.abs(table).max(axis=1).astype(np.float32) / 127
        return cls(tokenizer, np.rint(table / np.maximum(scales, 1e-12)[:, None]).astype(np.int8), scales)

    @classmethod
    def load(cls, folder: Path) -> StaticVectors:
        return cls(Tokenizer.from_file(str(folder / "tokenizer.json")), **load_file(folder / "vectors.safetensors"))

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        save_file({"directions": self._directions, "scales": self._scales}, folder / "vectors.safetensors")

    @property
    def table(self) -> Floats:
        return self._directions * self._scales[:, None]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self._directions.tobytes() + self._scales.tobytes()).hexdigest()

    @cached_property
    def vocabulary(self) -> str:
        """A digest of the word pieces and their numbers."""
        return hashlib.sha256(json.dumps(sorted(self.tokenizer.get_vocab().items())).encode()).hexdigest()[:16]

    def embed(self, pieces: Ragged) -> Ints:
        """A row of length UNIT for each text, or of zeros if it has no known piece."""
        vectors = np.empty((len(pieces.starts) - 1, self._directions.shape[1]), np.int8)
        _embed(pieces, self._directions, self._scales, vectors)
        return vectors


@compiled
def _embed(pieces: Ragged, directions: Ints, scales: Floats, out: Ints) -> None:
    width = directions.shape[1]
    total = np.empty(width, np.float32)
    for text in range(len(out)):
        total[:] = 0
        for piece in pieces.values[pieces.starts[text] : pieces.starts[text + 1]]:
            scale = scales[piece]
            for i in range(width):
                total[i] += scale * np.float32(directions[piece, i])
        square = 1e-18
        for i in range(width):
            square += total[i] * total[i]
        stretch = np.float32(UNIT / np.sqrt(square))
        for i in range(width):
            out[text, i] = min(127.0, max(-127.0, np.rint(total[i] * stretch)))


@compiled
def cosine(these: Ints, this: int, those: Ints, that: int) -> float:
    total = np.int32(0)
    for i in range(these.shape[1]):
        total = np.int32(total + np.int32(these[this, i]) * np.int32(those[that, i]))  # Stays in 32-bit lanes.
    return total / UNIT**2
