"""The memory of a service with many small worlds, each of which has been linked to."""

import random

from harness.bench import Bench
from harness.service import running
from harness.tables import print_table
from harness.workloads import as_name
from worldlink.app.settings import Settings

WORLDS, ENTITIES = 200, 200


def measure(bench: Bench) -> None:
    count, default = bench.scaled(WORLDS), Settings.model_fields["loaded_worlds"].default
    marks, rows = {1, default, count}, []
    with running(loaded_worlds=count) as service:
        for number in range(1, count + 1):
            source = bench.worlds[number % len(bench.worlds)].entities
            entities = random.Random(number).sample(source, min(ENTITIES, len(source)))
            service.onboard(f"world-{number}", entities)
            service.link(f"world-{number}", [as_name(entity.title) for entity in entities[:16]], mode="fast")
            if number in marks:
                name = f"{number} (as many as stay loaded by default)" if number == default else str(number)
                rows.append({"Worlds loaded": name, "Service and worker, MB": service.megabytes()})
    print_table(f"Worlds of {ENTITIES} entities, with `WORLDLINK_LOADED_WORLDS={count}`", rows)
