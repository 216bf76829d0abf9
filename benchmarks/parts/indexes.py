"""Onboarding, linking, an edit and a short adaptation, on the embedded index and on a search server if one is given.

An edit is timed until it is acknowledged, and until a link shows it, since the serving process applies it on the next
link. A search server that has just started is several times slower until Java has compiled it, so run this twice.
"""

from statistics import fmean, median

import peers
from harness.bench import Bench
from harness.clocks import timed
from harness.service import Service, running
from harness.tables import print_table
from harness.workloads import as_name
from parts.linking import accuracy, speed, through_http
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.modes import CANDIDATES

MENTIONS, EDITS, ADAPT_SECONDS = 150, 20, 15


def measure(bench: Bench) -> None:
    servers = {"Embedded": None} | ({"Search server": bench.search_server} if bench.search_server else {})
    columns = {}
    for name, server in servers.items():
        with running(server) as service:
            columns[name] = _figures(bench, service)
    columns["bm25"] = {"Onboarding, s a world": fmean(timed(peers.bm25, w.entities)[1] for w in bench.worlds)}
    rows = [{"": row} | {name: own.get(row) for name, own in columns.items()} for row in columns["Embedded"]]
    print_table("Indexes", rows)


def _figures(bench: Bench, service: Service) -> dict[str, object]:
    service.onboard("warm-up", bench.worlds[0].entities[:100])  # The worker starts after the service.
    onboarding = [service.onboard(world.name, world.entities) for world in bench.worlds]
    figures: dict[str, object] = {"Onboarding, s a world": fmean(onboarding)}
    for world in bench.worlds:
        service.load(world.name)
    for mode in ("fast", "balanced"):
        runs = [through_http(service, mode, w, w.sample(bench.scaled(MENTIONS)).documents) for w in bench.worlds]
        figures |= {f"`{mode}`, top-1": accuracy(runs), f"`{mode}`, mentions/s": speed(runs)}
    by_size = sorted(bench.worlds, key=lambda world: len(world.entities))
    for world in {world.name: world for world in (by_size[0], by_size[-1])}.values():
        times = [_edit_and_link(service, world, number) for number in range(bench.scaled(EDITS))]
        edit, both = (1000 * median(column) for column in zip(*times, strict=True))
        among = f"among {len(world.entities):,} entities"
        figures |= {f"An edit {among}, ms": edit, f"An edit and its link {among}, ms": both}
    return figures | _adaptation(service, by_size[0], bench.scaled(ADAPT_SECONDS))


def _edit_and_link(service: Service, world: LabelledWorld, number: int) -> tuple[float, float]:
    old = world.entities[number % len(world.entities)]
    entity = {"id": f"edit {number}", "title": f"{old.title} Mk{number}", "description": old.description}
    _, editing = timed(service.post, f"/worlds/{world.name}/entities", {"entities": [entity]})
    (mention,), linking = timed(service.link, world.name, [as_name(entity["title"])], mode="fast", top_k=CANDIDATES)
    if entity["id"] not in [candidate["id"] for candidate in mention["candidates"]]:
        raise SystemExit(f"The link after an edit did not find {entity['title']!r}.")
    return editing, editing + linking


def _adaptation(service: Service, world: LabelledWorld, allowed: int) -> dict[str, object]:
    request = {"max_seconds": allowed, "activate": "always"}
    job, seconds = timed(service.post, f"/worlds/{world.name}/adapt?wait=true", request)
    if job["status"] != "succeeded":
        raise SystemExit(f"The adaptation did not succeed: {job}")
    return {
        f"Adapting {world.name} with `max_seconds` {allowed}, s": seconds,
        "The first link after it, s": timed(service.load, world.name)[1],
    }
