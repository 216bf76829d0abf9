"""One client against 32 on the same requests, and a one-mention request while a long one is being answered."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice

import numpy as np

from harness.bench import Bench
from harness.clocks import timed
from harness.load import send_all
from harness.tables import Row, print_table
from harness.workloads import as_sent, long_documents, short_documents

CLIENTS = (1, 32)
WORKLOADS = (("balanced", 1, 192), ("balanced", 16, 64), ("fast", 1, 384), ("fast", 16, 128))
"""The mode, the mentions of a request, and the requests."""
LONG_MENTIONS, SHORT_REQUESTS = 1000, 60


def measure(bench: Bench) -> None:
    print_table("Clients", [row for workload in WORKLOADS for row in _throughput(bench, *workload)])
    print_table("One mention behind a long request, in `balanced`", _behind_a_long_request(bench))


def _throughput(bench: Bench, mode: str, mentions: int, count: int) -> list[Row]:
    sources = cycle([(world.name, long_documents(world, mentions)) for world in bench.worlds])
    requests = [
        partial(bench.service.link, name, [as_sent(next(documents))], mode=mode)
        for name, documents in islice(sources, bench.scaled(count))
    ]
    runs = defaultdict(list)
    for clients in (*CLIENTS, *reversed(CLIENTS)):  # So that a drift in the machine's speed favours neither.
        runs[clients].append(timed(send_all, requests, clients))
    rows: list[Row] = []
    speeds = []
    for clients, own in runs.items():
        latencies = [latency for outcome, _ in own for latency in outcome.seconds]
        failures = sum(outcome.failures for outcome, _ in own)
        speeds.append(mentions * len(latencies) / sum(seconds for _, seconds in own))
        name = f"`{mode}`, {mentions} a request"
        figures = {"Clients": clients, "Mentions/s": speeds[-1], "Over one client": speeds[-1] / speeds[0]}
        rows.append({"": name, **figures, **_latencies(latencies), "Failures": failures})
    return rows


def _behind_a_long_request(bench: Bench) -> list[Row]:
    world, mentions = bench.worlds[0], bench.scaled(LONG_MENTIONS)
    link = partial(bench.service.link, world.name, mode="balanced")
    short = [[as_sent(document)] for document in short_documents(world, bench.scaled(SHORT_REQUESTS))]
    alone, behind = [timed(link, documents)[1] for documents in short], []
    with ThreadPoolExecutor() as threads:
        long = threads.submit(timed, link, [as_sent(next(long_documents(world, mentions)))])
        time.sleep(0.05)  # So that it arrives first.
        for documents in short:
            if not long.done():
                behind.append(timed(link, documents)[1])
    times = {"Alone": alone, "Behind it": behind, f"The long one, of {mentions:,} mentions": [long.result()[1]]}
    return [{"": name, "Requests": len(seconds), **_latencies(seconds)} for name, seconds in times.items()]


def _latencies(seconds: list[float]) -> Row:
    return {"Median, ms": 1000 * float(np.median(seconds)), "Slowest, ms": 1000 * max(seconds)} if seconds else {}
