"""How much of real programs' memory cost gets a type, how often that is wrong, and how fast."""

import json
from pathlib import Path
from typing import Any

from measure import (MEMORY_EVENTS, PROGRAMS, Bench, Command, interpreter,
                     print_comparison_heading, print_heading, print_race, print_row)


def share(part: int, whole: int, digits: int = 1) -> str:
    return f"{100 * part / max(whole, 1):.{digits}f}%"


def cost(entries: list[Any]) -> int:
    return sum(sum(entry["period"]) for entry in entries)


def wrong_answers(checks: list[Any]) -> list[str]:
    totals = [[sum(check[unit][count] for check in checks) for count in ("wrong", "answered")]
              for unit in ("samples", "instructions")]
    return [f"{share(wrong, answered, 2)} of {answered:,}" for wrong, answered in totals]


def coverage(bench: Bench, recording: str) -> list[str]:
    report = bench.report("-i", recording, "--data-type")
    types = report["types"]
    whole = cost(types) + cost([rest for rest in report["untyped"] if rest["reason"] != "stack"])
    with_members = [found for found in types if found["members"]]
    return [share(cost(types), whole), share(cost(with_members), whole)]


def build_programs(bench: Bench, folder: Path) -> dict[str, Command]:
    """The larger workloads. Those that are in `folder` already are left as they are."""
    programs = {"interpreter.py": interpreter(4)}
    folder.mkdir(parents=True, exist_ok=True)
    for source, compiler in (("containers.cpp", ["g++", "-std=c++17", "-O2"]),
                             ("containers.rs", ["rustc", "-O"])):
        program = folder / source.split(".")[1]
        if not program.exists():
            bench.compile(*compiler, "-g", PROGRAMS / source, "-o", program)
        programs[source] = [program]
    return programs


def run(bench: Bench) -> None:
    programs = build_programs(bench, bench.folder)

    print_heading("Types", "Program", "Typed", "With a member", "Wrong, by sample",
                  "Wrong, by instruction")
    checks = []
    for name, command in programs.items():
        bench.run([bench.prec, "-e", MEMORY_EVENTS, "-o", f"{name}.data", *command])
        checks.append(
            json.loads(bench.output(bench.build / "tests" / "hidden_variables", f"{name}.data")))
        print_row(name, *coverage(bench, f"{name}.data"), *wrong_answers(checks[-1:]))
    print_row("All three", "", "", *wrong_answers(checks))

    bench.record_for_both("types", "-F", "3999", *programs["interpreter.py"])
    print_comparison_heading("Speed of the data-type view")
    print_race("`--data-type`, CPython", bench.race(
        [bench.prep, "-i", "types.data", "--data-type"],
        [bench.perf, "annotate", "-i", "types.perf", "--stdio", "--data-type"], runs=15))
