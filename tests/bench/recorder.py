"""What recording costs: in CPU time, in lost samples, in bytes, and for a command that is empty."""

import re
import shlex
import statistics
import subprocess
from dataclasses import dataclass
from typing import Callable, Sequence

from measure import (HIGH_RATE, Bench, Command, interpreter, print_comparison,
                     print_comparison_heading, print_race, print_row)


@dataclass
class Outcome:
    cpu_seconds: float
    lost: int
    overflowed: bool
    bytes_a_sample: float


def recorder_cpu(bench: Bench, recorder: Command, seconds: int) -> float:
    """Attaches, so that the workload's own time is not the recorder's."""
    with subprocess.Popen(interpreter(10 * seconds), stdout=subprocess.DEVNULL) as workload:
        try:
            return bench.run([*recorder, "-e", "cpu-clock", "-p", str(workload.pid),
                              "sleep", str(seconds)]).cpu_seconds
        finally:
            workload.kill()


def run_prec(bench: Bench, options: Command, seconds: int) -> Outcome:
    cpu_seconds = recorder_cpu(bench, [bench.prec, *options], seconds)
    return Outcome(cpu_seconds, bench.report("--sort", "comm")["lost"],
                   "overflowed" in bench.last_stderr(),
                   bench.size("prec.data") / bench.samples("prec.data"))


def run_perf(bench: Bench, options: Command, seconds: int) -> Outcome:
    cpu_seconds = recorder_cpu(
        bench, [bench.perf, "record", "-z", "--no-bpf-event", *options], seconds)
    stats = bench.output(bench.perf, "report", "--stats", "-i", "perf.data")
    lost = re.findall(r"LOST_SAMPLES events: +(\d+)", stats.partition("cpu-clock stats")[2])
    return Outcome(cpu_seconds, sum(map(int, lost)), " LOST events" in stats,
                   bench.size("perf.data") / bench.perf_samples("perf.data"))


def losses(runs: Sequence[Outcome]) -> str:
    lost = [one.lost for one in runs]
    overflows = sum(one.overflowed for one in runs)
    return f"{statistics.median(lost):,.0f} ({max(lost):,}); {overflows} of {len(runs)}"


def compare(bench: Bench, what: str, ours: Command, theirs: Command, seconds: int,
            runs: int) -> None:
    turns = [(run_prec(bench, ours, seconds), run_perf(bench, theirs, seconds))
             for _ in range(runs)]

    def medians(figure: Callable[[Outcome], float]) -> list[float]:
        return [statistics.median(map(figure, tool)) for tool in zip(*turns)]

    print_race(f"CPU time, {what}, {seconds} s", medians(lambda one: one.cpu_seconds))
    print_row("Samples lost: median (most); overflows", *map(losses, zip(*turns)), "")
    own_size, their_size = medians(lambda one: one.bytes_a_sample)
    print_comparison("File size, a sample", own_size, their_size, "bytes")


def run(bench: Bench) -> None:
    prec, prep, perf = (shlex.quote(str(tool)) for tool in (bench.prec, bench.prep, bench.perf))

    print_comparison_heading("The recorder")
    fast: Command = ["-F", str(HIGH_RATE)]
    for seconds, runs in (5, 11), (30, 3), (120, 1):
        compare(bench, "40 kHz", fast, fast, seconds, runs)
    compare(bench, "whole stacks at 4 kHz", ["-F", "3999", "-g"],
            ["-F", "3999", "--call-graph", "dwarf"], seconds=5, runs=3)
    print_race("`prec true`, then `prep`", bench.race(
        ["sh", "-c", f"{prec} true && {prep}"],
        ["sh", "-c", f"{perf} record --no-bpf-event true && {perf} report"], runs=21))
