"""Names, lines and stacks from the tables that a program needs to run, which stripping leaves."""

import os
import re

import workload_cache
from harness import WORKLOADS, needs_sampling
from recording_test import SPINNERS, RecordingTest

USER_CLOCK = ("-e", "cpu-clock:u")


class StrippedTest(RecordingTest):
    def share(self, pattern, among):
        """Of the stacks that hold `among`, by period."""
        lines = [line.rsplit(" ", 1) for line in self.prep("--format", "folded").stdout.splitlines()
                 if among in line]
        self.assertTrue(lines, among)
        return (sum(int(period) for stack, period in lines if re.search(pattern, stack))
                / sum(int(period) for _, period in lines))


@needs_sampling
class Go(StrippedTest):
    def build(self, source, *flags, link="", **environment):
        cache = workload_cache.built("go", ["cache"], lambda folder: None)
        self.run_tool("go", "build", *flags, f"-ldflags=-s -w {link}", "-o", "program",
                      WORKLOADS / source, env={**os.environ, "GOCACHE": str(cache), **environment})
        return self.folder / "program"

    def check_chain(self):
        self.prec("-g", *USER_CLOCK, "./program")
        self.assertGreater(self.share(r"^program;runtime.goexit;runtime.main;main.main;main.middle;"
                                      r"main.\(\*counter\).leaf$", ".leaf"), 0.95)
        self.assertEqual(self.hottest_line(), "chain.go:9")

    def hottest_line(self, *words):
        lines = self.counts("srcline", *words)
        return max(lines, key=lines.get)

    def test_names_lines_and_source(self):
        program = self.build("symbols/chain.go")
        self.check_chain()
        self.assertNotIn("no lines", self.prep("--stdio", "--sort", "srcline").stderr)
        self.assertIn("c.sum += i", self.prep("--stdio", "--annotate=*.leaf").stdout)
        self.prep("prec.data", "--pack", "packed.data")
        program.unlink()
        self.assertEqual(self.hottest_line("packed.data"), "chain.go:9")

    def test_inlined_calls_and_their_lines(self):
        self.build("symbols/inlined.go")
        self.prec("-g", *USER_CLOCK, "./program")
        self.assertGreater(self.share(r";main.main;main.outer;main.inner;main.leaf$", ".leaf"),
                           0.95)
        self.assertIn("main.inner (inlined)", self.prep("--format", "script").stdout)
        self.assertLessEqual({"inlined.go:13", "inlined.go:15", "inlined.go:17"},
                             set(self.counts("srcline", "--children")))

    def test_with_no_section_headers(self):
        self.drop_section_headers(self.build("symbols/chain.go"))
        self.check_chain()

    def test_position_independent(self):
        for link in "", "-linkmode=external", "-linkmode=external -extldflags=-fuse-ld=lld":
            with self.subTest(link):
                program = self.build("symbols/chain.go", "-buildmode=pie", link=link)
                self.check_chain()
                self.drop_section_headers(program)
                self.check_chain()

    def test_stacks_go_through_c_and_the_collector(self):
        self.build("stacks/runtime.go")
        self.prec("-g", *USER_CLOCK, "./program")
        self.assertGreater(self.share(r";runtime.goexit;runtime.main;main.main;main.viaC;[^;]*;"
                                      r"runtime.cgocall;runtime.asmcgocall;", "main.viaC"), 0.95)
        self.assertGreater(self.share(r"^program;runtime.goexit;.*;runtime.systemstack;",
                                      "runtime.gcDrain"), 0.95)
        self.assertLess(self.share(r"\[cut\]", ""), 0.05)


@needs_sampling
class NoSectionHeaders(StrippedTest):
    def test_exported_functions_keep_their_names(self):
        for linker, hashing, layout in [("bfd", "gnu", "-pie"), ("bfd", "sysv", "-no-pie"),
                                        ("lld", "gnu", "-pie"), ("mold", "both", "-pie")]:
            with self.subTest(linker=linker, hashing=hashing):
                program = self.family("-s", "-rdynamic", layout,
                                      f"-fuse-ld={linker}", f"-Wl,--hash-style={hashing}")
                self.drop_section_headers(program)
                self.prec("-g", *USER_CLOCK, program, 25)
                self.assertEqual(self.spinners(), SPINNERS)
                self.assertGreater(self.share(r";_start;.*;main;", "spin_in_main"), 0.95)
