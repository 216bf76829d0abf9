"""What an entity's description shares with a mention, its surroundings and its text."""

from typing import NamedTuple

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged, owners
from worldlink.index.compiled import compiled
from worldlink.index.hashing import Table, slot
from worldlink.index.mentions import WINDOW, Mentions, Places, Spoken, alike_words, closeness
from worldlink.index.snapshot import Snapshot
from worldlink.index.texts import Texts
from worldlink.index.vectors import cosine
from worldlink.models.features.columns import Records, records

LEAD_WORDS, READ_WORDS = 32, 400
_SAME_WORDS, _LEAST_RARITY = 4, 0.1
_IN_TEXT, _WANTED = 1, 2

FEATURES = {
    "described": "there is a description",
    "length": "the logarithm of its words",
    "lead_has_mention": "share of the mention's words, by rarity, that the lead has or nearly has",
    "entry_has_mention": "the same for the whole description",
    "mention_density": "how often it uses the mention's words, for its length",
    "mention_early": "how early the mention stands in it, word for word",
    "mention_repeats": "how often it does",
    "same_neighbours": "the words around it there are those around the mention",
    "lead_near": "rare words of the lead that stand near the mention",
    "entry_near": "the same for the whole description, for its length",
    "rarest_near": "the rarest and closest of them",
    "pairs_near": "pairs of adjacent words that stand near the mention too",
    "lead_in_text": "share of the lead's words, by rarity, that the text has",
    "entry_in_text": "the same for the whole description",
    "rare_in_text": "rare words of the description that the text has, for its length",
    "is_the_text": "the text opens with the description itself, so what they share is no evidence",
    "mention_to_lead": "cosine of the mention and the lead",
    "context_to_lead": "cosine of the mention's surroundings and the lead",
    "context_to_title": "cosine of the mention's surroundings and the title",
}


class _Descriptions(NamedTuple):
    """Candidates have thousands of words between them. Each is looked up by its number in a table of marks."""

    starts: Ints
    terms: Ints
    numbers: Ints
    """For each word, its position in the vocabulary."""
    rarity: Floats
    """By number."""
    vocabulary: Table


def match_descriptions(mentions: Mentions, snapshot: Snapshot, candidates: Ragged) -> Floats:
    entries, rows, of_pair = snapshot.entries, candidates.values, owners(candidates.starts)
    out, matrix = records(len(rows), FEATURES)
    weights, vocabulary = snapshot.weights, snapshot.statistics.in_entries.table
    read = _Descriptions(*entries.descriptions, weights.description_words, weights.terms, vocabulary)
    _match_mention(mentions.spoken, mentions.places, mentions.texts.words, read, candidates, out)
    _match_context(mentions.texts, mentions.places, read, candidates, out)
    lengths = entries.descriptions.starts[rows + 1] - entries.descriptions.starts[rows]
    out["described"], out["length"] = lengths > 0, np.log1p(np.minimum(lengths, READ_WORDS))
    fullest_wordings = mentions.spoken.starts[of_pair + 1] - 1
    out["mention_to_lead"] = _cosines(mentions.spoken.vectors, fullest_wordings, entries.lead_vectors, rows)
    out["context_to_lead"] = _cosines(mentions.context_vectors, of_pair, entries.lead_vectors, rows)
    out["context_to_title"] = _cosines(mentions.context_vectors, of_pair, entries.name_vectors, entries.starts[rows])
    return matrix


@compiled
def _cosines(these: Ints, this: Ints, those: Ints, that: Ints) -> Floats:
    out = np.empty(len(this), np.float32)
    for i in range(len(out)):
        out[i] = cosine(these, this[i], those, that[i])
    return out


@compiled
def _mark(marks: Ints, descriptions: _Descriptions, terms: Ints, mark: int, least_rarity: float) -> None:
    keys, positions = descriptions.vocabulary
    for term in terms:
        number = positions[slot(keys, term)]
        if number >= 0 and descriptions.rarity[number] >= least_rarity:
            marks[number] = mark


@compiled
def _wanted(numbers: Ints, marks: Ints, begin: int, stop: int, found: Ints) -> int:
    """Lists the words that are marked _WANTED, with no branch to mispredict."""
    count = np.uint64(0)
    for word in range(np.uint64(begin), np.uint64(stop)):
        found[count] = word
        count += np.uint64(marks[numbers[word]] == _WANTED)
    return int(count)


@compiled
def _overlap(numbers: Ints, rarity: Floats, marks: Ints, begin: int, stop: int) -> tuple[float, float, float]:
    """The rarity of all these words, that of the marked ones, and the sum of its cubes."""
    total = shared = cubes = np.float32(0)
    for word in range(np.uint64(begin), np.uint64(stop)):
        weight = rarity[numbers[word]]
        hit = weight * np.float32(min(marks[numbers[word]], 1))
        total, shared, cubes = total + weight, shared + hit, cubes + hit * hit * hit
    return float(total), float(shared), float(cubes)


