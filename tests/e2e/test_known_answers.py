"""The timer source names the member that each workload of cases.tsv is built to stall on."""

import csv
import platform
import shlex
import sys
import unittest

from harness import MEMORY_EVENTS, ROOT, WORKLOADS, ToolTest, all_members, needs_sampling

sys.path.append(str(ROOT / "tests" / "bench"))
import operands  # noqa: E402

with open(WORKLOADS / "cases.tsv", newline="") as table:
    CASES = list(csv.DictReader(table, delimiter="\t"))


class KnownAnswersTest(ToolTest):
    def check(self, case, *flags):
        compiler, *usual = shlex.split(case["compile"])
        program = self.compile(case["source"], *usual, *flags, compiler=compiler)
        self.prec("-e", MEMORY_EVENTS, program)
        report = self.report("--data-type")
        if report["events"][0]["source"] != "timer":
            self.skipTest("the answers are shares of time, and this machine counts accesses")
        column = [event["name"] for event in report["events"]].index(case["column"])
        hottest = max(report["types"], key=lambda found: found["period"][column])
        self.assertRegex(hottest["name"], rf"\b{case['type']}\b")
        members = [member for _, member in all_members(hottest)]
        wanted = [member for member in members if member["name"] in case["members"].split(",")]
        share = sum(member["percent"][column] for member in wanted)
        self.assertGreaterEqual(share, float(case["least_percent"]), case["members"])
        innocent = sum(sum(member["period"]) for found in report["types"]
                       for _, member in all_members(found) if member["name"] == case["innocent"])
        self.assertLessEqual(5 * innocent, sum(sum(member["period"]) for member in wanted),
                             f"{case['innocent']} is blamed")


@needs_sampling
@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
class KnownAnswers(KnownAnswersTest):
    def test_each_case(self):
        for case in CASES:
            with self.subTest(case["source"]):
                self.check(case)

    def test_unoptimised_stores_are_not_blamed_on_the_loop_counter(self):
        case = next(case for case in CASES if case["source"] == "scatter.c")
        self.check({**case, "compile": "clang"}, "-O0")


@needs_sampling
@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
class CompilersRecord(ToolTest):
    def compare(self, *flags):
        self.run_tool(operands.__file__, "gcc", "-O2", "-g", "-D_GNU_SOURCE", *flags, "-c",
                      WORKLOADS / "punned.c", "-o", "punned.o")
        self.run_tool("gcc", "punned.o", "-o", "punned")
        self.prec("-e", "page-faults", "-c", "1", "./punned")
        return operands.compare(self.report("--annotate=touch"), self.folder / "punned")

    def test_the_check_of_accuracy_catches_a_wrong_answer(self):
        difference, = self.compare("-DPUN").differences
        self.assertEqual(difference.ours, "struct declared.second")
        self.assertEqual(operands.their_members(difference.theirs), ["right"])

    def test_right_answers_pass_it(self):
        self.assertEqual(self.compare(), operands.Comparison(2, []))
