#!/usr/bin/python3
"""Usage: skips.py [--strict] LOG...

Lists the tests that were skipped, from the output of unittest -v and of cmocka. With --strict, it
fails on any that is not expected, so that a machine that can't run a test doesn't pass it.
"""

import ast
import re
import sys
from collections import Counter
from pathlib import Path

# Patterns for a whole reason. cmocka gives none, so there it is "cmocka: " and the test's name.
EXPECTED = [
    # With PEBS or IBS, the memory events don't come from the timer.
    "the answers are shares of time, and this machine counts accesses",
    "each has a counter of its own here",
    # The release build runs these.
    "a sanitizer has its own allocator",
    "a sanitizer reserves more memory than any cap",
    # Debian 12 has no such Python. Made-up jitdumps cover what it writes.
    "needs Python 3.13 or later, named by PYTHON",
    # rustup moves on every six weeks, and other systems have other compilers.
    "no verdicts for .*, which is not Debian's gcc or clang",
]


def reasons_in(log):
    reasons = [ast.literal_eval(quoted)
               for quoted in re.findall(r"""skipped ('.*'|".*")$""", log, re.M)]
    counted = sum(map(int, re.findall(r"^(?:OK|FAILED) \(.*\bskipped=(\d+)", log, re.M)))
    reasons += ["no reason was printed"] * (counted - len(reasons))
    # cmocka names a test again in its summary.
    names = re.findall(r"^\[ RUN +\] (\w+)\n(?:(?!\[ RUN ).*\n)*?\[ +SKIPPED \] \1$", log, re.M)
    return reasons + [f"cmocka: {name}" for name in names]


def main(*words):
    logs = [Path(word) for word in words if word != "--strict"]
    if not logs:
        sys.exit(__doc__)
    counts = Counter(reason for log in logs
                     for reason in reasons_in(log.read_text(errors="replace")))
    unexpected = [reason for reason in counts
                  if not any(re.fullmatch(pattern, reason) for pattern in EXPECTED)]
    for reason, count in sorted(counts.items()):
        print(f"skipped {count}: {reason}{' (not expected)' if reason in unexpected else ''}")
    if unexpected and "--strict" in words:
        sys.exit("skips: this machine can't run all the tests; tests/skips.py lists what may skip")


if __name__ == "__main__":
    main(*sys.argv[1:])