@compiled
def _match_mention(
    spoken: Spoken, places: Places, words: Ragged, descriptions: _Descriptions, candidates: Ragged, out: Records
) -> None:
    said, terms = spoken.wordings.words, descriptions.terms
    marks, found = np.zeros(len(descriptions.rarity), np.uint8), np.empty(READ_WORDS, np.int64)
    for mention, text in enumerate(places.texts):
        first, written_end = said.starts[spoken.starts[mention]], said.starts[spoken.starts[mention] + 1]
        end, size = said.starts[spoken.starts[mention + 1]], written_end - first
        keys, stands_for, likeness, _ = alike_words(spoken, first, end)
        shares = spoken.rarity[first:end] / (spoken.rarity[first:end].sum() + 1e-6)
        before = words.values[places.firsts[mention] - 1] if places.firsts[mention] > words.starts[text] else 0
        after = words.values[places.ends[mention]] if places.ends[mention] < words.starts[text + 1] else 0
        credit = np.empty(end - first)
        _mark(marks, descriptions, keys, _WANTED, 0.0)
        for pair in range(candidates.starts[mention], candidates.starts[mention + 1]):
            match, begin = out[pair], descriptions.starts[candidates.values[pair]]
            stop = min(descriptions.starts[candidates.values[pair] + 1], begin + READ_WORDS)
            for j in range(end - first):
                credit[j] = 0
            for i in range(_wanted(descriptions.numbers, marks, begin, stop, found)):
                word = found[i]
                at = slot(keys, terms[word])
                place = stands_for[at]
                gain = shares[place] * max(0.0, likeness[at] ** 2 - credit[place])
                credit[place] = max(credit[place], likeness[at] ** 2)
                match.entry_has_mention += gain
                match.lead_has_mention += gain * (word < begin + LEAD_WORDS)
                match.mention_density += shares[place] * (likeness[at] == 1)
                same = 0
                while same < size and word + same < stop and terms[word + same] == said.values[first + same]:
                    same += 1
                if same == size:
                    match.mention_early = max(match.mention_early, 1 / np.sqrt(1 + word - begin))
                    match.mention_repeats += 1
                    agree = (word > begin and terms[word - 1] == before) + (
                        word + size < stop and terms[word + size] == after
                    )
                    match.same_neighbours = max(match.same_neighbours, agree / 2)
            match.mention_density /= match.mention_density + 0.5 + (stop - begin) / 100
            match.mention_repeats = np.log1p(match.mention_repeats)
        _mark(marks, descriptions, keys, 0, 0.0)


@compiled
def _match_context(texts: Texts, places: Places, descriptions: _Descriptions, candidates: Ragged, out: Records) -> None:
    starts, terms, numbers, rarity, _ = descriptions
    marks, found, words = np.zeros(len(rarity), np.uint8), np.empty(READ_WORDS, np.int64), texts.words.values
    in_text = words[:0]
    for mention, text in enumerate(places.texts):
        if not mention or text != places.texts[mention - 1]:
            _mark(marks, descriptions, in_text, 0, _LEAST_RARITY)
            in_text = texts.vocabularies.values[texts.vocabularies.starts[text] : texts.vocabularies.starts[text + 1]]
            _mark(marks, descriptions, in_text, _IN_TEXT, _LEAST_RARITY)
        origin, close = texts.words.starts[text], texts.words.starts[text + 1]
        near, first, end = places.near[mention], places.firsts[mention], places.ends[mention]
        window, counted_for = words[max(origin, first - WINDOW) : min(close, end + WINDOW)], np.full(len(near), -1)
        _mark(marks, descriptions, window, _WANTED, _LEAST_RARITY)
        for pair in range(candidates.starts[mention], candidates.starts[mention + 1]):
            match, begin = out[pair], starts[candidates.values[pair]]
            stop = min(starts[candidates.values[pair] + 1], begin + READ_WORDS)
            same, lead_end = 0, min(stop, begin + LEAD_WORDS)
            while same < min(lead_end - begin, close - origin) and terms[begin + same] == words[origin + same]:
                same += 1
            if same >= max(_SAME_WORDS, lead_end - begin):
                match.is_the_text = 1
                continue
            for i in range(_wanted(numbers, marks, begin, stop, found)):
                word = found[i]
                at = slot(near, terms[word])
                if not near[at]:  # Only the mention itself has it.
                    continue
                nearest, weight = places.nearest[mention, at], rarity[numbers[word]]
                if word + 1 < stop and nearest + 1 < close and terms[word + 1] == words[nearest + 1]:
                    match.pairs_near += (weight + rarity[numbers[word + 1]]) * closeness(nearest, first, end)
                if counted_for[at] != pair:
                    counted_for[at], evidence = pair, weight * weight * closeness(nearest, first, end)
                    match.entry_near += evidence
                    match.lead_near += evidence * (word < lead_end)
                    match.rarest_near = max(match.rarest_near, evidence)
            lead, lead_shared, lead_cubes = _overlap(numbers, rarity, marks, begin, lead_end)
            rest, rest_shared, rest_cubes = _overlap(numbers, rarity, marks, lead_end, stop)
            total = 1 + lead + rest
            match.lead_in_text, match.entry_in_text = lead_shared / (1 + lead), (lead_shared + rest_shared) / total
            match.rare_in_text = np.sqrt((lead_cubes + rest_cubes) / np.sqrt(total))
            match.entry_near = np.sqrt(match.entry_near / np.sqrt(np.sqrt(total)))
            match.lead_near, match.pairs_near = np.sqrt(match.lead_near), np.log1p(match.pairs_near)
        _mark(marks, descriptions, window, _IN_TEXT, _LEAST_RARITY)
