"""Real JIT compilers, with the flags that the manual gives, and without."""

import re
from collections import Counter
from pathlib import Path

from harness import WORKLOADS, needs_sampling
from probe_test import ProbeTest

TIMER = ("-e", "cpu-clock:u")
PROGRAMS = WORKLOADS / "programs"


class RuntimeTest(ProbeTest):
    def tearDown(self):
        for name in self.counts("dso"):
            if name.startswith("[jit:"):
                Path(f"/tmp/perf-{name[5:-1]}.map").unlink(missing_ok=True)
                Path(f"/tmp/jit-{name[5:-1]}.dump").unlink(missing_ok=True)


@needs_sampling
class Node(RuntimeTest):
    def test_it_is_named_and_whole_with_its_flag_and_the_flag_is_named_without(self):
        script = PROGRAMS / "recursion.js"
        self.prec("-g", *TIMER, "node", "--perf-prof", script)
        stacks = {stack: period for stack, period in self.stacks().items() if "leaf" in stack[-1]}
        whole = sum(period for stack, period in stacks.items() if stack[0] == "_start")
        self.assertGreater(whole, 0.95 * sum(stacks.values()))
        self.prec(*TIMER, "node", script)
        self.assertIn("--perf-prof", self.prep().stderr)


@needs_sampling
class Java(RuntimeTest):
    def test_the_flags_of_the_hint_give_true_stacks_through_stubs_and_the_interpreter(self):
        self.run_tool("javac", "-d", ".", PROGRAMS / "Mixed.java")
        program = ("-Xbatch", "-XX:-Inline", "-XX:CompileCommand=exclude,Mixed::interpreted",
                   "Mixed")
        self.prec(*TIMER, "java", *program)
        flags = re.search("run java with (.*)", self.prep().stderr)[1].split()
        self.prec("-g", *TIMER, "java", *flags, *program)
        periods = Counter()
        for stack, period in self.stacks().items():
            callee = re.search(r"Mixed\.outer\(int\);([^;]*)", ";".join(stack))
            if callee:
                periods["cut" if stack[0] == "[cut]" else "Mixed.inner" in callee[1]] += period
        self.assertGreater(periods[True], 0.9 * periods.total(), periods)
        # outer() does call into the JVM, and the interpreter, until inner() is compiled.
        self.assertLess(periods[False], 0.02 * periods.total(), periods)
