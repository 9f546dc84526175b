"""pprof, csv, markdown and script, on recordings whose every figure is known."""

import csv
import gzip
import io
import os
import re
import shutil
import subprocess
import tempfile
import unittest

import made_perf_file as made
from harness import TIMEOUT
from made_perf_file import Event, sample
from made_recording import Sample, recording
from perf_file_test import BUILD_ID, LOADS, PerfFileTest


class StacksTest(PerfFileTest):
    def write_stacks(self):
        self.program = self.build()
        callers = [self.at["main"] + 5]
        self.write_run(self.program, [
            sample(self.at["read_left"], period=300, callers=callers),
            sample(self.at["read_left"], period=400, callers=callers),
            sample(self.at["read_inlined"], event=1, period=9, callers=callers),
        ], events=[Event(stacks=True), Event("faults", config=made.PAGE_FAULTS, stacks=True)])


@unittest.skipUnless(shutil.which("go"), "needs go, for pprof")
class Pprof(StacksTest):
    @classmethod
    def setUpClass(cls):
        home = tempfile.TemporaryDirectory(prefix="prec-test-")
        cls.addClassCleanup(home.cleanup)
        environment = {**os.environ, "GOCACHE": home.name, "GOTOOLCHAIN": "local"}
        cls.tool = subprocess.run(["go", "tool", "-n", "pprof"], env=environment, check=True,
                                  stdout=subprocess.PIPE, text=True,
                                  timeout=5 * TIMEOUT).stdout.strip()

    def pprof(self, *words, export=()):
        self.prep("--format=pprof", "-o", "out.pb.gz", *export)
        return self.run_tool(self.tool, *words, "out.pb.gz").stdout

    def test_events_mappings_lines_and_inlines(self):
        self.write_stacks()
        raw = self.pprof("-raw")
        self.assertRegex(raw, r"cpu-clock/nanoseconds\S* faults/count\n")
        self.assertRegex(raw, r"\n +700 +0: \d+ \d+ \d+ \n")  # the last is [cut]
        self.assertRegex(raw, r"\n +0 +9: \d+ \d+ \d+ \n")
        self.assertRegex(raw, r"read_left \S+/pair\.c:9\b")
        self.assertRegex(raw, r"twice_right \S+/pair\.c:29\b.*\n +read_inlined \S+/pair\.c:34\b")
        self.assertIn(f"{self.program} {BUILD_ID}", raw)

    def test_callers_get_the_cost(self):
        self.write_stacks()
        top = self.pprof("-top")
        self.assertRegex(top, r"700ns +100% +100% +700ns +100% +read_left\n")
        self.assertRegex(top, r" 0 +0% +100% +700ns +100% +main\n")

    def test_types_and_members_are_labels_on_request(self):
        self.write_stacks()
        self.assertNotIn("member", self.pprof("-tags"))
        tags = self.pprof("-tags", "-sample_index=faults", export=["--data-type"])
        self.assertRegex(tags, r"type: Total 9.*\n.*: struct pair\n")
        self.assertRegex(tags, r"member: Total 9.*\n.*: struct pair\.right\n")
        self.assertRegex(tags, r"host: Total 9.*\n.*: elsewhere\n")

    def test_filters_apply(self):
        self.write_stacks()
        raw = self.pprof("-raw", export=["--symbols=read_inlined"])
        self.assertIn("read_inlined", raw)
        self.assertNotIn("read_left", raw)

    def test_standard_output_is_gzipped(self):
        self.write_stacks()
        self.assertIn(b"read_left", gzip.decompress(self.prep("--format=pprof", text=False).stdout))


