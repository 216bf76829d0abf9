"""The cross-encoder's input: `[CLS] mention in context [SEP] entry [SEP]`, with a marker on each word piece."""

from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Ints, Ragged, concatenate, spans
from worldlink.index.compiled import compiled
from worldlink.index.dictionary import Dictionary
from worldlink.index.mentions import Mentions, context
from worldlink.index.vectors import StaticVectors

# The paper marks the mention's pieces. A small model gains from being told, too, which pieces both sides have.
CONTEXT, SHARED_CONTEXT, MENTION, SHARED_MENTION, ENTRY, ENTRY_IN_CONTEXT, ENTRY_IN_MENTION = MARKERS = range(7)
_CHARACTERS_PER_PIECE = 5


class Lengths(NamedTuple):
    """The most word pieces on each side, [CLS] and [SEP] included."""

    mention: int
    entry: int
    opening: int
    """Of the mention's side, so many go to the text's first words, which tend to name its subject."""


SHORT, LONG = Lengths(40, 48, 5), Lengths(128, 128, 0)


class Separators(NamedTuple):
    """Word piece ids."""

    first: int
    between: int
    pause: int


class MentionSides(NamedTuple):
    openings: Ragged
    befores: Ragged
    mentions: Ragged
    afters: Ragged


class EntrySides(NamedTuple):
    titles: Ragged
    aliases: Ragged
    """The one that matches the mention best, if it is better than the title."""
    leads: Ragged


class Pairs(NamedTuple):
    starts: Ints
    pieces: Ints
    markers: Ints

    def take(self, pairs: Ints) -> Pairs:
        starts, at = spans(self.starts[pairs], self.starts[pairs + 1])
        return Pairs(starts, self.pieces[at], self.markers[at])

    def padded(self) -> tuple[Ints, Ints]:
        """Pieces and markers as matrices. Padding has the marker -1."""
        lengths = np.diff(self.starts)
        filled = np.arange(lengths.max()) < lengths[:, None]
        pieces, markers = np.zeros(filled.shape, np.int32), np.full(filled.shape, -1, np.int8)
        pieces[filled], markers[filled] = self.pieces, self.markers
        return pieces, markers


def mention_sides(vectors: StaticVectors, mentions: Mentions, which: Ints, lengths: Lengths) -> MentionSides:
    chosen = [mentions.spans[i] for i in which.tolist()]
    contexts = [context(text, mention, lengths.mention * _CHARACTERS_PER_PIECE) for text, mention in chosen]
    befores, afters = zip(*contexts, strict=True)
    reach = SHORT.opening * 2 * _CHARACTERS_PER_PIECE
    openings = [
        text[:reach] if mention.start > SHORT.mention * _CHARACTERS_PER_PIECE // 2 else "" for text, mention in chosen
    ]
    spelled_out = mentions.pieces.take(mentions.spoken.starts[which + 1] - 1)
    return MentionSides(vectors.pieces(openings), vectors.pieces(befores), spelled_out, vectors.pieces(afters))


def entry_sides(dictionary: Dictionary, numbers: Ints, best_names: Ints) -> tuple[EntrySides, Ints]:
    """The distinct sides, and which of them each candidate has."""
    distinct, which = np.unique(numbers.astype(np.int64) << 32 | best_names, return_inverse=True)
    parts = []
    for segment, positions, rows in dictionary.locate(distinct >> 32):
        entries, name = segment.snapshot.entries, distinct[positions] & 0xFFFFFFFF
        titles, (bounds, pieces) = entries.starts[rows], entries.name_pieces
        starts, at = spans(bounds[titles + name], bounds[titles + name + (name > 0)])
        parts.append(
            EntrySides(entries.name_pieces.take(titles), Ragged(starts, pieces[at]), entries.lead_pieces.take(rows))
        )
    return concatenate(parts), which


def assemble(
    mentions: MentionSides,
    of_mention: Ints,
    entries: EntrySides,
    of_entry: Ints,
    lengths: Lengths,
    separators: Separators,
) -> Pairs:
    room = len(of_mention) * (lengths.mention + lengths.entry)
    pairs = Pairs(np.zeros(len(of_mention) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.int8))
    _assemble(mentions, of_mention.astype(np.int64), entries, of_entry.astype(np.int64), lengths, separators, pairs)
    return Pairs(pairs.starts, pairs.pieces[: pairs.starts[-1]], pairs.markers[: pairs.starts[-1]])


@compiled
def _assemble(
    mentions: MentionSides,
    of_mention: Ints,
    entries: EntrySides,
    of_entry: Ints,
    lengths: Lengths,
    separators: Separators,
    out: Pairs,
) -> None:
    pieces, markers = out.pieces, out.markers
    for pair in range(len(of_mention)):
        m, e, begin = of_mention[pair], of_entry[pair], out.starts[pair]
        own = _head(mentions.mentions, m, lengths.mention // 2)
        opening = _head(mentions.openings, m, lengths.opening)
        before, after = _head(mentions.befores, m, 1 << 30), _head(mentions.afters, m, 1 << 30)
        room = lengths.mention - 2 - len(own) - len(opening) - (len(opening) > 0)
        after = after[: max(room // 2, room - len(before))]
        before = before[max(0, len(before) - room + len(after)) :]
        at = _put_one(pieces, markers, begin, separators.first, CONTEXT)
        if len(opening):
            at = _put_one(pieces, markers, _put(pieces, markers, at, opening, CONTEXT), separators.pause, CONTEXT)
        at = _put(pieces, markers, at, before, CONTEXT)
        at = _put(pieces, markers, at, own, MENTION)
        at = _put(pieces, markers, at, after, CONTEXT)
        middle = at = _put_one(pieces, markers, at, separators.between, CONTEXT)
        for name in (_head(entries.titles, e, lengths.entry * 2 // 5), _head(entries.aliases, e, lengths.entry // 3)):
            if len(name):
                at = _put_one(pieces, markers, _put(pieces, markers, at, name, ENTRY), separators.pause, ENTRY)
        at = _put(pieces, markers, at, _head(entries.leads, e, middle + lengths.entry - 1 - at), ENTRY)
        for i in range(begin + 1, middle - 1):
            for j in range(middle, at):
                if pieces[i] == pieces[j] and pieces[i] != separators.pause:
                    markers[j] = max(markers[j], ENTRY_IN_MENTION if markers[i] >= MENTION else ENTRY_IN_CONTEXT)
                    markers[i] = SHARED_MENTION if markers[i] >= MENTION else SHARED_CONTEXT
        out.starts[pair + 1] = _put_one(pieces, markers, at, separators.between, ENTRY)


@compiled
def _head(rows: Ragged, row: int, most: int) -> Ints:
    return rows.values[rows.starts[row] : min(rows.starts[row + 1], rows.starts[row] + most)]


@compiled
def _put(pieces: Ints, markers: Ints, at: int, new: Ints, marker: int) -> int:
    for i in range(len(new)):
        pieces[at + i], markers[at + i] = new[i], marker
    return at + len(new)


@compiled
def _put_one(pieces: Ints, markers: Ints, at: int, piece: int, marker: int) -> int:
    pieces[at], markers[at] = piece, marker
    return at + 1
