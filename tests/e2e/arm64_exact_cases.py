"""Usage: arm64_exact_cases.py CROSS-BUILD

Runs the cases of exact_cases.py in an emulated arm64 machine, and judges the recordings with this
machine's prep. `./dev arm64` calls it, once the folder CROSS-BUILD has the guest's kernel and root.
"""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import exact_cases as exact
from arm64_machine import run_in_guest

BUILDS = [exact.Build(language, compiler, variant, "arm64")
          for language, compiler in exact.COMPILERS for variant in exact.VARIANTS]
BUILDS += [exact.Build("go", "go", variant, "arm64") for variant in ("optimised", "unoptimised")]
SCRIPT = f"""
for folder in "$PWD"/*/; do
    cd $folder
    EXACT_CONTROL=1 prec {" ".join(exact.RECORDING)} -o control.data ./{exact.PROGRAM}
    prec {" ".join(exact.RECORDING)} -o cases.data ./{exact.PROGRAM}
done
"""


def run_builds(cross_build, root):
    stage = exact.compile_stage(BUILDS[0], root)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        folders = list(pool.map(lambda build: exact.compile_build(build, root, stage), BUILDS))
    print(run_in_guest(cross_build, root, SCRIPT, "-cpu", "neoverse-n1"), end="")
    return [result for build, folder in zip(BUILDS, folders)
            for result in exact.judge_recordings(build, folder, exact.read_cases(build.language))]


def main(cross_build):
    with tempfile.TemporaryDirectory(prefix="prec-exact-") as root:
        results = run_builds(Path(cross_build).resolve(), Path(root))
    return exact.print_results(BUILDS, results) or int(
        exact.percent_right(results) < exact.LEAST_PERCENT_RIGHT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 2 else __doc__)
