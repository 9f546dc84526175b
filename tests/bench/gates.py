"""How often the growth gate is right."""

import subprocess

from measure import COMPILE, WORKLOADS, Bench, Command, print_heading, print_row

TRIALS = 20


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


def run(bench: Bench) -> None:
    print_heading("Gates", "Change", "Alarms")
    for title, percent in ("None", 30), ("15 points", 45):
        alarms = sum(trips(bench, trial, percent) for trial in range(TRIALS))
        print_row(title, f"{alarms} of {TRIALS}")
