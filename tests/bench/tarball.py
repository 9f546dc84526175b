"""The tarball's static programs against the ordinary build's, by CPU time.

An argument names a large recording for the table, which is otherwise made here.
"""

import statistics
from pathlib import Path
from typing import Callable

from measure import (HIGH_RATE, MEMORY_EVENTS, Bench, busy_interpreters, interpreter,
                     print_heading, print_row)
from recorder import recorder_cpu
from tables import NESTED


def run(bench: Bench) -> None:
    bench.output("cmake", "--build", bench.build, "--target", "tarball")
    folders = bench.build / "packaging" / "bin", bench.build / "bin"

    def compare(what: str, runs: int, cpu_seconds: Callable[[Path], float]) -> None:
        turns = [[cpu_seconds(folder) for folder in folders] for _ in range(runs)]
        print_row(what, *(f"{1000 * statistics.median(side):,.1f} ms" for side in zip(*turns)),
                  f"{statistics.median(static / shared for static, shared in turns):.2f}")

    def compare_command(what: str, runs: int, tool: str, *words: str) -> None:
        compare(what, runs, lambda folder: bench.run([folder / tool, *words]).cpu_seconds)

    large = bench.arguments[0] if bench.arguments else "large.data"
    if not bench.arguments:
        bench.run([bench.prec, "-e", "cpu-clock", "-F", str(HIGH_RATE), "-o", large,
                   *busy_interpreters(1_000_000, HIGH_RATE)])
    bench.run([bench.prec, "-e", MEMORY_EVENTS, "-o", "types.data", *interpreter(3)])

    print_heading("The tarball", "CPU time", "Tarball", "Ordinary build", "Ratio")
    compare_command("`prep --version`", 101, "prep", "--version")
    compare_command("`prec true`", 21, "prec", "true")
    compare_command(f"Nested report of {bench.samples(large):,} samples", 41,
                    "prep", large, *NESTED)
    compare_command("`--data-type` on CPython", 15, "prep", "types.data", "--data-type")
    compare("The recorder, 40 kHz, 2 s", 9,
            lambda folder: recorder_cpu(bench, [folder / "prec", "-F", str(HIGH_RATE)], 2))
