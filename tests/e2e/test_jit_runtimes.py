"""Real JIT compilers, with the flags that the manual gives, and without."""

import os
import re
import unittest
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
                self.remove_files_of(name[5:-1])

    def remove_files_of(self, pid):
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
        Path(f"/tmp/jit-{pid}.dump").unlink(missing_ok=True)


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

    def test_code_that_is_inlined_from_another_script_has_that_file(self):
        (self.folder / "lib.js").write_text(
            "\n" * 9 + "exports.f = x => { for (let i = 0; i < 50; i++) x = x * 31 + i | 0; "
            "return x }")
        (self.folder / "main.js").write_text(
            "const {f} = require('./lib.js');\nfor (let i = 0, x = 0; i < 3e6; i++) x = f(x)")
        self.prec(*TIMER, "node", "--perf-prof", "--always-sparkplug", "main.js")
        lines = self.counts("srcline")
        self.assertNotIn("main.js:10", lines)
        self.assertGreater(lines["lib.js:10"], 0.8 * self.compiled_samples())

    def compiled_samples(self):
        return sum(count for name, count in self.counts("dso").items() if name.startswith("[jit:"))


@needs_sampling
@unittest.skipUnless("PYTHON" in os.environ, "needs Python 3.13 or later, named by PYTHON")
class Python(RuntimeTest):
    def test_both_sides_of_a_fork_are_named(self):
        for option in "perf", "perf_jit":
            pids = self.prec("-g", *TIMER, os.environ["PYTHON"], "-X", option,
                             PROGRAMS / "forking.py").stdout.split()
            paths = {tuple(re.findall(r"py::([^:]*):[^;]*forking", ";".join(stack)))
                     for stack in self.stacks() if stack[0] == "_start"}
            self.assertLessEqual({("<module>", "in_parent", "spin"),
                                  ("<module>", "in_child", "spin")}, paths)
            self.assertNotIn("jitdump", self.prep().stderr)
            for pid in pids:
                self.remove_files_of(pid)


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
