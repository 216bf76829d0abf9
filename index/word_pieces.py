"""Cuts texts into word pieces. Most words have been seen before, and a look-up is far quicker than the tokenizer."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from tokenizers import Tokenizer

from worldlink.index.arrays import Ragged

_KEPT_CHARACTERS = 1 << 20
_PIECE_BYTES = 4


class WordPieces:
    """Each run of characters between spaces is cut on its own. Threads may share one."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._known: dict[str, bytes] = {}
        self._characters = 0

    def cut(self, texts: Sequence[str], most: int | None = None) -> Ragged:
        """At most the first `most` pieces of each."""
        if self._characters > _KEPT_CHARACTERS:
            self._known, self._characters = {}, 0
        known, rows = self._known, [text.split() for text in texts]
        if new := list(set(chain.from_iterable(rows)).difference(known)):
            self._characters += sum(map(len, new))
            known.update(zip(new, self._packed(new), strict=True))
        end = most and most * _PIECE_BYTES
        starts, packed = Ragged.of_bytes([b"".join(map(known.__getitem__, words))[:end] for words in rows])
        return Ragged(starts // _PIECE_BYTES, packed.view(np.int32))

    def _packed(self, words: list[str]) -> list[bytes]:
        spaced = [f" {word}" for word in words]  # Some tokenizers mark the start of a word by its space.
        (encoding,) = self._tokenizer.encode_batch([spaced], is_pretokenized=True, add_special_tokens=False)
        packed = np.array(encoding.ids, np.int32).tobytes()
        starts = np.array(encoding.word_ids, np.int64).searchsorted(np.arange(len(words) + 1))
        return [packed[start:end] for start, end in pairwise((starts * _PIECE_BYTES).tolist())]
