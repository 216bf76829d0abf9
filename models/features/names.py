"""How well a mention matches an entity's names."""

import numpy as np

from worldlink.index.arrays import Floats, Ints, Ragged, owners, spans
from worldlink.index.compiled import compiled
from worldlink.index.mentions import Mentions, Spoken
from worldlink.index.snapshot import Snapshot
from worldlink.index.vectors import cosine
from worldlink.index.wordings import TRIGRAM_BUCKETS, Keys
from worldlink.models.features.columns import Records, records
from worldlink.models.features.name_words import match_words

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
    "rarest_found": "the rarity among names of the rarest of the mention's words that the name has",
    "rarest_missing": "the same for those that it lacks and other names have, which are then hardly typos",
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
_FIT = tuple(map(list(MATCH).index, ("meaning", "trigrams_shared", "mention_alike", "name_alike", "folded", "acronym")))
"""The best name is the one with the highest sum of these."""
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
    match_words(mentions, entries.names, snapshot.weights.name_words, asked, matches)
    features, best = np.zeros((len(of_mention), len(FEATURES)), np.float32), np.zeros(len(of_mention), np.int64)
    _summarise(wordings, candidates.starts, starts, matrix, features, best)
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
            # A script that the vectors lack has a cosine of 0.
            out[i].meaning = max(cosine(said_vectors, wording, vectors, name), out[i].folded)
        for trigram in own:
            is_said[trigram] = 0


@compiled
def _summarise(wordings: Ints, candidates: Ints, names: Ints, matches: Floats, out: Floats, best: Ints) -> None:
    """Takes the title's best match (kind 0), the best of all (kind 1), and the highest of some features."""
    width, at = matches.shape[1], 0
    fits = np.full((len(out), 2), -np.inf)
    for mention in range(len(candidates) - 1):
        for _ in range(wordings[mention], wordings[mention + 1]):
            for pair in range(candidates[mention], candidates[mention + 1]):
                for name in range(names[pair + 1] - names[pair]):
                    fit = np.float32(0)
                    for j in _FIT:
                        fit += matches[at, j]
                    for kind in range(1 if name else 0, 2):
                        if fit > fits[pair, kind]:
                            fits[pair, kind] = fit
                            best[pair] = name if kind else best[pair]
                            for j in range(width):
                                out[pair, kind * width + j] = matches[at, j]
                    for j in range(_OF_ANY_NAME):
                        out[pair, 2 * width + j] = max(out[pair, 2 * width + j], matches[at, j])
                    at += 1
