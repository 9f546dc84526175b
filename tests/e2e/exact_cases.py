"""Compiles, runs and judges the cases in tests/workloads/exact.

Usage: exact_cases.py [FILTER]

Prints each case that isn't right, and the totals. FILTER keeps the builds whose name holds it,
such as "c++ clang", "-O0" or "btf", or else the cases whose name does.

A case is a function that takes a page fault at one access, whose member is known by construction.
Page faults have no skid, so any false answer is the analysis's own. The comments above the
function give labels of `prep --sort member`:

    Expect: LABEL   a right answer; there may be several
    Vague: LABEL    a true answer that says less than could be known
    Trap: LABEL     the truth, in a case where no answer is just as good

Every program also runs once with its pages left resident. A case that faults then too, or that
doesn't fault in the real run, is broken.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import workload_cache
from harness import PREC, PREP, TIMEOUT, WORKLOADS

SOURCES = WORKLOADS / "exact"
SUFFIXES = {"c": ".c", "c++": ".cpp", "rust": ".rs", "go": ".go"}
COMPILERS = {
    ("c", "gcc"): ["gcc", "-std=gnu11"],
    ("c", "clang"): ["clang", "-std=gnu11"],
    ("c++", "gcc"): ["g++", "-std=c++17"],
    ("c++", "clang"): ["clang++", "-std=c++17"],
}
VARIANTS = {
    "-O0": ["-O0"],
    "-O2": ["-O2"],
    "-O3": ["-O3"],
    "dwarf4": ["-O2", "-gdwarf-4"],
    "lto": ["-O2", "-flto"],
    "compressed": ["-O2", "-gz"],
    "split-dwarf": ["-O2", "-gsplit-dwarf"],
    "no-pie": ["-O2", "-fno-pie"],
    "dwz": ["-O2"],
    "debuglink": ["-O2"],
}
# These end up with BTF and no DWARF: from pahole, or with -gbtf from gcc itself.
BTF_VARIANTS = {
    "btf": ["-O2", "-g"],
    "btf-O0": ["-O0", "-g"],
    "btf-O3": ["-O3", "-g"],
    "gbtf": ["-O2", "-gbtf"],
    "gbtf-no-pie": ["-O2", "-gbtf", "-fno-pie"],
}
GO_VARIANTS = {"optimised": [], "unoptimised": ["-gcflags=-N -l"], "pie": ["-buildmode=pie"]}
PROGRAM = "cases"
LIBRARY = "libcases.so"
RECORDING = ["-q", "-e", "page-faults", "-c", "1"]
TRIPLETS = {"arm64": "aarch64-linux-gnu"}
LEAST_PERCENT_RIGHT = 95

# From best to worst. A trap that gets no false answer is avoided, and counts in no share.
VERDICTS = RIGHT, AVOIDED, VAGUE, UNKNOWN, WRONG, BROKEN = (
    "right", "avoided", "vague", "unknown", "wrong", "broken"
)

ANNOTATION = re.compile(r"\s*(?://|/\*) (Expect|Vague|Trap): (.*?)(?: \*/)?$")
DEFINITION = re.compile(r"(?:\bCASE\b[^(]*?|\bfn |\bfunc (?:\(.*?\) )?)(\w+)(?:<\w+>)?\(")


@dataclass(frozen=True)
class Case:
    name: str
    expected: tuple
    vague: tuple
    is_trap: bool


@dataclass(frozen=True)
class Build:
    language: str
    compiler: str
    variant: str
    machine: str = ""  # if it is not this one

    def __str__(self):
        return f"{self.language} {self.compiler} {self.variant}"

    def tool(self, name):
        """The command for a compiler or one of binutils."""
        if not self.machine:
            return [name]
        triplet = TRIPLETS[self.machine]
        return [name, f"--target={triplet}"] if "clang" in name else [f"{triplet}-{name}"]

    @property
    def is_default(self):
        return self.variant in ("-O2", "opt-level=3", "optimised")


@dataclass(frozen=True)
class Result:
    build: Build
    case: Case
    verdict: str
    actual: str

    def __str__(self):
        return (
            f"{self.verdict:8}{self.case.name} [{self.build}]: "
            f"expected {self.case.expected[0]}, got {self.actual}"
        )


BUILDS = [Build(*pair, variant) for pair in COMPILERS for variant in VARIANTS]
BUILDS += [Build("rust", "rustc", f"opt-level={level}") for level in (0, 3)]
BUILDS += [Build("go", "go", variant) for variant in GO_VARIANTS]
BTF_BUILDS = [Build("c", "gcc", variant) for variant in BTF_VARIANTS] + [Build("c", "clang", "btf")]


def sources_of(language):
    return sorted(SOURCES.glob("*" + SUFFIXES[language]))


def read_cases(language):
    return cases_in(sources_of(language))


def cases_in(sources):
    cases = []
    for source in sources:
        notes = []
        for line in source.read_text().splitlines():
            if annotation := ANNOTATION.match(line):
                notes.append(annotation.groups())
            elif notes and (definition := DEFINITION.search(line)):
                expected = tuple(label for kind, label in notes if kind != "Vague")
                vague = tuple(label for kind, label in notes if kind == "Vague")
                is_trap = any(kind == "Trap" for kind, _ in notes)
                cases.append(Case(definition[1], expected, vague, is_trap))
                notes = []
            elif "CASE " in line:
                raise ValueError(f"{source}: no expected answer for: {line}")
    if len({case.name for case in cases}) < len(cases):
        raise ValueError(f"two cases in {sources[0].parent} share a name")
    return cases


def run(folder, *words, **environment):
    done = subprocess.run(
        [str(word) for word in words],
        cwd=folder,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    if done.returncode:
        name = Path(words[0]).name
        raise RuntimeError(f"status {done.returncode} from {name}: {done.stderr.strip()}")
    return done.stdout


def move_debug_info(build, folder, binary):
    objcopy = build.tool("objcopy")
    if build.variant.startswith("btf"):
        run(folder, "pahole", "-J", binary)
    if build.variant in BTF_VARIANTS:
        run(folder, *objcopy, "--strip-debug", binary)
    elif build.variant == "dwz":
        # With a twin, everything that can go to the multifile does.
        shutil.copy(folder / binary, folder / "twin")
        run(folder, "dwz", "-m", folder / f"{binary}.common", binary, "twin")
    elif build.variant == "debuglink":
        run(folder, *objcopy, "--only-keep-debug", binary, f"{binary}.debug")
        run(folder, *objcopy, "--strip-all", f"--add-gnu-debuglink={binary}.debug", binary)


def compile_native(build, folder, stage):
    options = BTF_VARIANTS.get(build.variant) or ["-g", *VARIANTS[build.variant]]
    compiler, standard = COMPILERS[build.language, build.compiler]
    driver = [*build.tool(compiler), standard, *options]
    if build.machine == "arm64":
        driver.append("-mno-outline-atomics")  # or the access would be in a routine of libgcc
    if build.compiler == "clang" and build.variant == "dwz":
        driver.append("-gdwarf-4")  # dwz can't read the forms of clang's DWARF 5.
    linker = list(driver)
    if build.compiler == "clang" and build.variant == "lto":
        linker.append("-fuse-ld=lld")
    link_options = ["-no-pie"] if build.variant.endswith("no-pie") else []
    if build.language == "c":
        run(folder, *driver, "-fPIC", "-c", SOURCES / "library.c")
        run(folder, *linker, "-fPIC", "-shared", "library.o", "-o", LIBRARY)
        move_debug_info(build, folder, LIBRARY)
        link_options += [LIBRARY, "-Wl,-rpath,$ORIGIN"]
    units = [unit for unit in sources_of(build.language) if unit.stem not in ("library", "stage")]
    run(folder, *driver, "-c", *units)
    objects = [f"{unit.stem}.o" for unit in units]
    run(folder, *linker, *objects, stage, *link_options, "-o", PROGRAM)
    move_debug_info(build, folder, PROGRAM)


def compile_rust(build, folder, stage):
    options = ["--edition=2021", "-g", f"-C{build.variant}", f"-Clink-arg={stage}"]
    run(folder, build.compiler, *options, SOURCES / "cases.rs", "-o", PROGRAM)


def compile_go(build, folder, _stage):
    run(folder, build.compiler, "build", *GO_VARIANTS[build.variant], "-o", PROGRAM,
        SOURCES / "cases.go", GOARCH=build.machine)


def labels_by_case(folder, cases, recording):
    """A case's lambdas, closures and cold parts count as the case."""
    view = ["--flat", "--sort", "sym,member", "--dsos", f"{PROGRAM},{LIBRARY}"]
    labels = {case.name: set() for case in cases}
    for row in json.loads(run(folder, PREP, recording, *view, "--format", "json"))["rows"]:
        for name in labels.keys() & set(re.findall(r"\w+", row["keys"]["sym"])):
            labels[name].add(row["keys"]["member"])
    return labels


