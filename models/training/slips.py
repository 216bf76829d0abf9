"""How people miswrite a name."""

import random


def mistype(wording: str, chance: random.Random) -> str:
    """Drops, doubles, swaps or changes one letter."""
    places = [i for i in range(1, len(wording) - 1) if wording[i - 1 : i + 2].isalpha()]
    if len(places) < 3:
        return wording
    i = chance.choice(places)
    here, following = wording[i], wording[i + 1]
    slip = chance.choice(
        (following, here + here + following, following + here, wording[chance.choice(places)] + following)
    )
    return wording[:i] + slip + wording[i + 2 :]


def _recase(wording: str, chance: random.Random) -> str:
    return chance.choice((str.lower, str.lower, str.upper, str.title))(wording)


def _reorder(wording: str, chance: random.Random) -> str:
    *first, last = wording.split() or [wording]
    return chance.choice((" ", ", ")).join([last, " ".join(first)]) if first else wording


def _respace(wording: str, chance: random.Random) -> str:
    return wording.replace("-", " ").replace(" ", chance.choice(("", "-")), 1)


SLIPS = (mistype, mistype, mistype, _recase, _recase, _reorder, _respace)
