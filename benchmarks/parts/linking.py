"""Accuracy and speed of each mode through HTTP, beside stock pipelines run in this process.

One client sends about 64 mentions a request, each once, and asks for 64 candidates. The slow systems get a random
sample of each world's mentions. Shares are means over worlds, and speeds are harmonic means.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from statistics import fmean, harmonic_mean
from typing import NamedTuple

import peers
from harness.bench import Bench
from harness.clocks import timed
from harness.plot import Point, draw
from harness.service import Service
from harness.tables import print_table
from harness.workloads import answers, as_sent, batches, some_mentions, with_only, wordings
from worldlink.index.document import LabelledDocument
from worldlink.models.choices import Mode
from worldlink.models.evaluation import Answer, Figures
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Link, Options
from worldlink.models.modes import CANDIDATES, MODES
from worldlink.models.reliability import measure_reliability

SAMPLE = 16
PEERS = {"bm25": peers.bm25, "stock": peers.bm25_and_cross_encoder}
SLOW = ("thorough", "paper", "stock")
IN_PROCESS = "fast, in process"


class Run(NamedTuple):
    """Of one system on one world."""

    ranked: list[list[str]]
    answers: list[str | None]
    seconds: float
    reliability: Figures | None = None

    def right(self, within: int = 1) -> list[bool]:
        return [answer in ids[:within] for answer, ids in zip(self.answers, self.ranked, strict=True)]


def measure(bench: Bench) -> None:
    systems = {mode: partial(through_http, bench.service, mode) for mode in MODES}
    systems |= {IN_PROCESS: partial(_in_process, bench)} | {peer: partial(_by_peer, peer) for peer in PEERS}
    runs, on_sample = defaultdict(list), defaultdict(list)
    for world in bench.worlds:
        sample = some_mentions(world, bench.scaled(SAMPLE))
        for name, system in systems.items():
            runs[name].append(run := system(world, with_only(world, sample) if name in SLOW else world.documents))
            right = run.right()
            on_sample[name].append(100 * fmean(right if name in SLOW else [right[place] for place in sample]))
    print_table("Linking", [_row(name, runs[name], fmean(on_sample[name])) for name in systems])
    ratios = {
        "`balanced` over stock": speed(runs["balanced"]) / speed(runs["stock"]),
        "`fast` over stock": speed(runs["fast"]) / speed(runs["stock"]),
        "Pairs a second in `thorough` over stock's": _pair_speed(runs["thorough"]) / _pair_speed(runs["stock"]),
        "`fast` in process over bm25": speed(runs[IN_PROCESS]) / speed(runs["bm25"]),
    }
    print_table("Speed beside the peers", [{"": name, "Ratio": ratio} for name, ratio in ratios.items()])
    rows = [
        {"World": world.name, "Entities": len(world.entities), "Mentions": len(runs["fast"][at].answers)}
        | {name: accuracy([runs[name][at]]) for name in ("fast", "balanced", "bm25")}
        for at, world in enumerate(bench.worlds)
    ]
    print_table("Top-1 by world", rows)
    if bench.plot:
        drawn = {name: own for name, own in runs.items() if name != IN_PROCESS}
        draw([Point(n, speed(own), accuracy(own), _margin(own), n in PEERS) for n, own in drawn.items()], bench.plot)


def through_http(service: Service, mode: Mode, world: LabelledWorld, documents: Sequence[LabelledDocument]) -> Run:
    links, seconds = [], 0.0
    for batch in batches(documents):
        mentions, own = timed(service.link, world.name, list(map(as_sent, batch)), mode=mode, top_k=CANDIDATES)
        seconds += own
        for m in mentions:
            ids, titles, confidences = ([c[key] for c in m["candidates"]] for key in ("id", "title", "confidence"))
            links.append(Link(m["start"], m["end"], ids, titles, confidences, m["entity"] is not None))
    return _run_of(documents, links, seconds)


def accuracy(runs: Sequence[Run], within: int = 1) -> float:
    return 100 * fmean(fmean(run.right(within)) for run in runs)


def speed(runs: Sequence[Run]) -> float:
    return harmonic_mean([len(run.answers) / run.seconds for run in runs])


def _in_process(bench: Bench, world: LabelledWorld, documents: Sequence[LabelledDocument]) -> Run:
    """In one call, as the peers are."""
    unlabelled = [document.unlabelled() for document in documents]
    links, seconds = timed(bench.linker.link, bench.local(world), unlabelled, Options("fast", CANDIDATES))
    return _run_of(documents, [link for own in links for link in own], seconds)


def _by_peer(peer: str, world: LabelledWorld, documents: Sequence[LabelledDocument]) -> Run:
    rank = PEERS[peer](world.entities)
    rank([world.entities[0].title])
    ranked, seconds = timed(rank, wordings(documents))
    return Run(ranked, answers(documents), seconds)


def _run_of(documents: Sequence[LabelledDocument], links: Sequence[Link], seconds: float) -> Run:
    labels = [(document.text, label) for document in documents for label in document.labels]
    judged = [Answer(text, label, None, link) for (text, label), link in zip(labels, links, strict=True)]
    return Run([link.ids for link in links], answers(documents), seconds, measure_reliability(judged))


def _row(name: str, runs: Sequence[Run], on_sample: float) -> dict[str, object]:
    # A small sample says nothing of calibration.
    reliability = [run.reliability for run in runs if run.reliability and name not in SLOW]
    return {
        "": name,
        "Mentions": sum(len(run.answers) for run in runs),
        "Top-1": accuracy(runs),
        "±": _margin(runs),
        "Top-1 on the sample": on_sample,
        f"Recall@{CANDIDATES}": accuracy(runs, CANDIDATES),
        **{c: fmean(f[c.lower()] or 0 for f in reliability) for c in ("Linked", "ECE", "Auto95") if reliability},
        "Mentions/s": speed(runs),
        "Pairs/s": _pair_speed(runs) if name in SLOW else None,
    }


def _pair_speed(runs: Sequence[Run]) -> float:
    """For a system whose cross-encoder reads every candidate."""
    return sum(len(ids) for run in runs for ids in run.ranked) / sum(run.seconds for run in runs)


def _margin(runs: Sequence[Run]) -> float:
    """Half of top-1's 95% interval, if mentions are independent."""
    variance = sum((share := fmean(run.right())) * (1 - share) / len(run.answers) for run in runs)
    return 196 * math.sqrt(variance) / len(runs)
