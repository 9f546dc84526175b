"""Usage: run.py BUILD [NAME...] [-- ARGUMENT...]

Runs the named benchmarks, or all; see ../BENCHMARKS.md.
"""

import sys
import tempfile
from pathlib import Path

import advice
import browser
import data_types
import debug_info
import gates
import misses
import ports
import recorder
import runtimes
import scale
import slowdown
import stacks
import tables
import tarball
import traced
import views
from measure import Bench

BENCHMARKS = {"traced": traced.run, "runtimes": runtimes.run,
              "tables": tables.run, "large": tables.run_large, "recorder": recorder.run,
              "types": data_types.run, "stacks": stacks.run, "scale": scale.run,
              "browser": browser.run, "advice": advice.run, "gates": gates.run,
              "slowdown": slowdown.run, "misses": misses.run, "tarball": tarball.run,
              "debug-info": debug_info.run, "views": views.run, "ports": ports.run}


def main() -> None:
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    names = sys.argv[2:end] or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"no benchmark is called {unknown.pop()}; there are: {' '.join(BENCHMARKS)}")
    for name in names:
        with tempfile.TemporaryDirectory(prefix="prec-bench-") as folder:
            BENCHMARKS[name](Bench(Path(sys.argv[1]).resolve(), Path(folder), sys.argv[end + 1:]))


if __name__ == "__main__":
    main()
