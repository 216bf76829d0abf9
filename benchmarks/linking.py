"""Accuracy and speed of each mode through HTTP, beside stock pipelines run in this process.

    python benchmarks/linking.py http://127.0.0.1:8000 WORLD_DIR... [--systems fast balanced bm25] [--sample 100]

The service must be idle, and have no key. One client sends about 64 mentions a request, and asks for 64 candidates.
The slow systems get a sample of each world. Shares are means over worlds, and speeds are harmonic means.
"""

import argparse
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, harmonic_mean

import httpx
import numpy as np
import orjson
import peers

from worldlink.models.labelled_world import LabelledWorld

MODES = ("fast", "balanced", "thorough", "paper")
PEERS = {"bm25": peers.bm25, "stock": peers.bm25_and_cross_encoder}
SLOW = ("thorough", "paper", "stock")


def requests(world: LabelledWorld) -> Iterator[list[dict]]:
    batch: list[dict] = []
    for document in world.documents:
        batch.append({"text": document.text, "mentions": [{"start": m.start, "end": m.end} for m in document.labels]})
        if document is world.documents[-1] or sum(len(sent["mentions"]) for sent in batch) >= 64:
            yield batch
            batch = []


def accuracy(world: LabelledWorld, ranked: list[list[str]]) -> tuple[np.ndarray, dict[str, float]]:
    answers = [label.entity_id for document in world.documents for label in document.labels]
    right = np.array([ids[:1] == [answer] for answer, ids in zip(answers, ranked, strict=True)])
    return right, {"top-1": 100 * right.mean(), "recall": 100 * fmean(map(list.__contains__, ranked, answers))}


def run_mode(client: httpx.Client, world: LabelledWorld, mode: str) -> dict[str, float]:
    name, entities = f"benchmark-{uuid.uuid4().hex[:8]}", [e.model_dump(exclude_defaults=True) for e in world.entities]
    start = time.perf_counter()
    client.post("/worlds?wait=true", json={"name": name, "entities": entities}).raise_for_status()
    onboarded, links = time.perf_counter(), []
    try:
        for documents in requests(world):
            reply = client.post("/link/batch", json={"world": name, "documents": documents, "mode": mode, "top_k": 64})
            links += [
                link for d in orjson.loads(reply.raise_for_status().content)["documents"] for link in d["mentions"]
            ]
        times = {"mentions/s": len(links) / (time.perf_counter() - onboarded), "onboard s": onboarded - start}
    finally:
        client.delete(f"/worlds/{name}")
    right, figures = accuracy(world, [[candidate["id"] for candidate in link["candidates"]] for link in links])
    confidences = np.array([link["candidates"][0]["confidence"] if link["candidates"] else 0 for link in links])
    figures["linked"] = 100 * np.mean(right & [link["entity"] is not None for link in links])
    figures["ECE"] = (
        100 * np.abs(np.bincount((confidences * 9.9999).astype(int), confidences - right)).sum() / len(links)
    )
    return figures | times


def run_peer(world: LabelledWorld, peer: str) -> dict[str, float]:
    wordings = [document.text[m.start : m.end] for document in world.documents for m in document.labels]
    start = time.perf_counter()
    rank = PEERS[peer](world.entities)
    onboarding = time.perf_counter() - start
    rank(wordings[:1])
    start = time.perf_counter()
    ranked = rank(wordings)
    times = {"mentions/s": len(wordings) / (time.perf_counter() - start), "onboard s": onboarding}
    return accuracy(world, ranked)[1] | times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("worlds", nargs="+", type=Path)
    parser.add_argument("--systems", nargs="+", choices=[*MODES, *PEERS], default=[*MODES, *PEERS])
    parser.add_argument("--sample", type=int, default=100, help="mentions of each world for the slow systems")
    options = parser.parse_args()
    client = httpx.Client(base_url=options.url, timeout=None)
    worlds = [LabelledWorld.read(folder, "eval") for folder in options.worlds]
    for system in options.systems:
        asked = [world.sample(options.sample) if system in SLOW else world for world in worlds]
        rows = [run_peer(world, system) if system in PEERS else run_mode(client, world, system) for world in asked]
        means = {c: (harmonic_mean if c == "mentions/s" else fmean)([row[c] for row in rows]) for c in rows[0]}
        by_world = ", ".join(f"{world.name} {row['top-1']:.1f}" for world, row in zip(worlds, rows, strict=True))
        print(
            f"{system}:",
            *(f"{column} {mean:.1f}," for column, mean in means.items()),
            f"top-1 of {by_world}",
            flush=True,
        )


if __name__ == "__main__":
    main()
