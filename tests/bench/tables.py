"""The nested report of millions of samples, from prec.data and from perf.data."""

import sys

from measure import (HIGH_RATE, Bench, Command, busy_interpreters, print_comparison,
                     print_comparison_heading, print_race, print_row)

NESTED = ["--stdio", "--sort", "cpu,pid,sym"]


def compare(bench: Bench, wanted: int, runs: int) -> None:
    samples = bench.record_for_both(
        "nested", "-F", str(HIGH_RATE), "--sample-cpu",
        *busy_interpreters(1.12 * wanted, HIGH_RATE))
    if samples < wanted:
        sys.exit(f"only {samples} samples: is the machine busy?")
    ours: Command = [bench.prep, "-i", "nested.data", *NESTED]
    direct: Command = [bench.prep, "-i", "nested.perf", *NESTED]
    perf, theirs = bench.faster_perf("report", "-i", "nested.perf", "--hierarchy", *NESTED)
    own_time, direct_time, their_time = bench.race(ours, direct, theirs, runs=runs)

    print_comparison_heading(f"Tables of {wanted:,} samples", perf)
    print_row("Samples", f"{samples:,}", f"{samples:,}", "")
    print_race("Nested report", [own_time, their_time])
    print_comparison("Its peak memory", bench.peak_mib(ours), bench.peak_mib(theirs), "MiB")
    print_race("Nested report of the `perf.data`", [direct_time, their_time])


def run(bench: Bench) -> None:
    compare(bench, 2_000_000, runs=7)


def run_large(bench: Bench) -> None:
    compare(bench, 20_000_000, runs=3)
