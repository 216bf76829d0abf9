"""What a text ten times as long costs, through HTTP: ten texts, one to a request, against the same ten as one text."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from harness.bench import Bench
from harness.clocks import typical
from harness.tables import print_table
from harness.workloads import Json, as_sent, joined, long_documents
from worldlink.index.document import LabelledDocument

TIMES = 10
MENTIONS = {"fast": 20, "balanced": 10}
"""Of each short text."""


def _raw(document: LabelledDocument) -> Json:
    return {"text": document.text}


def _one_by_one(link: Callable[[list[Json]], object], documents: list[Json]) -> None:
    for document in documents:
        link([document])


def measure(bench: Bench) -> None:
    rows, world = [], bench.worlds[0]
    for mode, mentions in MENTIONS.items():
        link = partial(bench.service.link, world.name, mode=mode)
        parts = list(islice(long_documents(world, bench.scaled(mentions)), TIMES))
        whole = joined(parts)
        for name, form in (("mentions given", as_sent), ("raw", _raw)):
            calls = {
                "tenths": partial(_one_by_one, link, list(map(form, parts))),
                "whole": partial(link, [form(whole)]),
            }
            seconds = typical(calls)
            short, long = seconds["tenths"] / TIMES, seconds["whole"]
            times = {"A tenth, ms": 1000 * short, "The whole, ms": 1000 * long, "Ratio": long / short}
            rows.append({"": f"`{mode}`, {name}", "Characters": len(whole.text), **times})
    print_table(f"A text ten times as long, in {world.name}", rows)
