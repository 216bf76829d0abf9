"""A generated catalogue with sloppy messages about it. It teaches codes, sizes and versions, which wikis lack."""

import random
from itertools import product
from string import ascii_uppercase

from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.training.slips import mistype

_GOODS = {
    "GB": ("phone", "tablet", "memory card", "laptop", "solid state drive"),
    "ml": ("shampoo", "flask", "olive oil", "hand cream", "wood glue"),
    "mm": ("drill bit", "spanner", "camera lens", "hose", "hex bolt"),
    "W": ("light bulb", "charger", "blender", "heater", "speaker"),
    "kg": ("dumbbell", "dog food", "washing machine", "cement", "rice"),
    "inch": ("monitor", "frying pan", "tyre", "television", "suitcase"),
}
_FINISHES = ("black", "white", "red", "blue", "green", "silver", "matte", "steel", "Pro", "Mini", "Plus", "Max", "Lite")
_AMOUNTS = (1, 1.5, 2, 2.5, 5, 10, 12, 15, 16, 24, 25, 32, 50, 64, 100, 120, 128, 250, 256, 500, 750)
_BLURBS = (
    "A {finish} {good} of {size}, made by {brand}.",
    "{brand}'s {line} {good} in {finish}. Size: {size}.",
    "Part of the {line} range. {size}, {finish}. Sold singly, with a year's warranty.",
)
_MESSAGES = (
    "hi, my {} arrived broken{}, can you send another?",
    "Please quote for 20 x {}{}.",
    "is the {} back in stock{}",
    "Returned: {}{}. The customer changed their mind.",
    "We ordered the {} last week{} and it has not come.",
    "{}{}",
)


def generate_catalogue(families: int, messages: int, chance: random.Random) -> LabelledWorld:
    brands = [_coin(chance) for _ in range(2 + families // 8)]
    products = {}
    for _ in range(families):
        unit, brand, line = chance.choice(list(_GOODS)), chance.choice(brands), _coin(chance)
        good, series, described = (
            chance.choice(_GOODS[unit]),
            chance.choice(("", "", "X", "Mk ", "v")),
            chance.random() < 0.7,
        )
        stem = "".join(chance.choices(ascii_uppercase, k=chance.randint(2, 3)))
        options = ([str(n) for n in range(1, 14)], [str(n) for n in _AMOUNTS], _FINISHES)
        for model, amount, finish in product(*(chance.sample(choices, chance.randint(1, 3)) for choices in options)):
            parts = {
                "brand": brand,
                "line": f"{line} {series}{model}",
                "good": good,
                "size": f"{amount} {unit}",
                "finish": finish,
            }
            code = f"{stem}-{chance.randrange(100, 2000)}-{chance.choice(ascii_uppercase)}"
            description = chance.choice(_BLURBS).format(**parts) * described
            products[code] = Entity(id=code, title=" ".join(parts.values()), description=description), parts
    documents = [_message(*chosen, chance) for chosen in chance.choices(list(products.values()), k=messages)]
    return LabelledWorld("generated catalogue", [entity for entity, _ in products.values()], documents)


def _coin(chance: random.Random) -> str:
    return "".join(
        chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(chance.randint(2, 3))
    ).title()


def _message(entity: Entity, parts: dict[str, str], chance: random.Random) -> LabelledDocument:
    aside = ""
    if chance.random() < 0.2:
        wording = entity.id.replace("-", chance.choice(("-", "", " ", "/")))
    else:
        said = {name: part for name, part in parts.items() if name == "line" or chance.random() < 0.65}
        if unsaid := [parts[name] for name in ("size", "finish") if name not in said and chance.random() < 0.6]:
            aside = f" ({', '.join(unsaid)})"
        words = [
            part.replace(" ", "") if name in ("size", "line") and chance.random() < 0.4 else part
            for name, part in said.items()
        ]
        wording = " ".join(chance.sample(words, len(words)) if chance.random() < 0.3 else words)
        wording = mistype(wording, chance) if chance.random() < 0.25 else wording
    wording = wording.lower() if chance.random() < 0.5 else wording
    before, after = chance.choice(_MESSAGES).split("{}", 1)
    return LabelledDocument(
        "", before + wording + after.format(aside), [Label(len(before), len(before + wording), entity.id)]
    )
