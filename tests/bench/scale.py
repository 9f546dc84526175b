"""How time and memory grow when one thing at a time is made ten times as large."""

import json
from typing import Any

from measure import PROGRAMS, WORKLOADS, Bench, Command, print_heading, print_row

PYTHON = "/usr/bin/python3.11"
MANY_FUNCTIONS = 1_000_000
MIB = 1 << 20


def simulate(bench: Bench, program: str = PYTHON, cpus: int = 2, seconds: int = 10,
             processes: int = 2, functions: int = 0, depth: int = 0) -> Any:
    sizes = map(str, (cpus, seconds, processes, functions, depth))
    return json.loads(bench.output(
        bench.build / "tests" / "simulated_machine", program, "prec.data", *sizes))


def cost_of_report(bench: Bench, *words: str) -> tuple[float, float]:
    command: Command = [bench.prep, "--stdio", *words]
    return bench.race(command, runs=3)[0], bench.peak_mib(command)


def print_growth(what: str, usual: tuple[float, float], large: tuple[float, float]) -> None:
    costs = (f"{1000 * seconds:,.0f} ms, {mib:,.0f} MiB" for seconds, mib in (usual, large))
    print_row(what, *costs, f"{large[0] / usual[0]:.1f}, {large[1] / usual[1]:.1f}")


def grow(bench: Bench, what: str, report: str, usual: dict[str, Any],
         large: dict[str, Any]) -> Any:
    recordings, reports = [], []
    for sizes in usual, large:
        cost = simulate(bench, **sizes)
        recordings.append((cost["draining"] + cost["resolving"], cost["peak_mib"]))
        reports.append(cost_of_report(bench, *report.split()))
    print_growth(f"{what}: recording", *recordings)
    print_growth(f"`{report}`", *reports)
    return cost


def build_many_functions(bench: Bench, count: int) -> str:
    with open(bench.folder / "many.s", "w") as source:
        source.write(".globl _start\n_start:\n")
        for number in range(count):
            name = f"function_{number * 7919 % count}"
            source.write(f".type {name},@function\n{name}: mov (%rdi),%rax; ret\n"
                         f".size {name},4\n")
    bench.compile("gcc", "-nostdlib", "-static", "many.s", "-o", f"many{count}")
    return str(bench.folder / f"many{count}")


def grow_debug_info(bench: Bench) -> None:
    """The workload is linked with copies of a large C++ unit, each with all its symbols local."""
    bench.compile("g++", "-std=c++17", "-O2", "-g", "-c", PROGRAMS / "containers.cpp",
                  "-o", "all.o")
    bench.compile("objcopy", "--remove-section=.group", "--wildcard", "--localize-symbol=*",
                  "all.o", "unit.o")
    bench.compile("gcc", "-O2", "-g", "-c", WORKLOADS / "list_walk.c", "-o", "walk.o")
    for hot, what in ("walk.o", "A binary"), ("all.o", "C++"):
        costs: dict[str, list[tuple[float, float]]] = {"--data-type": [], "--sort srcline": []}
        sizes = []
        for copies in 200, 2000:
            bench.compile("g++", "-fuse-ld=lld", *["unit.o"] * copies, hot, "-o", "large")
            sizes.append(bench.size("large") // MIB)
            bench.run([bench.prec, "-e", "cpu-clock", "./large"])
            for report, found in costs.items():
                found.append(cost_of_report(bench, *report.split()))
        for report, found in costs.items():
            print_growth(f"{what} of {sizes[0]} and {sizes[1]} MiB: `{report}`", *found)


def run(bench: Bench) -> None:
    print_heading("Growth", "Work", "Usual", "Ten times that", "Growth in time, in memory")
    grow(bench, "10,000 and 100,000 processes", "--sort pid,sym",
         {"processes": 10_000}, {"processes": 100_000, "seconds": 100})
    grow(bench, "100,000 and a million functions", "--sort sym", *(
        {"program": build_many_functions(bench, count), "functions": count,
         "seconds": count // 7000} for count in (MANY_FUNCTIONS // 10, MANY_FUNCTIONS)))
    grow(bench, "Stacks 100 and 1,000 deep", "--children -g",
         {"depth": 100, "seconds": 3}, {"depth": 1000, "seconds": 3})
    grow_debug_info(bench)
    grow(bench, "One minute and ten, with 100 new processes a second", "--sort cpu,sym",
         {"seconds": 60, "processes": 6000}, {"seconds": 600, "processes": 60_000})
    seconds = 4
    cost = grow(bench, "26 and 256 CPUs", "--sort cpu,pid,sym", *(
        {"cpus": cpus, "processes": cpus, "seconds": seconds} for cpus in (26, 256)))
    print(f"\nAt 256 CPUs, draining takes {cost['draining'] / seconds:.0%} of a core, and each of"
          f" {cost['lanes']} resolvers {cost['resolving'] / seconds / cost['lanes']:.0%}.")
