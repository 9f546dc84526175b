"""Whole stacks without frame pointers."""

from measure import Bench, interpreter, print_heading, print_row


def percent_reaching_start(bench: Bench, recording: str) -> float:
    lines = bench.output(bench.prep, "-i", recording, "--format", "folded").splitlines()
    stacks = [line.rsplit(" ", 1) for line in lines]
    whole = sum(int(period) for stack, period in stacks if stack.split(";")[1] == "_start")
    return 100 * whole / sum(int(period) for _, period in stacks)


def run(bench: Bench) -> None:
    bench.run([bench.prec, "-e", "cpu-clock", "-g", "-o", "own.data", *interpreter(5)])
    print_heading("Stacks", "Work", "prec and prep")
    print_row("Stacks that reach `_start`", f"{percent_reaching_start(bench, 'own.data'):.2f}%")
