"""How often --fail-on-slowdown is right. Arguments: [PAIRS] [busy]."""

import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import threading
from contextlib import contextmanager
from typing import Any, Iterator, Sequence

from measure import COMPILE, WORKLOADS, Bench, Command, print_heading, print_row

RUNS = 20
DRAWS = 200
PROGRAM = "./fixed_work"

# The base's recording, and the new one.
Pair = tuple[str, str]


@contextmanager
def neighbours(bench: Bench, count: int) -> Iterator[None]:
    """Each works and rests by turns, for up to about a second, as other jobs on a runner do."""
    done = threading.Event()

    def disturb(seed: int) -> None:
        pick = random.Random(seed)
        while not done.wait(pick.random() / 2):
            subprocess.check_call([PROGRAM, str(pick.randrange(6000))], cwd=bench.folder)

    threads = [threading.Thread(target=disturb, args=[seed]) for seed in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()


def calibrate(bench: Bench) -> tuple[str, str]:
    """The rounds that take half a second, and how much more of hash() makes them 10% slower."""
    bench.run([bench.prec, PROGRAM, "6000"])
    report = bench.report("--sort", "sym")
    [share] = [row["percent"][0] for row in report["rows"] if row["keys"]["sym"] == "hash"]
    return str(round(3000e9 / report["usage"]["cpu_time"])), f"{1000 / share:.1f}"


def record_pool(bench: Bench, name: str, count: int, rounds: str, *change: str) -> list[Pair]:
    bench.run([bench.prec, "--runs", str(count), "-o", name, PROGRAM, rounds,
               "--versus", PROGRAM, rounds, *change])
    return [(f"{name}/base/{run:03}.data", f"{name}/new/{run:03}.data")
            for run in range(1, count + 1)]


def judge(bench: Bench, pairs: Sequence[Pair], limit: str = "3") -> Any:
    command: Command = [bench.prep, "--format", "json", "--sort", "sym"]
    for base, new in pairs:
        command += ["--diff", base, new]
    done = subprocess.run([*command, "--fail-on-slowdown", limit], cwd=bench.folder,
                          capture_output=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr.decode())
    return json.loads(done.stdout)


def tally(gates: Sequence[Any]) -> str:
    judged = [gate for gate in gates if "detectable_percent" in gate]
    refusals = f", and {len(gates) - len(judged)} refused" if len(judged) < len(gates) else ""
    return f"{sum(gate['failed'] for gate in judged)} of {len(gates)}{refusals}"


def could_see(gates: Sequence[Any]) -> str:
    return f"{statistics.median(gate.get('detectable_percent', math.inf) for gate in gates):.1f}%"


def print_rates(bench: Bench, title: str, pool: list[Pair], is_symmetric: bool = False) -> None:
    """If both sides are the same program, each pair of a draw is also swapped at random."""
    pick = random.Random(0)
    windows = [pool[start:start + RUNS] for start in range(len(pool) - RUNS + 1)]
    draws = [[(new, base) if is_symmetric and pick.random() < 0.5 else (base, new)
              for base, new in pick.sample(pool, RUNS)] for _ in range(DRAWS)]
    gates = [[judge(bench, pairs)["gates"][0] for pairs in trials] for trials in (windows, draws)]
    tripped = [gate for trials in gates for gate in trials if gate["failed"]]
    named = sum(bool(gate["rows"]) and gate["rows"][0]["name"].startswith("hash ")
                for gate in tripped)
    print_row(title, f"{judge(bench, pool)['diff']['totals'][0]['change_percent']:+.1f}%",
              *map(tally, gates), could_see(gates[0]), f"{named} of {len(tripped)}")


def print_unpaired_rate(bench: Bench, pool: list[Pair]) -> None:
    """All of one side's runs, and then all of the other's, in either order."""
    runs = [base for base, _ in pool]
    halves = [(runs[start:start + RUNS], runs[start + RUNS:start + 2 * RUNS])
              for start in range(len(runs) - 2 * RUNS + 1)]
    gates = [judge(bench, list(zip(*sides)))["gates"][0]
             for both in halves for sides in (both, both[::-1])]
    if gates:
        print_row("None, not in turns", "", tally(gates), "", could_see(gates), "")


def print_counted(bench: Bench) -> None:
    print_heading("Slowdowns, by callgrind, with a limit of 0.5%", "Change", "Measured", "Trips")
    for name, change in ("base", "0"), ("same", "0"), ("slower", "1"):
        bench.run(["valgrind", "--tool=callgrind", "--dump-instr=yes", "--cache-sim=yes",
                   f"--callgrind-out-file={name}.cg", PROGRAM, "100", change])
        if name != "base":
            report = judge(bench, [("base.cg", f"{name}.cg")], "0.5")
            print_row(f"{change}%", f"{report['diff']['totals'][0]['change_percent']:+.2f}%",
                      "yes" if report["gates"][0]["failed"] else "no")


def run(bench: Bench) -> None:
    count = next((int(word) for word in bench.arguments if word.isdigit()), 60)
    bench.compile(*COMPILE, WORKLOADS / "fixed_work.c", "-o", PROGRAM)
    rounds, more = calibrate(bench)
    with neighbours(bench, 2 * len(os.sched_getaffinity(0)) if "busy" in bench.arguments else 0):
        same = record_pool(bench, "same", count, rounds)
        everywhere = record_pool(bench, "everywhere", count, rounds, "10")
        one = record_pool(bench, "one", count, rounds, more, "hash")
    print_heading(f"Slowdowns, from pools of {count} pairs", "Change", "Measured",
                  "Trips in windows", "Trips in draws", "Could see", "hash named first")
    print_rates(bench, "None", same, is_symmetric=True)
    print_unpaired_rate(bench, same)
    print_rates(bench, "10% slower everywhere", everywhere)
    print_rates(bench, "10% slower, all in hash", one)
    print_rates(bench, "9% faster", [(new, base) for base, new in everywhere])
    if shutil.which("valgrind"):
        print_counted(bench)
