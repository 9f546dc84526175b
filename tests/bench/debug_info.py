"""The reports that read debug info: against the faster perf, and against what they build on."""

from measure import PROGRAMS, Bench, Command, interpreter, print_heading, print_row

RUNS = 11


def least(bench: Bench, *commands: Command, runs: int = RUNS) -> list[tuple[float, float]]:
    """The least wall time and CPU time of each, in milliseconds. They take turns."""
    turns = [[bench.run(command) for command in commands] for _ in range(runs)]
    return [(1000 * min(run.seconds for run in usages),
             1000 * min(run.cpu_seconds for run in usages)) for usages in zip(*turns)]


def both(times: tuple[float, float]) -> str:
    return f"{times[0]:,.0f} ms, {times[1]:,.0f} ms"


def ratios(a: tuple[float, float], b: tuple[float, float]) -> str:
    return f"{a[0] / b[0]:.1f}, {a[1] / b[1]:.1f}"


def race_perf(bench: Bench, what: str, name: str, ours: str, theirs: str) -> None:
    version, faster = bench.faster_perf(*theirs.split(), "--stdio", "-i", f"{name}.perf")
    own, other = least(bench, [bench.prep, "-i", f"{name}.data", *ours.split()], faster)
    print_row(what, both(own), f"{version}: {both(other)}", ratios(other, own))


def race_own(bench: Bench, what: str, work: str, yardstick: str) -> None:
    times = least(bench, [bench.prep, *work.split()], [bench.prep, *yardstick.split()], runs=5)
    print_row(what, *map(both, times), ratios(*times))


def run(bench: Bench) -> None:
    bench.record_for_both("flat", "-F", "3999", *interpreter(4))
    bench.record_for_both("stacks", "-F", "3999", "--call-graph", "dwarf", *interpreter(5))
    print_heading("Debug info: wall time, CPU time", "Work", "prep", "The faster perf",
                  "perf / ours")
    race_perf(bench, "`--data-type`", "flat", "--data-type", "annotate --data-type")
    race_perf(bench, "`--sort srcline`", "flat", "--sort srcline", "report --sort srcline")
    race_perf(bench, "Call trees, with inlines", "stacks", "--children -g",
              "report --children --inline")

    bench.run([bench.prec, "-g", "-o", "compile.data", "clang++", "-O2", "-g", "-c",
               PROGRAMS / "containers.cpp"])
    print_heading("Against simpler work", "Work", "It", "The simpler", "Ratio")
    race_own(bench, "`--diff --data-type` of one binary; one side",
             "--diff stacks.data flat.data --data-type", "flat.data --data-type")
    race_own(bench, "`--pack` of a compile; `--annotate`",
             "compile.data --pack packed.data", "compile.data --annotate")
    race_own(bench, "A table from that pack; unpacked", "packed.data", "compile.data")
