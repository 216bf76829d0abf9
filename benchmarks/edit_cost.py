"""What an edit costs in worlds of different sizes, against a running service.

    python benchmarks/edit_cost.py http://127.0.0.1:8000 entities.jsonl.gz --sizes 2000 80000

Each world is a sample of the dictionary. An edit is timed until it is acknowledged, and then until a link shows it,
since the serving process applies it on the next link. The worlds take turns, so other load falls on all alike.
"""

import argparse
import os
import random
import time
import uuid
from pathlib import Path
from statistics import median

import httpx

from worldlink.index.formats import read_dictionary


def edit_and_link(client: httpx.Client, world: str, entity: dict) -> tuple[float, float]:
    title = entity["title"]
    link = {"world": world, "text": title, "mentions": [{"start": 0, "end": len(title)}], "mode": "fast", "top_k": 64}
    start = time.perf_counter()
    client.post(f"/worlds/{world}/entities", json={"entities": [entity]}).raise_for_status()
    acknowledged = time.perf_counter()
    reply = client.post("/link", json=link).raise_for_status()
    linked = time.perf_counter()
    if entity["id"] not in [candidate["id"] for candidate in reply.json()["mentions"][0]["candidates"]]:
        raise SystemExit(f"The link after an edit did not find {entity['id']!r}.")
    return acknowledged - start, linked - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2_000, 80_000])
    parser.add_argument("--edits", type=int, default=300)
    options = parser.parse_args()

    entities = [entity.model_dump() for entity in read_dictionary(options.dictionary).entities()]
    random.Random(0).shuffle(entities)
    edits, rest = entities[: options.edits], entities[options.edits :]
    if max(options.sizes) > len(rest):
        raise SystemExit(f"The dictionary has only {len(rest):,} entities besides the edits. Lower --sizes.")
    key = os.environ.get("WORLDLINK_API_KEY")
    client = httpx.Client(base_url=options.url, headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=None)
    worlds = {size: f"edit-cost-{uuid.uuid4().hex[:8]}" for size in options.sizes}
    try:
        for size, world in worlds.items():
            client.post("/worlds?wait=true", json={"name": world, "entities": rest[:size]}).raise_for_status()
        rounds = [[edit_and_link(client, world, entity) for world in worlds.values()] for entity in edits]
    finally:
        for world in worlds.values():
            client.delete(f"/worlds/{world}")

    print(f"{'entities':>10}{'edit, ms':>12}{'edit and link, ms':>20}   (medians of {len(edits)})")
    for size, times in zip(worlds, zip(*rounds, strict=True), strict=True):
        edit, both = (1000 * median(column) for column in zip(*times, strict=True))
        print(f"{size:>10,}{edit:>12.1f}{both:>20.1f}")


if __name__ == "__main__":
    main()
