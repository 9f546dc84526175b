"""What sampling by ptrace costs a program."""

import os
import statistics

from measure import MEMORY_EVENTS, Bench, Command, print_heading, print_row

PAIRS = 60
# Each lap has dozens of stops. Laps are short, so that some escape the machine's other jobs.
LAPS = """
import time
table = dict.fromkeys(range(4096), 0)
for lap in range(8):
    start = time.perf_counter()
    for i in range(400_000):
        table[i & 4095] = table.get(i * 7 & 4095, 0) % 1000 + i
    print(time.perf_counter() - start)
"""


def slowdown(bench: Bench, prefix: Command, options: Command) -> str:
    """Compares the first deciles of the laps."""
    work: Command = ["/usr/bin/python3.11", "-c", LAPS]
    sampler: Command = [bench.prec, "-q", "--sampler", "ptrace", *options]
    sampled: list[float] = []
    alone: list[float] = []
    for _ in range(PAIRS):
        sampled += map(float, bench.output(*prefix, *sampler, *work).split())
        alone += map(float, bench.output(*prefix, *work).split())
    ratio = statistics.quantiles(sampled, n=10)[0] / statistics.quantiles(alone, n=10)[0]
    return f"{100 * (ratio - 1):.1f}%"


def run(bench: Bench) -> None:
    one_cpu: Command = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    rows: dict[str, Command] = {"`cpu-clock`": [],
                                "Memory events and `-g`": ["-g", "-e", MEMORY_EVENTS]}
    print_heading("Without privileges", "Events", "With a CPU to spare", "On one CPU")
    for title, options in rows.items():
        print_row(title, slowdown(bench, [], options), slowdown(bench, one_cpu, options))
