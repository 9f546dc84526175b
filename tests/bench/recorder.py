"""What recording costs: in CPU time and memory, in lost samples, and in bytes."""

import os
import re
import shlex
import signal
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Callable, Sequence

from measure import (COMPILE, HIGH_RATE, PROGRAMS, WORKLOADS, Bench, Command, interpreter,
                     print_comparison, print_comparison_heading, print_race, print_row)

SHORT_RUN, LONG_RUN = 5, 120


@dataclass
class Outcome:
    cpu_seconds: float
    samples: int
    lost: int
    overflowed: bool
    size: int


def perf_record(perf: str) -> Command:
    return [perf, "record", "-z", "--no-bpf-event"]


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
    return Outcome(cpu_seconds, bench.samples("prec.data"),
                   bench.report("-i", "prec.data", "--sort", "comm")["lost"],
                   "overflowed" in bench.last_stderr(), bench.size("prec.data"))


def run_perf(bench: Bench, perf: str, options: Command, seconds: int) -> Outcome:
    cpu_seconds = recorder_cpu(bench, [*perf_record(perf), *options], seconds)
    stats = bench.output(perf, "report", "--stats", "-i", "perf.data")
    samples = re.findall(r" SAMPLE events: +(\d+)", stats)
    lost = re.findall(r"LOST_SAMPLES events: +(\d+)", stats.partition("cpu-clock stats")[2])
    return Outcome(cpu_seconds, int(samples[0]), sum(map(int, lost)), " LOST events" in stats,
                   bench.size("perf.data"))


def losses(runs: Sequence[Outcome]) -> str:
    lost = [one.lost for one in runs]
    overflows = sum(one.overflowed for one in runs)
    return f"{statistics.median(lost):,.0f} ({max(lost):,}); {overflows} of {len(runs)}"


def median(runs: Sequence[Outcome], figure: Callable[[Outcome], float]) -> float:
    return statistics.median(map(figure, runs))


def cpu(runs: Sequence[Outcome]) -> float:
    return median(runs, lambda one: one.cpu_seconds)


def compare(bench: Bench, what: str, ours: Command, theirs: Command, seconds: int,
            runs: int) -> list[Sequence[Outcome]]:
    """Returns the runs of prec, and then those of each perf."""
    turns = [[run_prec(bench, ours, seconds),
              *(run_perf(bench, perf, theirs, seconds) for perf in bench.perfs)]
             for _ in range(runs)]
    tools: list[Sequence[Outcome]] = list(zip(*turns))
    pair = tools[0], min(tools[1:], key=cpu)
    print_race(f"CPU time, {what}, {seconds} s", [cpu(tool) for tool in pair])
    print_row("Samples lost: median (most); overflows", *map(losses, pair), "")
    own_size, their_size = (median(tool, lambda one: one.size / one.samples) for tool in pair)
    print_comparison("File size, a sample", own_size, their_size, "bytes")
    return tools


def steady_state(bench: Bench) -> None:
    fast: Command = ["-F", str(HIGH_RATE)]
    short = compare(bench, "40 kHz", fast, fast, SHORT_RUN, runs=5)
    long = compare(bench, "40 kHz", fast, fast, LONG_RUN, runs=1)
    own, *theirs = (1e9 * (cpu(after) - cpu(before))
                    / (after[0].samples - median(before, lambda one: one.samples))
                    for before, after in zip(short, long))
    print_comparison("CPU time for each further sample", own, min(theirs), "ns")


def start_held_build(bench: Bench, compiler: str) -> "subprocess.Popen[bytes]":
    """Two jobs at a time, from when its standard input ends."""
    jobs = [shlex.join([compiler, "-std=c++17", "-w", *map(str, COMPILE[1:]), "-c", str(source)])
            for source in (PROGRAMS / "containers.cpp", WORKLOADS / "exact" / "cases.cpp")]
    script = "read; " + "".join(f"{job} && {job} & " for job in jobs) + "wait -n && wait -n"
    return subprocess.Popen(["bash", "-c", script], cwd=bench.folder, stdin=subprocess.PIPE)


def watch_build(bench: Bench, compiler: str, scope: str) -> None:
    """All record the same build at once, since -a also samples whatever else is running."""
    commands: list[Command] = [[bench.prec], *map(perf_record, bench.perfs)]
    outputs = [bench.folder / f"{compiler}{scope}-{i}.data" for i in range(len(commands))]
    with start_held_build(bench, compiler) as build:
        options = ["-q", "-e", "cpu-clock", scope, *([str(build.pid)] if scope == "-p" else [])]
        recorders = [subprocess.Popen([*command, *options, "-o", output], cwd=bench.folder,
                                      env=bench.environment)
                     for command, output in zip(commands, outputs)]
        try:
            while not all(output.exists() and output.stat().st_size for output in outputs):
                if any(recorder.poll() is not None for recorder in recorders):
                    sys.exit(f"a recorder failed with {scope}")
                time.sleep(0.1)
            build.communicate()
        finally:
            # Popen.send_signal() would reap one that has ended, and lose its usage.
            for recorder in recorders:
                if recorder.returncode is None:
                    os.kill(recorder.pid, signal.SIGINT)
    if build.returncode:
        sys.exit(f"the build by {compiler} failed")
    usages = [os.wait4(recorder.pid, 0)[2] for recorder in recorders]
    own, *others = ((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024) for usage in usages)
    cpu_seconds, peaks = zip(own, min(others))
    print_race(f"CPU time, a build by {compiler}, `{scope}`", list(cpu_seconds))
    print_comparison("Its peak memory", peaks[0], peaks[1], "MiB")


def ping_pong(bench: Bench) -> None:
    bench.compile(*COMPILE, WORKLOADS / "recording" / "ping_pong.c", "-o", "ping_pong")
    cpus = sorted(map(str, os.sched_getaffinity(0)))
    for where, allowed in ("any CPU", ",".join(cpus)), ("one CPU", cpus[0]):
        shares = []
        for _ in range(5):
            bench.run([bench.prec, "-g", "--off-cpu", "taskset", "-c", allowed, "./ping_pong",
                       "200000"])
            lost = bench.report("-i", "prec.data", "--sort", "comm")["lost"]
            shares.append(lost / (lost + bench.samples("prec.data")))
        print_row(f"Lost by `-g --off-cpu` in a ping-pong on {where}: median (most)",
                  f"{statistics.median(shares):.2%} ({max(shares):.2%})", "", "")


def run(bench: Bench) -> None:
    prec, prep = (shlex.quote(str(tool)) for tool in (bench.prec, bench.prep))

    print_comparison_heading("The recorder", "The faster perf")
    steady_state(bench)
    compare(bench, "whole stacks at 4 kHz", ["-F", "3999", "-g"],
            ["-F", "3999", "--call-graph", "dwarf"], SHORT_RUN, runs=3)
    for compiler in "g++", "clang++":
        for scope in "-p", "-a":
            watch_build(bench, compiler, scope)
    ping_pong(bench)
    empty_runs: list[Command] = [
        ["sh", "-c", f"{perf} record --no-bpf-event true && {perf} report"]
        for perf in map(shlex.quote, bench.perfs)]
    own, *theirs = bench.race(["sh", "-c", f"{prec} true && {prep} prec.data"], *empty_runs,
                              runs=21)
    print_race("`prec true`, then `prep`", [own, min(theirs)])