class Sheets(PerfFileTest):
    def write_names(self, *names):
        samples = [Sample(sym=name, period=len(names) - rank) for rank, name in enumerate(names)]
        self.write(recording(samples), "prec.data")

    def write_members(self):
        program = self.build()
        self.write_run(program, [sample(self.at["read_right"], weight=30)], events=[LOADS])

    def csv(self, *words):
        text = self.prep("--format=csv", *words, text=False).stdout.decode()
        return list(csv.reader(io.StringIO(text, newline=""), strict=True))

    def markdown(self, *words):
        return self.prep("--format=markdown", *words).stdout.splitlines()

    def test_csv_follows_rfc_4180(self):
        self.write_names('f<a, "b">', "plain")
        self.assertEqual(self.prep("--format=csv", "--sort=dso,sym", text=False).stdout,
                         b"dso,sym,cpu-clock percent,cpu-clock samples,cpu-clock period\r\n"
                         b'app,"f<a, ""b"">",66.6667,1,2\r\n'
                         b"app,plain,33.3333,1,1\r\n")

    def test_no_name_becomes_a_formula_or_a_second_row(self):
        formulas = ["=1+1", "+1", "-1", "@SUM(A1,A2)", " =1"]
        self.write_names(*formulas, "\t=1", "\r=1", "a\n=1")
        names = [row[0] for row in self.csv("--sort=sym")[1:]]
        self.assertEqual(names[:5], ["'" + formula for formula in formulas])
        self.assertEqual([name.isprintable() and name[0] != "=" for name in names[5:]], [True] * 3)

    def test_an_events_name_is_no_formula_either(self):
        self.write(recording([Sample()], events=["=1"]), "prec.data")
        self.assertEqual(self.csv("--sort=sym")[0][1], "'=1 percent")

    def test_csv_has_every_member(self):
        self.write_members()
        rows = self.csv("--data-type")
        self.assertEqual(rows[0][-4:],
                         ["mem-loads latency", "time_percent", "miss_percent", "reach"])
        self.assertEqual([",".join(row) for row in rows[1:]], [
            "struct pair,pair,,,0,16,100.0000,1,1,30.0,100.0000,0.0000,",
            "struct pair,pair,left,long int,0,8,0.0000,0,0,0.0,0.0000,0.0000,",
            "struct pair,pair,right,long int,8,8,100.0000,1,1,30.0,100.0000,0.0000,"])

    def test_markdown_is_a_table(self):
        self.write_names("first_one", "ns::second")
        self.assertEqual(self.markdown("--sort=sym"), [
            "| Symbol | cpu-clock |", "|---|---:|", "| first_one | 66.67% |",
            "| ns::second | 33.33% |"])

    def test_markdown_names_stay_text(self):
        escaped = {"a|b": r"a\|b", "<b>&lt;": "&lt;b&gt;&amp;lt;", "__init__": r"\_\_init\_\_",
                   "[a](b)": r"\[a\](b)", "*`a`*": r"\*\`a\`\*", "http://a": r"http\://a",
                   "www.a.b": r"www\.a.b", "@all": r"\@all"}
        self.write_names(*escaped)
        cells = [line[2:].split(" | ")[0] for line in self.markdown("--sort=sym")[2:]]
        self.assertEqual(cells, list(escaped.values()))

    def test_markdown_has_the_members_with_samples(self):
        self.write_members()
        self.assertEqual(self.markdown("--data-type")[2:5], [
            "| struct pair | pair |  |  | 0 | 16 | 100.00% | 30.0 | 100.00% | 0.00% |  |",
            "|  |  | right | long int | 8 | 8 | 100.00% | 30.0 | 100.00% | 0.00% |  |", ""])


class Script(StacksTest):
    def script(self, *words):
        return self.prep("--format=script", *words).stdout

    def test_a_record_for_each_sample_in_order_of_time(self):
        program = self.build()
        left, right = self.at["read_left"], self.at["read_right"] + 4
        self.write_run(program, [sample(right, event=1, time=12_000_345_678, cpu=3, period=7),
                                 sample(left, time=5_500_000_000, period=250000)],
                       events=[Event(), Event("faults", config=made.PAGE_FAULTS)])
        lines = [f"pair    4242 [000]     5.500000:     250000 cpu-clock: \n\t"
                 f"{left:16x} read_left+0x0 ({program})\n\n",
                 f"pair    4242 [003]    12.000345:          7    faults: \n\t"
                 f"{right:16x} read_right+0x4 ({program})\n\n"]
        self.assertEqual(self.script(), "".join(lines))
        for only_second in "--cpu=3", "--symbols=read_right", "--time=10,20":
            self.assertEqual(self.script(only_second), lines[1])

    def test_the_data_address_is_shown_on_request(self):
        self.write_run(self.build(), [sample(self.at["read_left"], address=0xABC0)],
                       events=[Event(addresses=True)])
        self.assertNotIn(" abc0\n", self.script())
        for field in "+addr", " + ADDR ":
            self.assertRegex(self.script("-F", field), r"cpu-clock: +abc0\n\t.* read_left")
        self.assertIn("for --format script", self.prep("-F", "+addr", status=2).stderr)

    def test_a_stack_has_a_line_for_each_frame_and_then_an_empty_one(self):
        self.write_stacks()
        *records, rest = self.script().split("\n\n")
        self.assertEqual((len(records), rest), (3, ""))
        self.assertEqual(re.sub(r"\t[ 0-9a-f]{16} ", "\t", records[2]).splitlines(), [
            "pair    4242 [000]     1.000000:          9    faults: ",
            "\ttwice_right (inlined)",
            f"\tread_inlined+0x0 ({self.program})",
            f"\tmain+0x4 ({self.program})",
            "\t[cut] ([unknown])"])
        self.assertNotIn("twice_right", self.script("--no-inline"))
