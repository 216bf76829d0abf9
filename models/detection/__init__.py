"""Finds the mentions of a text that came without them."""

from worldlink.index.analysis import analyse
from worldlink.index.arrays import Ragged
from worldlink.index.dictionary import Dictionary
from worldlink.index.document import Document, Mention
from worldlink.index.phrases import find_names


def find_mentions(dictionary: Dictionary, document: Document) -> list[Mention]:
    words = analyse([document.text])
    phrases = (segment.snapshot.phrases for segment in dictionary.segments)
    names = find_names(Ragged(words.starts, words.terms), words.shapes, *phrases)
    starts, ends = words.begins[names.positions], words.ends[names.positions + names.lengths - 1]
    return [Mention(start, end, document.types) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
