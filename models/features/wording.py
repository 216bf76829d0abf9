"""What a mention is like, whatever the candidate. It tells the ranker which evidence to trust."""

import numpy as np

from worldlink.index.analysis import CAPITALISED
from worldlink.index.arrays import Floats, owners
from worldlink.index.mentions import Mentions
from worldlink.models.features.columns import records

FEATURES = {
    "mention_shortness": "one over the mention's words",
    "mention_capitalised": "share of them that are capitalised",
    "mention_upper": "it is all in capitals",
    "mention_abbreviated": "it holds an abbreviation that the text defines",
    "mention_rarity": "the mean rarity of its words",
    "mention_in_names": "share of its words that some entity's name has",
    "has_context": "how much text surrounds it, up to twenty words",
}


def describe_mentions(mentions: Mentions) -> Floats:
    spoken, places = mentions.spoken, mentions.places
    words, written = spoken.wordings.words, spoken.starts[:-1]
    of_word, lengths = owners(words.starts), np.maximum(1, np.diff(words.starts))

    def mean(values: np.ndarray) -> Floats:
        return (np.bincount(of_word, values, len(lengths)) / lengths)[written]

    out, matrix = records(len(mentions), FEATURES)
    out["mention_shortness"] = 1 / lengths[written]
    out["mention_capitalised"] = mean(spoken.wordings.shapes & CAPITALISED)
    out["mention_upper"] = [text[mention.start : mention.end].isupper() for text, mention in mentions.spans]
    out["mention_abbreviated"] = np.diff(spoken.starts) > 1
    out["mention_rarity"] = mean(spoken.rarity)
    out["mention_in_names"] = mean(spoken.name_rarity > 0)
    around = np.diff(mentions.texts.words.starts)[places.texts] - (places.ends - places.firsts)
    out["has_context"] = np.minimum(around, 20) / 20
    return matrix
