"""The checked-in verdicts of the exact cases, so that no single answer is lost unnoticed.

Usage: exact_verdicts.py      rewrites the file from a new run; review the difference

The file lists each case that is not right, with the builds in which it isn't. It holds only for the
compilers that it names: other versions make other code.
"""

import dataclasses
import functools
import json
import tempfile
from pathlib import Path

import exact_cases as exact
from harness import ROOT

FILE = ROOT / "tests" / "golden" / "exact-verdicts.json"


@functools.cache
def version_of(compiler):
    if compiler == "go":
        return exact.run(ROOT, compiler, "env", "GOVERSION").strip()
    words = exact.run(ROOT, compiler, "--version").split()
    return next(word for word in words if word[0].isdigit() and word[-1].isdigit())


def verdict_of(result):
    """A trap counts like any other case here: its answer can be lost too."""
    if result.verdict != exact.AVOIDED:
        return result.verdict
    case = dataclasses.replace(result.case, is_trap=False)
    return max((exact.judge(case, label) for label in result.actual.split(" and ")),
               key=exact.VERDICTS.index)


def is_covered(build):
    return json.loads(FILE.read_text())["compilers"][build.compiler] == version_of(build.compiler)


def changes(results):
    """A line for each result whose verdict is not the checked-in one, be it worse or better."""
    listed = json.loads(FILE.read_text())["shortfalls"]
    expected = {(name, build): verdict for name, verdicts in listed.items()
                for verdict, builds in verdicts.items() for build in builds.split(", ")}
    covered = {build for build in {result.build for result in results} if is_covered(build)}
    return [f"{result.case.name} [{result.build}] was {was}, and is {verdict_of(result)}: "
            f"{result.actual}"
            for result in results if result.build in covered
            and verdict_of(result) != (was := expected.get((result.case.name, str(result.build)),
                                                           exact.RIGHT))]


def main():
    builds = exact.BUILDS + exact.BTF_BUILDS
    with tempfile.TemporaryDirectory(prefix="prec-exact-") as root:
        results = exact.run_builds(builds, Path(root))
    shortfalls = {}
    for result in results:
        if (verdict := verdict_of(result)) != exact.RIGHT:
            known = shortfalls.setdefault(result.case.name, {})
            known[verdict] = ", ".join(filter(None, (known.get(verdict), str(result.build))))
    compilers = {build.compiler: version_of(build.compiler) for build in builds}
    FILE.write_text(json.dumps({"compilers": compilers, "shortfalls": shortfalls}, indent="\t",
                               sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
