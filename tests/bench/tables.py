"""The nested report of two million samples, and the size of their file."""

import os
import shlex
import sys

from measure import (Bench, Command, interpreter, print_comparison, print_comparison_heading,
                     print_race, print_row)

RATE = 40000
WANTED = 2_000_000
NESTED = ["--stdio", "--sort", "cpu,pid,sym"]


def busy_interpreters(samples: int) -> Command:
    """One for each CPU, up to four, for long enough to give that many samples and some more."""
    copies = min(len(os.sched_getaffinity(0)), 4)
    one = shlex.join(map(str, interpreter(round(1.12 * samples / RATE / copies, 1))))
    return ["sh", "-c", f"{one} & " * copies + "wait"]


def run(bench: Bench) -> None:
    sampling: Command = ["-q", "-e", "cpu-clock", "-F", str(RATE)]
    workload = busy_interpreters(WANTED)
    bench.run([bench.prec, *sampling, "-o", "nested.data", *workload])
    bench.run([bench.perf, "record", *sampling, "--sample-cpu", "-o", "nested.perf", *workload])
    samples, perf_samples = bench.samples("nested.data"), bench.perf_samples("nested.perf")
    if min(samples, perf_samples) < WANTED:
        sys.exit(f"only {samples} and {perf_samples} samples: is the machine busy?")
    ours: Command = [bench.prep, "-i", "nested.data", *NESTED]
    theirs: Command = [bench.perf, "report", "-i", "nested.perf", "--hierarchy", *NESTED]

    print_comparison_heading("Tables")
    print_row("Samples", f"{samples:,}", f"{perf_samples:,}", "")
    print_race("Nested report", bench.race(ours, theirs))
    print_comparison("Its peak memory", bench.peak_mib(ours), bench.peak_mib(theirs), "MiB")
    print_race("Nested report of the perf.data",
               bench.race([bench.prep, "-i", "nested.perf", *NESTED], theirs))
    print_comparison("File size, a sample", bench.size("nested.data") / samples,
                     bench.size("nested.perf") / perf_samples, "bytes")
