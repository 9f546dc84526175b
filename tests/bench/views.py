"""Every view and format on a small and a large input; then the inputs that are hard for some.

Usage: ./dev bench views [-- 'SMALL COMMAND' 'LARGE COMMAND']
"""

import importlib
import os
import shutil
import sys
import time

from browser import browsing, status_mib
from measure import (COMPILE, HIGH_RATE, MEMORY_EVENTS, PROGRAMS, ROOT, WORKLOADS, Bench, Command,
                     interpreter, print_heading, print_row)

# @ stands for the input's name.
VIEWS = """\
@.data
@.data --sort cpu,pid,sym
@.data --sort srcline
@.data --sort type,member
@.data --sort mem,sym --order miss
@.data --sort cacheline
@.data --sort time,sym
@.data --symbols malloc
@.data --children
@.data --children -g
@.data --data-type
@.data --annotate
@.data --annotate --explain
@.data --contention
@.data --advise
@.data --summary
@.data --format json
@.data --format json --children -g
@.data --format json --data-type
@.data --format json --annotate
@.data --format csv
@.data --format markdown
@.data --format folded
@.data --format script
@.data --format pprof
@.data --format html
@.data --pack @.pack
@.pack
@.pack --data-type
@.data --fail-if sym=*alloc*>100
@.data --fail-if type=*>100
@.data --diff @.data --data-type
@.runs --diff @.runs
@.runs --diff @.runs --fail-on-growth 5
@.runs --diff @.runs --fail-on-slowdown 3
@.jit --sort srcline
@.jit --annotate
@.cg
@.cg --data-type
@.cg --annotate"""

HARD_VIEWS = """\
stacks.data --children
stacks.data --children -g
stacks.data --format folded
stacks.data --format pprof
stacks.data --format html
2M.data --contention
22M.data --contention
2M.data --format html
22M.data --format html
22M.data --data-type
compile.data --annotate
compile.data --annotate --format json
compile.data --pack compile.pack
compile.data
compile.pack"""

RUNS = 5
COMPILING = f"g++ -O2 -g -c {PROGRAMS}/containers.cpp"
MIXTURE = "; ".join(["./cpp; ./go; ./rust; ./sharing mutex", COMPILING,
                     " ".join(map(str, interpreter(4)))])
SCRIPTS = (f"require('{PROGRAMS}/recursion.js')",
           "for (let i = 0; i < 20000; i++) new Function('n', `let s = ${i};"
           " while (n--) s = (s * 31 + n) | 0; return s`)(10000)")
COUNTED: tuple[Command, Command] = (
    ["ls", "-l", "/usr/bin"], ["/usr/bin/python3.11", "-c", "import asyncio, decimal, unittest"])


def record(bench: Bench, name: str, rate: int, *words: str) -> None:
    bench.run([bench.prec, "-o", name, "-F", str(rate), *words])


