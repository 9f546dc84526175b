"""How well the timer's estimate of miss time agrees with callgrind's counts, line by line.

    ./dev bench misses [-- 'COMMAND ARGUMENT...'...]

With no commands, it runs the project's larger workloads. If $CALLGRIND_FILES names a folder,
callgrind's counts are kept there, as PROGRAM.cg, and those that are there already are used.
"""

import os
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from data_types import build_programs, given_programs
from measure import MEMORY_EVENTS, Bench, Command, print_heading, print_row

RATE = 9999
WORST = 10
RARELY = 1000  # a line that misses L1 less than once in so many accesses doesn't miss


@dataclass
class Line:
    """Times are in percent of the run."""

    memory_time: float = 0
    miss_time: float = 0
    accesses: int = 0
    l1_misses: int = 0
    l2_misses: int = 0

    @property
    def misses(self) -> bool:
        return self.accesses > 0 and self.l1_misses * RARELY >= self.accesses


def l2_cache(bench: Bench) -> str:
    """As --LL takes it. callgrind needs a number of sets that is a power of two."""
    size, ways, line = (int(bench.output("getconf", f"LEVEL2_CACHE_{it}"))
                        for it in ("SIZE", "ASSOC", "LINESIZE"))
    if not size or not line:
        sys.exit("the size of this machine's L2 is not known")
    sets = 1 << (size // line // (ways or 16)).bit_length() - 1
    return f"{size // line // sets * sets * line},{size // line // sets},{line}"


def rows_by_line(bench: Bench, path: Path) -> list[tuple[str, Any, dict[str, int]]]:
    """Each line's name, its row, and its period for each event."""
    report = bench.report(path, "--sort", "srcline", "--header")
    for name, why in report["header"][0].items():
        if name.startswith("unmatched:"):
            sys.exit(f"{path} is out of date, so remove it: {name} {why}")
    events = [event["name"].split(":")[0] for event in report["events"]]
    return [(row["keys"]["srcline"], row, dict(zip(events, row["period"])))
            for row in report["rows"] if ":" in row["keys"]["srcline"]]


def add_counts(bench: Bench, name: str, command: Command, lines: dict[str, Line]) -> None:
    path = Path(os.environ.get("CALLGRIND_FILES", bench.folder)).resolve() / f"{name}.cg"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        bench.run(["valgrind", "--tool=callgrind", "--dump-instr=yes", "--cache-sim=yes",
                   f"--LL={l2_cache(bench)}", f"--callgrind-out-file={unfinished}", *command])
        unfinished.rename(path)
    for where, _, counts in rows_by_line(bench, path):
        lines[where].accesses += counts["Dr"] + counts["Dw"]
        lines[where].l1_misses += counts["D1mr"] + counts["D1mw"]
        lines[where].l2_misses += counts["DLmr"] + counts["DLmw"]


def add_times(bench: Bench, command: Command, lines: dict[str, Line]) -> None:
    bench.run([bench.prec, "-e", f"{MEMORY_EVENTS}:u", "-F", str(RATE), *command])
    rows = rows_by_line(bench, bench.folder / "prec.data")
    # A tick may be both a load and a store. A row with no stores has the plain rate of exchange.
    percent, period = max((row["time_percent"], sum(periods.values()))
                          for _, row, periods in rows if not periods["mem-stores"])
    for where, row, periods in rows:
        lines[where].memory_time += row["time_percent"] - periods["other"] * percent / period
        lines[where].miss_time += row["miss_percent"]


def worst(lines: dict[str, Line], cost: Callable[[Line], float]) -> list[str]:
    return sorted((where for where in lines if cost(lines[where])),
                  key=lambda where: (-cost(lines[where]), where))[:WORST]


def share(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}%" if whole else "none"


def print_agreement(name: str, lines: dict[str, Line]) -> None:
    # Under valgrind, libc picks other routines, so callgrind never saw some lines.
    counted = {where: line for where, line in lines.items() if line.accesses}
    missing = [line for line in counted.values() if line.misses]
    hitting = {where: line for where, line in counted.items() if not line.misses}
    miss_time = sum(line.miss_time for line in counted.values())
    agreed = (set(worst(lines, lambda line: line.miss_time)) &
              set(worst(lines, lambda line: line.l2_misses)))
    print_row(name, f"{miss_time:.1f}%",
              share(sum(line.miss_time for line in hitting.values()), miss_time),
              f"{len(agreed)} of {WORST}",
              share(sum(line.miss_time for line in missing),
                    sum(line.memory_time for line in missing)),
              f"{sum(line.miss_time for line in lines.values()) - miss_time:.1f}%",
              " ".join(worst(hitting, lambda line: line.miss_time)[:1]))


def run(bench: Bench) -> None:
    print_heading("Misses", "Program", "Miss time", "Of it, on lines that don't miss",
                  "Worst lines shared", "Kept, on lines that miss", "Miss time not counted",
                  "Worst line that doesn't miss")
    kept = os.environ.get("CALLGRIND_FILES")
    programs = given_programs(bench.arguments) or build_programs(
        bench, Path(kept).resolve() if kept else bench.folder)
    programs.pop("containers.go", None)  # its collector makes no two runs alike
    for name, command in programs.items():
        lines: dict[str, Line] = defaultdict(Line)
        add_counts(bench, name, command, lines)
        add_times(bench, command, lines)
        print_agreement(name, lines)
