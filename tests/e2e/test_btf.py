"""Programs that have BTF and no DWARF: members are right or unknown, and every view works."""

import platform
import random
import re
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

import exact_cases as exact
import exact_verdicts
from harness import BRIEF, MEMORY_EVENTS, SANITIZED, WORKLOADS, ToolTest, all_members
from harness import needs_sampling
from test_known_answers import CASES

FAULTS = ("-e", "page-faults:u", "-c", "1")
# pahole describes no globals and no locals, and those are all that have these workloads' types.
BEYOND_BTF = ("false_sharing.c", "void_callback.c")
needs_x86 = unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")


def listing(results):
    return [str(result) for result in results]


@needs_sampling
@needs_x86
class ExactCases(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory(prefix="prec-test-") as root:
            cls.results = exact.run_builds(exact.BTF_BUILDS, Path(root))

    def test_none_is_wrong(self):
        bad = [each for each in self.results if each.verdict in (exact.WRONG, exact.BROKEN)]
        self.assertEqual(listing(bad), [])

    def test_each_verdict_is_the_checked_in_one(self):
        self.assertEqual(exact_verdicts.changes(self.results), [], "see exact_verdicts.py")

    def test_most_are_right(self):
        for build in exact.BTF_BUILDS:
            with self.subTest(str(build)):
                own = [each for each in self.results if each.build == build]
                self.assertGreaterEqual(exact.percent_right(own), 60, listing(own))

    def test_variables_are_found_where_btf_has_them(self):
        names = ("global_struct", "global_array", "thread_local_struct", "through_the_got")
        found = [each.verdict for each in self.results
                 if each.build.variant == "gbtf" and each.case.name in names]
        self.assertEqual(found, [exact.RIGHT] * len(names))


@needs_sampling
@needs_x86
class Btf(ToolTest):
    maxDiff = None

    def strip_to_btf(self, program):
        self.run_tool("pahole", "-J", program)
        self.run_tool("objcopy", "--strip-debug", program)
        self.assertNotIn(".debug_info", self.run_tool("readelf", "-S", program).stdout)
        return program

    def test_conventions_namesakes_and_casts(self):
        sources = sorted((WORKLOADS / "btf").glob("*.c"), reverse=True)
        cases = exact.cases_in(sources)
        stage = self.folder / "stage.o"
        self.run_tool("gcc", "-O2", "-c", exact.SOURCES / "stage.c", "-o", stage)
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                self.run_tool(compiler, "-O2", "-g", *sources, stage, "-o", exact.PROGRAM)
                self.strip_to_btf(exact.PROGRAM)
                build = exact.Build("c", compiler, "btf")
                missed = exact.shortfalls(exact.run_cases(build, self.folder, cases))
                # Its type comes from a static function, whose convention clang may change.
                allowed = ["inside_struct_result"] if compiler == "clang" else []
                self.assertEqual([(each.case.name, each.verdict) for each in missed],
                                 [(name, exact.UNKNOWN) for name in allowed], listing(missed))

    def check_known_answer(self, case):
        compiler, *flags = shlex.split(case["compile"])
        program = self.strip_to_btf(self.compile(case["source"], *flags, BRIEF, compiler=compiler))
        self.prec("-e", MEMORY_EVENTS, program)
        report = self.report("--data-type", "--dsos", program.name)
        if report["events"][0]["source"] != "timer":
            self.skipTest("the answers are shares of time, and this machine counts accesses")
        column = [event["name"] for event in report["events"]].index(case["column"])
        structs = [found for found in report["types"] if found["members"]]
        if case["source"] in BEYOND_BTF:
            self.assertEqual(structs, [])
            self.assertIn("unresolved", [each["reason"] for each in report["untyped"]])
            return
        hottest = max(structs, key=lambda found: found["period"][column])
        self.assertEqual(hottest["name"], f"struct {case['type']}")
        share = sum(member["percent"][column] for _, member in all_members(hottest)
                    if member["name"] in case["members"].split(","))
        self.assertGreaterEqual(share, float(case["least_percent"]))

    def test_known_answers(self):
        # The mutex is in the C library, and the other is C++.
        cases = [case for case in CASES if case["source"] not in ("mutex.c", "inherited.cpp")]
        for case in cases[:1] if SANITIZED else cases:
            with self.subTest(case["source"]):
                self.check_known_answer(case)

    def record_awkward(self):
        """Returns the program, and what its DWARF made of the recording."""
        program = self.compile("layout/awkward.c", "-fno-ipa-sra", name="app")
        self.prec(*FAULTS, program)
        by_dwarf = self.awkward_views()
        self.strip_to_btf(program)
        return program, by_dwarf

    def awkward_views(self):
        return [self.prep(view, "--stdio").stdout
                for view in ("--data-type=awkward", "--advise")]

    def test_types_and_advice_are_as_from_dwarf(self):
        _, by_dwarf = self.record_awkward()
        self.assertIn("int (*compare)(void const *, char const *const *, ...);", by_dwarf[1])
        without_lines = [re.sub(r"  awkward\.c:\d+", "", text) for text in by_dwarf]
        self.assertEqual(self.awkward_views(), without_lines)

    def test_annotation_names_members_without_lines(self):
        self.record_awkward()
        printed = self.prep("--stdio", "--annotate=touch").stdout
        self.assertIn("struct awkward.last", printed)
        self.assertNotIn("awkward.c", printed)

    def test_a_pack_needs_no_binary(self):
        program, _ = self.record_awkward()
        views = [["--data-type"], ["--advise"], ["--annotate=touch"], ["--sort", "sym,member"]]
        expected = [self.prep("--stdio", "--dsos", "app", *view).stdout for view in views]
        self.assertTrue(all("struct awkward" in text for text in expected))
        self.prep("--pack", "packed.data")
        program.unlink()
        shutil.move(self.folder / "packed.data", self.folder / "prec.data")
        self.assertEqual([self.prep("--stdio", "--dsos", "app", *view).stdout for view in views],
                         expected)

    def test_damaged_btf_is_harmless_and_quiet(self):
        program, _ = self.record_awkward()
        self.run_tool("objcopy", "--dump-section", ".BTF=section", program, "copy")
        whole, section = program.read_bytes(), (self.folder / "section").read_bytes()
        start, chance = whole.index(section), random.Random(1)
        outputs = set()
        for _ in range(40):
            damaged = bytearray(whole)
            for _ in range(4):
                damaged[start + chance.randrange(len(section))] = chance.choice((0, 1, 7, 255))
            program.write_bytes(damaged)
            done = self.prep("--stdio", "--data-type", "--dsos", "app")
            self.assertNotIn("libbpf", done.stderr)
            outputs.add("struct awkward" in done.stdout)
        self.assertEqual(outputs, {True, False})