def normalised(label):
    """Hides how the compilers differ in spelling a type."""
    label = re.sub(r"\blong int\b", "long", label)
    return re.sub(r"\b(\d+)UL\b", r"\1", label)


def alternatives(label):
    """Expands `a.{b|c}` to `a.b` and `a.c`."""
    if choice := re.fullmatch(r"(.*)\{([^{}]*\|[^{}]*)\}(.*)", label):
        return [choice[1] + option + choice[3] for option in choice[2].split("|")]
    return [label]


def is_part_of(label, truth):
    """Whether `label` is the truth, or the truth without its last members or its `via`."""
    return label == truth or truth.startswith((label + ".", label + ", via "))


def judge(case, label):
    label = normalised(label)
    truths = case.expected + case.vague
    if label in case.expected:
        verdict = RIGHT
    elif label.startswith("("):
        verdict = UNKNOWN
    elif any(is_part_of(option, truth) for option in alternatives(label) for truth in truths):
        verdict = VAGUE
    else:
        return WRONG
    return AVOIDED if case.is_trap else verdict


def result_of(build, case, labels, strays):
    if strays:
        return Result(build, case, BROKEN, "a fault with every page resident")
    if not labels:
        return Result(build, case, BROKEN, "no sample")
    verdict = max((judge(case, label) for label in labels), key=VERDICTS.index)
    return Result(build, case, verdict, " and ".join(sorted(labels)))


