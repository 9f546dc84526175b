"""What applying the advice gains, and how often the growth gate is right."""

import subprocess

from measure import MEMORY_EVENTS, WORKLOADS, Bench, Command, print_heading, print_row

COMPILE: Command = ["gcc", "-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{WORKLOADS}"]
TRIALS = 20


def run_advice(bench: Bench) -> None:
    print_heading("Advice", "Workload", "Size", "Hot lines", "Before", "After", "Speed-up")
    for name in "scattered", "neighbours", "holes":
        source = WORKLOADS / "layout" / f"{name}.c"
        bench.compile(*COMPILE, source, "-o", "before")
        bench.run([bench.prec, "-e", MEMORY_EVENTS, "./before"])
        [advice] = bench.report("--advise")["advice"]
        bench.run([bench.prep, "--advise", "-o", "advised.h"])
        bench.compile(*COMPILE, f'-DADVISED="{bench.folder}/advised.h"', source, "-o", "after")
        before, after = bench.race(["./before"], ["./after"], runs=3)
        print_row(f"`{name}.c`",
                  *(f"{advice['before'][it]} to {advice['after'][it]}"
                    for it in ("size", "hot_lines")),
                  f"{before:.2f} s", f"{after:.2f} s", f"{before / after:.1f}")


def trips(bench: Bench, trial: int, percent: int) -> bool:
    """Each build has another build-id, and its functions lie elsewhere."""
    for name, share, address in ("base", 30, 1 + trial), ("new", percent, 100 + trial):
        bench.compile(*COMPILE, WORKLOADS / "shares.c", "-no-pie",
                      f"-Wl,-Ttext-segment={address << 22:#x}", "-o", "shares")
        bench.run([bench.prec, "-o", f"{name}.data", "./shares", str(share)])
    gate: Command = [bench.prep, "new.data", "--diff", "base.data", "--fail-on-growth", "5"]
    done = subprocess.run(gate, cwd=bench.folder, capture_output=True)
    if done.returncode > 1:
        done.check_returncode()
    return done.returncode == 1


def run_gates(bench: Bench) -> None:
    print_heading("Gates", "Change", "Alarms")
    for title, percent in ("None", 30), ("15 points", 45):
        alarms = sum(trips(bench, trial, percent) for trial in range(TRIALS))
        print_row(title, f"{alarms} of {TRIALS}")
