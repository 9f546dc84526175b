"""Runs and times the tools under comparison, and prints the results as a Markdown table."""

import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "tests" / "workloads"
PROGRAMS = WORKLOADS / "programs"
MEMORY_EVENTS = "{mem-loads,mem-stores}"

HIGH_RATE = 40000

Command = list[Union[str, Path]]
COMPILE: Command = ["gcc", "-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{WORKLOADS}"]


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float


def interpreter(seconds: float) -> Command:
    return ["/usr/bin/python3.11", PROGRAMS / "interpreter.py", str(seconds)]


def busy_interpreters(samples: float, rate: int) -> Command:
    """One for each CPU, up to four, for long enough to give that many samples."""
    copies = min(len(os.sched_getaffinity(0)), 4)
    one = shlex.join(map(str, interpreter(round(samples / rate / copies, 1))))
    return ["sh", "-c", f"{one} & " * copies + "wait"]


def find_perf() -> str:
    """Debian 12's own perf is 6.1, which has no data-type profiling."""
    builder = ROOT.parent / "shared" / "peer" / "build-perf"
    perf = os.environ.get("PERF") or shutil.which("perf")
    if perf and re.search(r"version 6\.12\b", subprocess.getoutput(f"'{perf}' --version")):
        return perf
    if builder.exists():
        return subprocess.check_output(["bash", builder], text=True).strip()
    sys.exit("the benchmarks compare with perf 6.12: set PERF to the path of one")


def find_newest_perf() -> list[str]:
    """Later versions are far faster at some work, and slower at other."""
    if perf := os.environ.get("NEWEST_PERF"):
        return [perf]
    finder = ROOT.parent / "shared" / "peer" / "newest-perf"
    if finder.exists():
        return [subprocess.check_output(["bash", finder], text=True).strip()]
    return []


class Bench:
    def __init__(self, build: Path, folder: Path, arguments: Sequence[str] = ()) -> None:
        self.build = build
        self.folder = folder
        self.arguments = list(arguments)
        self.prec = build / "bin" / "prec"
        self.prep = build / "bin" / "prep"
        # perf would otherwise fill a cache in the home folder, and ask debuginfod servers.
        self.environment = {**os.environ, "HOME": str(folder), "DEBUGINFOD_URLS": ""}

    @cached_property
    def perf(self) -> str:
        return find_perf()

    @cached_property
    def perfs(self) -> list[str]:
        return [self.perf, *find_newest_perf()]

    def output(self, *command: Union[str, Path]) -> str:
        return subprocess.check_output(command, cwd=self.folder, env=self.environment, text=True)

    def compile(self, *command: Union[str, Path]) -> None:
        subprocess.check_call(command, cwd=self.folder)

    def report(self, *words: Union[str, Path]) -> Any:
        return json.loads(self.output(self.prep, "--format", "json", *words))

    def samples(self, recording: str) -> int:
        events = self.report("-i", recording, "--sort", "comm")["events"]
        return sum(event["samples"] for event in events)

    def perf_samples(self, recording: str) -> int:
        found = re.search(r"SAMPLE events: +(\d+)",
                          self.output(self.perf, "report", "--stats", "-i", recording))
        return int(found[1]) if found else 0

    def record_for_both(self, name: str, *words: Union[str, Path]) -> int:
        """Has perf write NAME.perf, converts that to NAME.data, and counts the samples."""
        self.run([self.perf, "record", "--no-bpf-event", "-e", "cpu-clock", "-o", f"{name}.perf",
                  *words])
        self.run([self.prep, "-i", f"{name}.perf", "--convert", f"{name}.data"])
        samples = self.samples(f"{name}.data")
        if samples != self.perf_samples(f"{name}.perf"):
            sys.exit(f"perf doesn't count {samples} samples in {name}.perf")
        return samples

    def size(self, name: str) -> int:
        return (self.folder / name).stat().st_size

    def run(self, command: Command) -> Usage:
        started = time.perf_counter()
        with open(self.folder / "stderr", "w") as stderr:
            process = subprocess.Popen(command, cwd=self.folder, env=self.environment,
                                       stdout=subprocess.DEVNULL, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{command} exited {process.returncode}\n{self.last_stderr()}")
        return Usage(seconds, usage.ru_utime + usage.ru_stime)

    def last_stderr(self) -> str:
        return (self.folder / "stderr").read_text(errors="replace")

    def peak_mib(self, command: Command) -> float:
        """A child of this script would report the script's own memory, if that is the larger."""
        self.run(["/usr/bin/time", "-f", "%M", "-o", "peak", *command])
        return int((self.folder / "peak").read_text()) / 1024

    def race(self, *commands: Command, runs: int = 7) -> list[float]:
        """The median seconds of each, run in turns. The median also hides the first, cold run."""
        turns = [[self.run(command).seconds for command in commands] for _ in range(runs)]
        return [statistics.median(times) for times in zip(*turns)]

    def faster_perf(self, *words: str) -> tuple[str, Command]:
        """Its name and its command. By wall time, as CPU time leaves out 6.12's addr2line."""
        commands: list[Command] = [[perf, *words] for perf in self.perfs]
        faster = min(commands, key=lambda command: min(self.run(command).seconds for _ in (1, 2)))
        version = self.output(faster[0], "--version").split()[2]
        return "perf " + ".".join(version.split(".")[:2]), faster


def print_heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns))


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_comparison(what: str, ours: float, theirs: float, unit: str) -> None:
    """For a figure of which less is better."""
    print_row(what, f"{ours:,.{2 if ours < 10 else 1}f} {unit}", f"{theirs:,.1f} {unit}",
              f"{theirs / ours:.1f}")


def print_race(what: str, seconds: list[float]) -> None:
    print_comparison(what, 1000 * seconds[0], 1000 * seconds[1], "ms")


def print_comparison_heading(title: str, perf: str = "perf 6.12") -> None:
    print_heading(title, "Work", "prec and prep", perf, "perf / ours")
