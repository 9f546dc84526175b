"""What sampling by ptrace costs a program."""

import os
import statistics

from measure import MEMORY_EVENTS, Bench, Command, print_heading, print_row

PAIRS = 13
FIXED_WORK = """
import time
start, table = time.perf_counter(), {}
for i in range(10_000_000):
    table[i & 65535] = table.get(i * 7 & 65535, 0) + i
print(time.perf_counter() - start)
"""


def slowdown(bench: Bench, prefix: Command, options: Command) -> str:
    work: Command = ["/usr/bin/python3.11", "-c", FIXED_WORK]
    ratios = [float(bench.output(*prefix, bench.prec, "-q", "--sampler", "ptrace", *options, *work))
              / float(bench.output(*prefix, *work)) for _ in range(PAIRS)]
    return f"{100 * (statistics.median(ratios) - 1):.1f}%"


def run(bench: Bench) -> None:
    one_cpu: Command = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    rows: dict[str, Command] = {"`cpu-clock`": [],
                                "Memory events and `-g`": ["-g", "-e", MEMORY_EVENTS]}
    print_heading("Without privileges", "Events", "With a CPU to spare", "On one CPU")
    for title, options in rows.items():
        print_row(title, slowdown(bench, [], options), slowdown(bench, one_cpu, options))
