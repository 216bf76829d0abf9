"""What an entity's description shares with a mention, its surroundings and its text."""

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged, owners
from worldlink.index.compiled import compiled
from worldlink.index.hashing import slot
from worldlink.index.mentions import Mentions, Places, Spoken, alike_words, closeness
from worldlink.index.snapshot import Snapshot
from worldlink.index.texts import Texts
from worldlink.index.vectors import cosine
from worldlink.models.features.columns import Records, records

LEAD_WORDS, READ_WORDS = 32, 400
_SAME_WORDS = 4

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


def match_descriptions(mentions: Mentions, snapshot: Snapshot, candidates: Ragged) -> Floats:
    entries, rows, of_pair = snapshot.entries, candidates.values, owners(candidates.starts)
    out, matrix = records(len(rows), FEATURES)
    rarity = snapshot.weights.description_words
    _match_mention(mentions.spoken, mentions.places, mentions.texts.words, entries.descriptions, candidates, out)
    _match_context(mentions.texts, mentions.places, entries.descriptions, rarity, candidates, out)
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
def _match_mention(
    spoken: Spoken, places: Places, words: Ragged, descriptions: Ragged, candidates: Ragged, out: Records
) -> None:
    said, terms = spoken.wordings.words, descriptions.values
    for mention, text in enumerate(places.texts):
        first, written_end = said.starts[spoken.starts[mention]], said.starts[spoken.starts[mention] + 1]
        end, size = said.starts[spoken.starts[mention + 1]], written_end - first
        keys, stands_for, likeness, _ = alike_words(spoken, first, end)
        shares = spoken.rarity[first:end] / (spoken.rarity[first:end].sum() + 1e-6)
        before = words.values[places.firsts[mention] - 1] if places.firsts[mention] > words.starts[text] else 0
        after = words.values[places.ends[mention]] if places.ends[mention] < words.starts[text + 1] else 0
        credit = np.empty(end - first)
        for pair in range(candidates.starts[mention], candidates.starts[mention + 1]):
            match, begin = out[pair], descriptions.starts[candidates.values[pair]]
            stop = min(descriptions.starts[candidates.values[pair] + 1], begin + READ_WORDS)
            for j in range(end - first):
                credit[j] = 0
            for word in range(begin, stop):
                at = slot(keys, terms[word])
                if not keys[at]:
                    continue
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


@compiled
def _match_context(
    texts: Texts, places: Places, descriptions: Ragged, rarity: Floats, candidates: Ragged, out: Records
) -> None:
    terms, words = descriptions.values, texts.words.values
    for mention, text in enumerate(places.texts):
        in_text = texts.tables.values[texts.tables.starts[text] : texts.tables.starts[text + 1]]
        near, first, end = places.near[mention], places.firsts[mention], places.ends[mention]
        counted_for = np.full(len(near), -1)
        for pair in range(candidates.starts[mention], candidates.starts[mention + 1]):
            match, begin = out[pair], descriptions.starts[candidates.values[pair]]
            stop = min(descriptions.starts[candidates.values[pair] + 1], begin + READ_WORDS)
            same, origin = 0, texts.words.starts[text]
            while (
                same < min(stop - begin, texts.words.starts[text + 1] - origin)
                and terms[begin + same] == words[origin + same]
            ):
                same += 1
            if same >= max(_SAME_WORDS, min(stop - begin, LEAD_WORDS)):
                match.is_the_text = 1
                continue
            total, lead_total, shared, lead_shared, rare = 1.0, 1.0, 0.0, 0.0, 0.0
            for word in range(begin, stop):
                weight, in_lead = rarity[word], word < begin + LEAD_WORDS
                total, lead_total = total + weight, lead_total + weight * in_lead
                if weight < 0.1 or not in_text[slot(in_text, terms[word])]:
                    continue
                shared, lead_shared, rare = shared + weight, lead_shared + weight * in_lead, rare + weight**3
                at = slot(near, terms[word])
                if not near[at]:
                    continue
                nearest = places.nearest[mention, at]
                evidence = weight * weight * closeness(nearest, first, end)
                if (
                    word + 1 < stop
                    and nearest + 1 < texts.words.starts[text + 1]
                    and terms[word + 1] == words[nearest + 1]
                ):
                    match.pairs_near += (weight + rarity[word + 1]) * closeness(nearest, first, end)
                if counted_for[at] != pair:
                    counted_for[at] = pair
                    match.entry_near += evidence
                    match.lead_near += evidence * in_lead
                    match.rarest_near = max(match.rarest_near, evidence)
            match.lead_in_text, match.entry_in_text = lead_shared / lead_total, shared / total
            match.rare_in_text = np.sqrt(rare / np.sqrt(total))
            match.entry_near = np.sqrt(match.entry_near / total**0.25)
            match.lead_near, match.pairs_near = np.sqrt(match.lead_near), np.log1p(match.pairs_near)
