"""Whole stacks without frame pointers: their size, and the speed of the reports on them."""

from measure import Bench, Command, interpreter, print_comparison_heading, print_race, print_row


def percent_reaching_start(bench: Bench, recording: str) -> float:
    lines = bench.output(bench.prep, "-i", recording, "--format", "folded").splitlines()
    stacks = [line.rsplit(" ", 1) for line in lines]
    whole = sum(int(period) for stack, period in stacks if stack.split(";")[1] == "_start")
    return 100 * whole / sum(int(period) for _, period in stacks)


def run(bench: Bench) -> None:
    bench.run([bench.prec, "-e", "cpu-clock", "-g", "-o", "own.data", *interpreter(5)])
    bench.record_for_both("stacks", "-F", "3999", "--call-graph", "dwarf", *interpreter(5))
    bench.record_for_both("lines", "-F", "3999", *interpreter(5))
    report: Command = [bench.perf, "report", "--stdio"]

    print_comparison_heading("Stacks")
    print_row("Stacks that reach `_start`", f"{percent_reaching_start(bench, 'own.data'):.2f}%",
              "", "")
    print_race("Call trees, with inlines", bench.race(
        [bench.prep, "-i", "stacks.data", "--children", "-g"],
        [*report, "-i", "stacks.perf", "--children", "--inline"], runs=3))
    print_race("`--sort srcline`", bench.race(
        [bench.prep, "-i", "lines.data", "--sort", "srcline"],
        [*report, "-i", "lines.perf", "--sort", "srcline"], runs=3))
