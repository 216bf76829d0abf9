"""Times worldlink and its peers, on services that it starts itself, and prints Markdown tables.

    python benchmarks/run.py WORLD_DIR... [--parts linking interfaces] [--scale 5] [--plot PATH]

On two idle cores, five worlds take about ten minutes, and `memory` its own --minutes. worldlink keeps no answer from
one call to the next, but for the command line's names, which are not used here.
"""

import gc
import sys
from importlib import import_module
from pathlib import Path

from harness.arguments import add_search_server, parser_for
from harness.bench import Bench
from harness.clocks import timed
from harness.workloads import read_worlds

PARTS = ("linking", "interfaces", "finding", "indexes", "clients", "length", "worlds", "restart", "memory")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="files of benchmarks/parts")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of every sample")
    parser.add_argument("--plot", type=Path, metavar="PATH", help="where `linking` draws accuracy against speed")
    parser.add_argument("--minutes", type=float, default=10, help="of load, in `memory`")
    add_search_server(parser)
    options = parser.parse_args()
    if options.plot and not options.plot.parent.is_dir():
        parser.error(f"there is no folder {options.plot.parent} for the plot")
    worlds = read_worlds(options.worlds)
    with Bench(worlds, options.scale, options.search_server, options.plot, options.minutes) as bench:
        for part in options.parts:
            measure = import_module(f"parts.{part}").measure
            gc.freeze()  # Else a search of these modules and worlds for garbage is charged to whichever call it meets.
            _, seconds = timed(measure, bench)
            print(f"{part} took {seconds:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
