"""Types over all the memory instructions of one program, built for each architecture.

    ./dev bench ports [-- SOURCE... FLAG...]

Nothing runs: a made-up profile, in callgrind's format, names each function once.
"""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import data_types
import operands
from measure import PROGRAMS, Bench, print_heading, print_row

PREFIXES = {"x86-64": "x86_64-linux-gnu-", "arm64": "aarch64-linux-gnu-"}


def build(bench: Bench, name: str, words: list[str]) -> Path:
    sources = [Path(word).absolute() for word in words if not word.startswith("-")]
    flags = [word for word in words if word.startswith("-")]
    compiler = PREFIXES[name] + ("gcc" if sources[0].suffix == ".c" else "g++")
    objects = [f"{name}-{number}.o" for number in range(len(sources))]
    for source, made in zip(sources, objects):
        bench.compile(Path(operands.__file__), compiler, "-O2", "-g", "-w", *flags, "-c", source,
                      "-o", made)
    bench.compile(compiler, *objects, "-o", name, "-lm")
    return bench.folder / name


def annotate_all(bench: Bench, program: Path) -> Any:
    symbols = re.findall(r"(?m)^0*(\w+) \w+ [TtW] (\S+)$", bench.output("nm", "-S", program))
    costs = "".join(f"fn={name}\n0x{address} 1\n" for address, name in symbols)
    profile = program.with_suffix(".out")
    profile.write_text(f"# callgrind format\npositions: instr\nevents: Ir\nob={program}\n{costs}"
                       f"totals: {len(symbols)}\n")
    return bench.report("-i", profile, "--annotate")


def outcomes(annotation: Any) -> Counter[str]:
    return Counter("typed" if "type" in line else line["untyped"]
                   for function in annotation["functions"] for line in function["instructions"]
                   if "type" in line or "untyped" in line)


def run(bench: Bench) -> None:
    print_heading("Ports", "Built for", "Accesses", "Typed", "Members that differ from gcc's")
    for name in PREFIXES:
        program = build(bench, name, bench.arguments or [str(PROGRAMS / "containers.cpp")])
        annotation = annotate_all(bench, program)
        counts = outcomes(annotation)
        whole = counts.total() - counts["stack"] - counts["generated"]
        print_row(name, f"{whole:,}", data_types.share(counts["typed"], whole),
                  data_types.differing(operands.compare(annotation, program)))