def judge_recordings(build, folder, cases):
    strays = labels_by_case(folder, cases, "control.data")
    labels = labels_by_case(folder, cases, "cases.data")
    return [result_of(build, case, labels[case.name], strays[case.name]) for case in cases]


def run_cases(build, folder, cases):
    try:
        run(folder, PREC, *RECORDING, "-o", "control.data", f"./{PROGRAM}", EXACT_CONTROL="1")
        run(folder, PREC, *RECORDING, "-o", "cases.data", f"./{PROGRAM}")
        return judge_recordings(build, folder, cases)
    except RuntimeError as failure:
        return [Result(build, case, BROKEN, str(failure)) for case in cases]


def compile_stage(build, root):
    run(root, *build.tool("gcc"), "-O2", "-fPIC", "-c", SOURCES / "stage.c")
    return root / "stage.o"


def compile_build(build, root, stage):
    folder = root / str(build).replace(" ", "_")
    compile_in = {"rust": compile_rust, "go": compile_go}.get(build.language, compile_native)
    cached = workload_cache.built(build.compiler, build, lambda new: compile_in(build, new, stage))
    return shutil.copytree(cached, folder)


def run_build(build, root, stage):
    return run_cases(build, compile_build(build, root, stage), read_cases(build.language))


def run_builds(builds, root):
    """Returns a Result for each case in each build. Leaves the programs under `root`."""
    stage = compile_stage(builds[0], root)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        batches = pool.map(lambda build: run_build(build, root, stage), builds)
        return [result for batch in batches for result in batch]


def percent_right(results):
    scored = [result for result in results if not result.case.is_trap]
    return 100 * sum(result.verdict == RIGHT for result in scored) / max(len(scored), 1)


def summary(results):
    counts = Counter(result.verdict for result in results)
    listed = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)
    return f"{percent_right(results):5.1f}% right: {listed}"


def shortfalls(results):
    return [result for result in results if result.verdict not in (RIGHT, AVOIDED)]


def print_results(builds, results):
    """Returns the exit status."""
    for result in sorted(shortfalls(results), key=lambda result: result.case.name):
        print(result)
    for build in builds:
        print(f"{str(build):24}{summary([each for each in results if each.build == build])}")
    print(f"{'total':24}{summary(results)}")
    return int(any(result.verdict in (WRONG, BROKEN) for result in results))


def main(text=""):
    if text in ("-h", "--help"):
        print(__doc__)
        return 0
    builds = [build for build in BUILDS + BTF_BUILDS if text in str(build)]
    name = "" if builds else text
    builds = builds or [
        build for build in BUILDS if any(name in case.name for case in read_cases(build.language))
    ]
    if not builds:
        print(f"no build or case has '{text}' in its name", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory(prefix="prec-exact-") as root:
        results = [result for result in run_builds(builds, Path(root)) if name in result.case.name]
    return print_results(builds, results)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
