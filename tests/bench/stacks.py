"""Whole stacks without frame pointers: their size, and the speed of the reports on them."""

from measure import (Bench, Command, interpreter, print_comparison, print_comparison_heading,
                     print_race, print_row)

SAMPLING: Command = ["-q", "-e", "cpu-clock", "-F", "3999"]


def percent_reaching_start(bench: Bench, recording: str) -> float:
    lines = bench.output(bench.prep, "-i", recording, "--format", "folded").splitlines()
    stacks = [line.rsplit(" ", 1) for line in lines]
    whole = sum(int(period) for stack, period in stacks if stack.split(";")[1] == "_start")
    return 100 * whole / sum(int(period) for _, period in stacks)


def run(bench: Bench) -> None:
    workload = interpreter(5)
    record: Command = [bench.perf, "record", *SAMPLING]
    bench.run([bench.prec, *SAMPLING, "-g", "-o", "stacks.data", *workload])
    bench.run([*record, "--call-graph", "dwarf", "-o", "stacks.perf", *workload])
    bench.run([bench.prec, *SAMPLING, "-o", "lines.data", *workload])
    bench.run([*record, "-o", "lines.perf", *workload])
    report: Command = [bench.perf, "report", "--stdio"]

    print_comparison_heading("Stacks")
    print_row("Stacks that reach `_start`", f"{percent_reaching_start(bench, 'stacks.data'):.2f}%",
              "", "")
    print_row("Samples lost", str(bench.report("-i", "stacks.data")["lost"]), "", "")
    print_comparison("File size, a sample",
                     bench.size("stacks.data") / bench.samples("stacks.data"),
                     bench.size("stacks.perf") / bench.perf_samples("stacks.perf"), "bytes")
    print_race("Call trees, with inlines", bench.race(
        [bench.prep, "-i", "stacks.data", "--children", "-g"],
        [*report, "-i", "stacks.perf", "--children", "--inline"], runs=3))
    print_race("`--sort srcline`", bench.race(
        [bench.prep, "-i", "lines.data", "--sort", "srcline"],
        [*report, "-i", "lines.perf", "--sort", "srcline"], runs=3))
