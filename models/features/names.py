"""How well a mention matches an entity's names."""

import numpy as np

from worldlink.index.analysis import AFTER_PAUSE, CAPITALISED, NUMBER, SIGN
from worldlink.index.arrays import Floats, Ints, Ragged, owners, spans
from worldlink.index.compiled import compiled
from worldlink.index.hashing import mix, slot
from worldlink.index.mentions import Mentions, Places, Spoken, alike_words, closeness
from worldlink.index.snapshot import Snapshot
from worldlink.index.vectors import cosine
from worldlink.index.wordings import TRIGRAM_BUCKETS, Keys, Wordings
from worldlink.models.features.columns import Records, records

# Shares of words are weighted by rarity.
MATCH = {
    "verbatim": "the same characters",
    "folded": "the same but for case and accents",
    "same_words": "the same words, in any order",
    "same_core": "the same but for spacing, punctuation and a bracketed qualifier",
    "acronym": "one is the other's initials",
    "opens_name": "the mention is all that stands before the name's first comma, colon or bracket",
    "mention_found": "share of the mention's words that the name has",
    "mention_alike": "the same, with credit for words alike in spelling or meaning",
    "name_found": "share of the name's words that the mention has",
    "name_alike": "the same, with credit for words alike in spelling or meaning",
    "name_misspelled": "share of the name's words that the mention has in another spelling",
    "trigrams_shared": "Dice's coefficient of their letter trigrams",
    "trigrams_found": "share of the mention's trigrams that the name has",
    "meaning": "cosine of their static vectors",
    "first_word": "likeness of their first words",
    "last_word": "likeness of the name's last word to the mention's head",
    "part_alike": "the best `name_alike` of any part of the name between pauses",
    "initials_found": "share of the mention's words that are initials of the name's other words",
    "head_found": "likeness of the mention's head to any of the name's",
    "in_order": "share of the mention's pairs of adjacent words that the name has too",
    "number_missing": "the mention has a number or sign that the name lacks",
    "number_extra": "the name has a number or sign that the mention lacks",
    "rest_near": "share of the name's other words, the qualifier's too, that stand near the mention",
    "rest_in_text": "share of them anywhere in the text",
    "rest_rarest": "the rarity of the rarest of them that is not in the text",
    "qualified": "the name has a bracketed qualifier",
    "same_capital": "both begin with a capital, or neither does",
    "shortness": "one over the name's words",
    "spelled_out": "the mention's abbreviation was spelled out for this match",
}
_INITIAL = 0.6
_OF_ANY_NAME = list(MATCH).index("meaning") + 1
FEATURES = [
    *(f"title_{feature}" for feature in MATCH),
    *(f"best_name_{feature}" for feature in MATCH),
    *(f"any_name_{feature}" for feature in list(MATCH)[:_OF_ANY_NAME]),
    "is_code",  # The mention is the entity's id, however it is punctuated.
]


def match_names(mentions: Mentions, snapshot: Snapshot, candidates: Ragged) -> tuple[Floats, Ints]:
    """FEATURES of each candidate, and which of its names matches best (0 is the title)."""
    entries, wordings = snapshot.entries, mentions.spoken.starts
    # Every wording of a mention meets every name of each of its candidates.
    of_mention = owners(candidates.starts)
    firsts = entries.starts[candidates.values]
    starts, names = spans(firsts, entries.starts[candidates.values + 1])
    asked = Ragged(starts[candidates.starts], names).take(owners(wordings))
    matches, matrix = records(len(asked.values), MATCH)
    _match_keys(mentions.spoken.wordings.keys, entries.names.keys, asked, matches)
    _match_letters(mentions.spoken, entries.names.trigrams, entries.name_vectors, asked, matches)
    texts = mentions.texts.tables
    _match_words(mentions.spoken, mentions.places, texts, entries.names, snapshot.weights.name_words, asked, matches)
    matches["meaning"] = np.maximum(matches["meaning"], matches["folded"])  # A script that the vectors lack gives 0.
    fit = matches["meaning"] + matches["trigrams_shared"] + matches["mention_alike"] + matches["name_alike"]
    features, best = np.zeros((len(of_mention), len(FEATURES)), np.float32), np.zeros(len(of_mention), np.int64)
    _summarise(
        wordings, candidates.starts, starts, matrix, fit + matches["folded"] + matches["acronym"], features, best
    )
    codes = entries.codes[candidates.values]
    features[:, -1] = (codes != 0) & (codes == mentions.spoken.wordings.keys.joined[wordings[of_mention]])
    return features, best


@compiled
def _match_keys(said: Keys, names: Keys, asked: Ragged, out: Records) -> None:
    for wording in range(len(asked.starts) - 1):
        joined, initials = said.joined[wording] or -1, said.initials[wording] or -1
        for i in range(asked.starts[wording], asked.starts[wording + 1]):
            name, match = asked.values[i], out[i]
            match.verbatim = said.verbatim[wording] == names.verbatim[name]
            match.folded = said.folded[wording] == names.folded[name]
            match.same_words = said.unordered[wording] == (names.unordered[name] or -1)
            match.opens_name = said.phrase[wording] == (names.opening[name] or -1)
            match.same_core = joined == names.joined[name]
            match.acronym = (
                joined in (names.initials[name], names.main_initials[name]) or initials == names.joined[name]
            )


