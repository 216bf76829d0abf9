"""A service's memory under load: eight clients send short, long and raw texts to every world, in two modes.

It rises at first, until each thread's heap has held the largest request. Growth in the second half would be a leak.
"""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, takewhile

from harness.bench import Bench
from harness.load import send_all
from harness.tables import print_table
from harness.workloads import as_sent, joined, single_mentions

CLIENTS, READINGS = 8, 10
SIZE = "Service and worker, MB"


def measure(bench: Bench) -> None:
    service, requests, interval = bench.service, _requests(bench), bench.minutes / READINGS
    rows = [{"Minute": "0", SIZE: service.megabytes()}]
    for reading in range(1, READINGS + 1):
        end = time.monotonic() + 60 * interval
        answered, failures = send_all(takewhile(lambda _, end=end: time.monotonic() < end, requests), CLIENTS)
        figures = {SIZE: service.megabytes(), "Requests": len(answered), "Failures": failures}
        rows.append({"Minute": f"{reading * interval:g}", **figures})
    rows.append({"Minute": "Growth in the second half", SIZE: rows[-1][SIZE] - rows[READINGS // 2][SIZE]})
    print_table("Memory under load", rows)


def _requests(bench: Bench) -> Iterator[Callable[[], object]]:
    """No two have the same text, so anything that is kept by text would grow."""
    passages = {world.name: list(single_mentions(world.documents, context=150)) for world in bench.worlds}
    chooser = random.Random(0)
    for number in count():
        name = chooser.choice(list(passages))
        document = joined(chooser.choices(passages[name], k=chooser.choice((1, 1, 8, 64))))
        sent = as_sent(document) | {"text": f"{document.text}Note{number}"}
        if chooser.random() < 0.2:
            del sent["mentions"]
        yield partial(bench.service.link, name, [sent], mode=chooser.choice(("fast", "balanced")))