def make_inputs(bench: Bench) -> None:
    os.environ["GOCACHE"] = str(bench.folder / "go-cache")
    bench.compile("g++", "-O2", "-g", PROGRAMS / "containers.cpp", "-o", "cpp")
    bench.compile("go", "build", "-o", "go", PROGRAMS / "containers.go")
    bench.compile("rustc", "-O", "-g", PROGRAMS / "containers.rs", "-o", "rust")
    bench.compile(*COMPILE, WORKLOADS / "layout/sharing.c", "-o", "sharing")
    inputs = zip(("small", "large"), (999, HIGH_RATE // 2), bench.arguments or ("./cpp", MIXTURE),
                 SCRIPTS, COUNTED)
    for name, rate, command, script, counted in inputs:
        record(bench, f"{name}.data", rate, "-g", "-e", MEMORY_EVENTS, "sh", "-c", command)
        record(bench, f"{name}.jit", rate, "-g", "node", "--perf-prof", "-e", script)
        bench.run(["valgrind", "--tool=callgrind", "--dump-instr=yes", "--cache-sim=yes",
                   f"--callgrind-out-file={name}.cg", *counted])
        (bench.folder / f"{name}.runs").mkdir()
        for run_number in range(RUNS):
            shutil.copy(bench.folder / f"{name}.data",
                        bench.folder / f"{name}.runs/{run_number}.data")


def lengthen(bench: Bench, source: str, name: str, samples: int) -> None:
    """Repeats the recording's batches."""
    sys.path.append(str(ROOT / "tests" / "e2e"))
    made, reader = map(importlib.import_module, ("made_recording", "spec_reader"))
    data = (bench.folder / source).read_bytes()
    version = data[len(b"PRECDATA")]
    *chunks, end = reader.chunks(data)
    batches = [(0, made.BATCH, payload) for _, kind, payload in [*chunks, end]
               if kind in (made.BATCH, made.END)]
    chunks += batches * (samples // bench.samples(source)) + [end]
    (bench.folder / name).write_bytes(made.file_header(version) + b"".join(
        made.chunk(kind, number, payload, version)
        for number, (_, kind, payload) in enumerate(chunks)))


def make_hard_inputs(bench: Bench) -> None:
    bench.compile(*COMPILE, WORKLOADS / "stacks/distinct.c", "-o", "distinct")
    record(bench, "stacks.data", HIGH_RATE, "-g", "./distinct", "12.5")
    record(bench, "short.data", HIGH_RATE, "-e", MEMORY_EVENTS, *map(str, interpreter(8)))
    lengthen(bench, "short.data", "2M.data", 2_200_000)
    lengthen(bench, "short.data", "22M.data", 22_000_000)
    record(bench, "compile.data", 3999, "-g", "clang++", *COMPILING.split()[1:])


def cost(bench: Bench, words: str) -> str:
    """The less of two runs. A gate may trip."""
    script = '/usr/bin/time -q -f %M -o peak "$@" >output; [ $? -le 1 ]'
    runs = [bench.run(["sh", "-c", script, "sh", bench.prep, *words.split()]) for _ in (1, 2)]
    peak = int((bench.folder / "peak").read_text()) / 1024
    return (f"{1000 * min(run.seconds for run in runs):,.0f}, "
            f"{1000 * min(run.cpu_seconds for run in runs):,.0f} ms; {peak:,.0f} MiB")


def browse(bench: Bench, name: str) -> list[str]:
    """Its start, the first unfolding of a function, and the first look at the types."""
    started = time.perf_counter()
    with browsing(bench, f"{name}.data") as browser:
        seconds = [time.perf_counter() - started]
        peaks = [status_mib(browser.process.pid, "VmHWM")]
        for key, shows in (b"\n", b"<-"), (b"T", b"next type"):
            seconds.append(browser.press(key, shows))
            peaks.append(status_mib(browser.process.pid, "VmHWM"))
    return [f"{1000 * wall:,.0f} ms; {peak:,.0f} MiB" for wall, peak in zip(seconds, peaks)]


def run(bench: Bench) -> None:
    names = "small", "large"
    make_inputs(bench)
    print_heading("Views: wall time, CPU time; peak memory", "Work",
                  *(f"{bench.samples(f'{name}.data'):,} samples" for name in names))
    for view in VIEWS.splitlines():
        print_row(f"`{view}`", *(cost(bench, view.replace("@", name)) for name in names))
    for row in zip(("The browser starts", "Its first unfolding", "Its first types"),
                   *(browse(bench, name) for name in names)):
        print_row(*row)
    make_hard_inputs(bench)
    print_heading(f"Hard inputs: {bench.samples('stacks.data'):,} stacks, and "
                  f"{bench.samples('22M.data'):,} samples", "Work", "Cost", "Output")
    for view in HARD_VIEWS.splitlines():
        print_row(f"`{view}`", cost(bench, view), f"{bench.size('output') / 1e6:.2f} MB")
