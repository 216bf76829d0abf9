"""Small labelled worlds, for the tests that train."""

import json
import random

from worldlink.models.training.catalogue import generate_catalogue


def shop(families=6, messages=60, seed=0):
    return generate_catalogue(families, messages, random.Random(seed))


def as_json(documents):
    return [
        {"text": d.text, "mentions": [{"start": m.start, "end": m.end, "entity_id": m.entity_id} for m in d.labels]}
        for d in documents
    ]


def write(world, folder):
    folder.mkdir()
    (folder / "entities.jsonl").write_text("\n".join(entity.model_dump_json() for entity in world.entities), "utf-8")
    (folder / "labelled.jsonl").write_text("\n".join(map(json.dumps, as_json(world.documents))))
    return str(folder)
