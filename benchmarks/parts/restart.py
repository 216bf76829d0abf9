"""From starting a service that has run before to its first link, against loading the same model with transformers."""

import subprocess
import sys
from statistics import median

from harness.bench import Bench
from harness.clocks import timed
from harness.tables import print_table

ROUNDS = 2
STOCK = "import os, sys, torch, transformers; transformers.AutoModel.from_pretrained(sys.argv[1]); os._exit(0)"


def measure(bench: Bench) -> None:
    service, command = bench.service, [sys.executable, "-c", STOCK, str(bench.linker.model.base)]
    ours, theirs = [], []
    for _ in range(bench.scaled(ROUNDS)):
        service.stop()
        theirs.append(timed(subprocess.run, command, check=True, capture_output=True)[1])
        ours.append(timed(service.start)[1] + timed(service.load, bench.worlds[0].name)[1])
    for world in bench.worlds:
        service.load(world.name)
    times = {"A restart's first link": ours, "`import torch, transformers` and loading the model": theirs}
    print_table("Restart", [{"": name, "Median, s": median(own), "Least, s": min(own)} for name, own in times.items()])
