"""How much of real programs' memory cost gets a type, and how often that is wrong.

    ./dev bench types [-- 'COMMAND ARGUMENT...'...]

With no commands, it runs the project's larger workloads. Members are checked in each program that
was compiled through operands.py.
"""

import shlex
from pathlib import Path
from typing import Any

import operands
from measure import MEMORY_EVENTS, PROGRAMS, Bench, Command, interpreter, print_heading, print_row


def share(part: int, whole: int, digits: int = 1) -> str:
    return f"{100 * part / max(whole, 1):.{digits}f}%"


def cost(entries: list[Any]) -> int:
    return sum(sum(entry["period"]) for entry in entries)


def coverage(bench: Bench, recording: str) -> list[str]:
    report = bench.report("-i", recording, "--data-type")
    types = report["types"]
    whole = cost(types) + cost([rest for rest in report["untyped"] if rest["reason"] != "stack"])
    with_members = [found for found in types if found["members"]]
    return [share(cost(types), whole), share(cost(with_members), whole)]


def given_programs(commands: list[str]) -> dict[str, Command]:
    """They run in another folder, so words that name files are made whole paths."""
    programs: dict[str, Command] = {}
    for words in map(shlex.split, commands):
        name = Path(words[0]).name
        programs[f"{name}-{len(programs) + 1}" if name in programs else name] = [
            Path(word).absolute() if Path(word).is_file() else word for word in words]
    return programs


def build_programs(bench: Bench, folder: Path) -> dict[str, Command]:
    """The larger workloads. Those that are in `folder` already are left as they are."""
    programs = {"interpreter.py": interpreter(4)}
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "cpp").exists():
        bench.compile(Path(operands.__file__), "g++", "-std=c++17", "-O2", "-g", "-c",
                      PROGRAMS / "containers.cpp", "-o", "containers.o")
        bench.compile("g++", "containers.o", "-o", folder / "cpp")
    if not (folder / "rs").exists():
        bench.compile("rustc", "-O", "-g", PROGRAMS / "containers.rs", "-o", folder / "rs")
    if not (folder / "go").exists():
        bench.compile("go", "build", "-o", folder / "go", PROGRAMS / "containers.go")
    return programs | {f"containers.{suffix}": [folder / suffix] for suffix in ("cpp", "rs", "go")}


def differing(check: operands.Comparison) -> str:
    count = len(check.differences)
    return f"{share(count, check.compared, 2)} of {check.compared:,}" if check.compared else ""


def print_types(bench: Bench, programs: dict[str, Command]) -> None:
    total = operands.Comparison(0, [])

    print_heading("Types", "Program", "Typed", "With a member", "Members that differ from gcc's")
    for name, command in programs.items():
        bench.run([bench.prec, "-e", f"{MEMORY_EVENTS}:u", "-o", f"{name}.data", *command])
        check = operands.compare(bench.report("-i", f"{name}.data", "--annotate"),
                                 Path(command[0]).resolve())
        total.compared += check.compared
        total.differences += check.differences
        print_row(name, *coverage(bench, f"{name}.data"), differing(check))
    print_row("All", "", "", differing(total))
    if total.differences:
        print_heading("Members that differ", "Function", "Address", "prep", "gcc")
    for it in total.differences:
        print_row(it.function, it.address, f"`{it.ours}`", f"`{it.theirs}`")


def run(bench: Bench) -> None:
    print_types(bench, given_programs(bench.arguments) or build_programs(bench, bench.folder))
