"""What recording costs: in CPU time, in lost samples, in bytes, and for a command that is empty."""

import re
import shlex
import statistics
import subprocess

from measure import (HIGH_RATE, Bench, Command, interpreter, print_comparison,
                     print_comparison_heading, print_race, print_row)

SECONDS = 5
RUNS = 3


def recorder_cpu(bench: Bench, recorder: Command) -> float:
    """Attaches, so that the workload's own time is not the recorder's."""
    with subprocess.Popen(interpreter(10 * SECONDS), stdout=subprocess.DEVNULL) as workload:
        try:
            return bench.run(
                [*recorder, "-p", str(workload.pid), "sleep", str(SECONDS)]).cpu_seconds
        finally:
            workload.kill()


def lost_by_perf(bench: Bench) -> int:
    stats = bench.output(bench.perf, "report", "--stats", "-i", "perf.data")
    lines = re.findall(r"LOST_SAMPLES events: +(\d+)", stats.partition("cpu-clock stats")[2])
    return sum(map(int, lines))


def compare(bench: Bench, what: str, rate: int, ours: Command, theirs: Command) -> None:
    sampling: Command = ["-q", "-e", "cpu-clock", "-F", str(rate)]
    own_times, their_times, own_lost, their_lost = [], [], 0, 0
    for _ in range(RUNS):
        own_times.append(recorder_cpu(bench, [bench.prec, *sampling, *ours]))
        own_lost += bench.report("--sort", "comm")["lost"]
        their_times.append(recorder_cpu(
            bench, [bench.perf, "record", "-z", "--no-bpf-event", *sampling, *theirs]))
        their_lost += lost_by_perf(bench)
    print_race(f"CPU time, {what}", [statistics.median(own_times), statistics.median(their_times)])
    print_row("Samples lost", f"{own_lost:,}", f"{their_lost:,}", "")
    print_comparison("File size, a sample", bench.size("prec.data") / bench.samples("prec.data"),
                     bench.size("perf.data") / bench.perf_samples("perf.data"), "bytes")


def run(bench: Bench) -> None:
    prec, prep, perf = (shlex.quote(str(tool)) for tool in (bench.prec, bench.prep, bench.perf))

    print_comparison_heading("The recorder")
    compare(bench, "40 kHz", HIGH_RATE, [], [])
    compare(bench, "whole stacks at 4 kHz", 3999, ["-g"], ["--call-graph", "dwarf"])
    print_race("`prec true`, then `prep`", bench.race(
        ["sh", "-c", f"{prec} true && {prep}"],
        ["sh", "-c", f"{perf} record --no-bpf-event true && {perf} report"], runs=21))
