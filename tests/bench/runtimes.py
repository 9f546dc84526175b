"""The share of whole stacks and of named samples in each runtime, beside perf's best way."""

import os
import re
import shlex
import shutil
from typing import Iterator, NamedTuple

from measure import PROGRAMS, WORKLOADS, Bench, Command, interpreter, print_heading, print_row

RATE: Command = ["-e", "cpu-clock:u", "-F", "999"]
# A thread's first function, in C, in musl and in Go; or where frame pointers end in glibc.
ROOTS = re.compile(r"_start|_dl_start_user|(__GI_)?_*clone3?|start_thread"
                   r"|__libc_start_call_main"
                   r"|runtime\.(goexit|mstart|rt0_go|mcall|morestack|clone)(\.abi0)?")
NAMELESS = re.compile(r"\[(unknown|reused)\]|.*\+0x[0-9a-f]+$")


class Runtime(NamedTuple):
    title: str
    command: Command
    perf_way: str


def runtimes(bench: Bench) -> Iterator[Runtime]:
    """Leaves out those that are not installed. $PYTHON names a Python of 3.13 or later, and
    $CLANGXX a clang++ that has its symbols."""
    clang = shlex.split(os.environ.get("CLANGXX", "clang++"))
    once = shlex.join([*clang, "-O2", "-g", "-std=c++17", "-c", str(PROGRAMS / "containers.cpp")])
    yield Runtime("clang++ compiling", ["sh", "-c", " && ".join([once] * 8)], "dwarf,65528")
    os.environ["GOCACHE"] = str(bench.folder / "go-cache")
    bench.compile("go", "build", "-o", "go", WORKLOADS / "stacks/runtime.go")
    yield Runtime("Go, with garbage and cgo", ["./go"], "fp")
    bench.compile("musl-gcc", "-O2", "-static", "-fno-builtin", "-D_GNU_SOURCE", f"-I{WORKLOADS}",
                  "-I", WORKLOADS / "recording", WORKLOADS / "stacks/callers.c", "-o", "musl")
    yield Runtime("Static musl", ["./musl"], "dwarf")
    yield Runtime("Node", ["node", "--perf-basic-prof", PROGRAMS / "recursion.js"], "fp")
    if shutil.which("javac"):
        bench.compile("javac", "-d", ".", PROGRAMS / "Maps.java")
        yield Runtime("Java", ["java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit",
                               "-XX:+PreserveFramePointer", "Maps"], "fp")
    if python := os.environ.get("PYTHON"):
        yield Runtime("Python, `-X perf`", [python, "-X", "perf", *interpreter(2)[1:]], "dwarf")


def shares(stacks: list[tuple[list[str], int]]) -> list[str]:
    """Each stack is from the root in."""
    total = sum(count for _, count in stacks)
    whole = sum(count for frames, count in stacks if ROOTS.fullmatch(frames[0]))
    named = sum(count for frames, count in stacks if not NAMELESS.fullmatch(frames[-1]))
    return [f"{100 * whole / total:.1f}%", f"{100 * named / total:.1f}%"]


def own_stacks(bench: Bench, runtime: Runtime) -> list[tuple[list[str], int]]:
    bench.run([bench.prec, *RATE, "-g", *runtime.command])
    lines = bench.output(bench.prep, "--format", "folded", "--no-inline").splitlines()
    return [(stack.split(";")[1:], int(period))
            for stack, period in (line.rsplit(" ", 1) for line in lines)]


def perfs_stacks(bench: Bench, runtime: Runtime) -> list[tuple[list[str], int]]:
    bench.run([bench.perf, "record", "--no-bpf-event", *RATE, "--call-graph", runtime.perf_way,
               *runtime.command])
    text = bench.output(bench.perf, "script", "-F", "comm,ip,sym", "--no-inline", "--max-stack",
                        "1500")
    samples = [[line.split(None, 1)[-1] for line in sample.splitlines()[1:]]
               for sample in text.strip().split("\n\n")]
    return [(frames[::-1] or ["[unknown]"], 1) for frames in samples]


def run(bench: Bench) -> None:
    print_heading("Runtimes", "Program", "Whole", "Named", "perf: whole", "perf: named", "by")
    for runtime in runtimes(bench):
        print_row(runtime.title, *shares(own_stacks(bench, runtime)),
                  *shares(perfs_stacks(bench, runtime)), f"`{runtime.perf_way}`")