@compiled
def _match_letters(spoken: Spoken, trigrams: Ragged, vectors: Ints, asked: Ragged, out: Records) -> None:
    said, said_vectors = spoken.wordings.trigrams, spoken.vectors
    is_said = np.zeros(TRIGRAM_BUCKETS, np.uint8)
    for wording in range(len(asked.starts) - 1):
        own = said.values[said.starts[wording] : said.starts[wording + 1]]
        for trigram in own:
            is_said[trigram] = 1
        for i in range(asked.starts[wording], asked.starts[wording + 1]):
            name, shared = asked.values[i], 0
            for j in range(trigrams.starts[name], trigrams.starts[name + 1]):
                shared += is_said[trigrams.values[j]]
            out[i].trigrams_shared = 2 * shared / max(1, len(own) + trigrams.starts[name + 1] - trigrams.starts[name])
            out[i].trigrams_found = shared / max(1, len(own))
            out[i].meaning = cosine(said_vectors, wording, vectors, name)
        for trigram in own:
            is_said[trigram] = 0


@compiled
def _match_words(
    spoken: Spoken, places: Places, texts: Ragged, names: Wordings, rarity: Floats, asked: Ragged, out: Records
) -> None:
    said, said_shapes, said_rarity = spoken.wordings.words, spoken.wordings.shapes, spoken.rarity
    for mention, text in enumerate(places.texts):
        near, in_text = places.near[mention], texts.values[texts.starts[text] : texts.starts[text + 1]]
        for wording in range(spoken.starts[mention], spoken.starts[mention + 1]):
            first, end = said.starts[wording], said.starts[wording + 1]
            keys, stands_for, likeness, is_spelling = alike_words(spoken, first, end)
            credit, said_weight = np.empty(end - first), said_rarity[first:end].sum() + 1e-6
            for i in range(asked.starts[wording], asked.starts[wording + 1]):
                name, match = asked.values[i], out[i]
                begin, stop = names.words.starts[name], names.words.starts[name + 1]
                core_end, core_weight, rest_weight, previous = begin + names.core_lengths[name], 1e-6, 1e-6, -2
                part_weight, part_alike = 1e-6, 0.0
                for j in range(end - first):
                    credit[j] = 0
                for word in range(begin, stop):
                    term, weight = names.words.values[word], rarity[word]
                    at = slot(keys, term)
                    like, place = likeness[at], stands_for[at]
                    initial = slot(keys, mix(mix(0, 0), np.int64(names.first_letters[word])))
                    if not like and likeness[initial] == 1:
                        like, place = _INITIAL, stands_for[initial]
                        match.initials_found += (credit[place] == 0) / (end - first)
                    part_weight, part_alike = part_weight + weight, part_alike + weight * like
                    if word + 1 == stop or names.shapes[word + 1] & AFTER_PAUSE:
                        match.part_alike = max(match.part_alike, part_alike / part_weight)
                        part_weight, part_alike = 1e-6, 0.0
                    if like:
                        credit[place] = max(credit[place], like)
                        match.in_order += (place == previous + 1) / max(1, end - first - 1)
                        match.first_word += like * (word == begin and place == 0)
                        match.last_word += like * (word == core_end - 1 and first + place == spoken.heads[wording])
                    previous = place if like else -2
                    if word < core_end:
                        core_weight += weight
                        match.name_found += weight * (like == 1)
                        match.name_alike += weight * like
                        match.name_misspelled += weight * like * is_spelling[at]
                    if like < 1:
                        rest_weight += weight
                        if names.shapes[word] & (NUMBER | SIGN):
                            match.number_extra = 1
                        if not in_text[slot(in_text, term)]:
                            match.rest_rarest = max(match.rest_rarest, weight * (1 - like))
                            continue
                        match.rest_in_text += weight
                        at = slot(near, term)
                        if near[at]:
                            nearest = places.nearest[mention, at]
                            match.rest_near += weight * closeness(nearest, places.firsts[mention], places.ends[mention])
                match.name_found /= core_weight
                match.name_alike /= core_weight
                match.name_misspelled /= core_weight
                match.rest_near /= rest_weight
                match.rest_in_text /= rest_weight
                for j in range(end - first):
                    own = stands_for[slot(keys, said.values[first + j])]  # A repeated word has its first place.
                    match.mention_found += said_rarity[first + j] * (credit[own] == 1) / said_weight
                    match.mention_alike += said_rarity[first + j] * credit[own] / said_weight
                    match.head_found += credit[own] * (first + j == spoken.heads[wording])
                    if credit[own] < 1 and said_shapes[first + j] & (NUMBER | SIGN):
                        match.number_missing = 1
                if stop > begin and end > first:
                    match.same_capital = not (names.shapes[begin] ^ said_shapes[first]) & CAPITALISED
                    match.shortness = 1 / (core_end - begin)
                match.qualified = core_end < stop
                match.spelled_out = wording > spoken.starts[mention]


@compiled
def _summarise(
    wordings: Ints, candidates: Ints, names: Ints, matches: Floats, fit: Floats, out: Floats, best: Ints
) -> None:
    width, at = matches.shape[1], 0
    fits = np.full((len(out), 2), -np.inf)
    for mention in range(len(candidates) - 1):
        for _ in range(wordings[mention], wordings[mention + 1]):
            for pair in range(candidates[mention], candidates[mention + 1]):
                for name in range(names[pair + 1] - names[pair]):
                    for kind in range(1 if name else 0, 2):
                        if fit[at] > fits[pair, kind]:
                            fits[pair, kind] = fit[at]
                            best[pair] = name if kind else best[pair]
                            for j in range(width):
                                out[pair, kind * width + j] = matches[at, j]
                    for j in range(_OF_ANY_NAME):
                        out[pair, 2 * width + j] = max(out[pair, 2 * width + j], matches[at, j])
                    at += 1
