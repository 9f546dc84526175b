"""--diff and the gates, on recordings whose every figure is known, and the manual's CI recipe."""

import os
import re
import shutil
import textwrap

from harness import BUILD, ROOT, ToolTest, needs_sampling
from made_recording import BINARY_KERNEL, EVENT_NO_KERNEL, SOURCE_PEBS, Sample, recording


class Made(ToolTest):
    def write(self, name, counts, events=("cpu-clock",), **fields):
        samples = [Sample(sym=sym, **fields) for sym, count in counts.items() for _ in range(count)]
        (self.folder / name).write_bytes(recording(samples, events=events))


class Diff(Made):
    def setUp(self):
        super().setUp()
        self.write("base.data", {"parse": 300, "render": 500, "old": 200}, build_id="aa")
        self.write("prec.data", {"parse": 900, "render": 1000, "=fresh|": 100},
                   pid=7, tid=7, build_id="bb", start=0x5000)

    def test_rows_pair_by_name_across_a_rebuild(self):
        [process] = self.report("--sort", "pid,sym", "--diff", "base.data")["diff"]["rows"]
        self.assertEqual((process["name"], process["state"]), ("app", "both"))
        self.assertEqual(
            [(row["name"], row["state"], *row["base_percent"], *row["percent"], *row["change"],
              *row["base_period"], *row["period"], *row["within_error"])
             for row in process["rows"]],
            [("old", "gone", 20, 0, -20, 200, 0, False),
             ("parse", "both", 30, 45, 15, 300, 900, False),
             ("=fresh|", "new", 0, 5, 5, 0, 100, False),
             ("render", "both", 50, 50, 0, 500, 1000, True)])

    def test_text_and_sheets(self):
        text = self.prep("--diff", "base.data").stdout
        self.assertRegex(text, r"30\.00% +45\.00% +\+15\.00 +\+200\.0%  app / app / parse\n")
        self.assertRegex(text, r"\+0\.00~ +\+100\.0%  app / app / render\n")
        self.assertIn("old  (gone)", text)
        words = ("--sort", "sym", "--diff", "base.data", "--format")
        self.assertIn("\n'=fresh|,new,0.00,5.00,5.00,,no\n", self.prep(*words, "csv").stdout)
        self.assertIn("| =fresh\\| | new |", self.prep(*words, "markdown").stdout)

    def test_a_row_under_the_limit_on_one_side_is_not_new(self):
        rows = self.report("-s", "sym", "--diff", "base.data", "--percent-limit", "40")
        self.assertEqual([(row["name"], row["state"]) for row in rows["diff"]["rows"]],
                         [("parse", "both"), ("render", "both")])

    def test_events_must_pair(self):
        self.write("base.data", {"parse": 1}, events=("cpu-clock:pppH",))
        self.prep("--diff", "base.data")
        self.write("base.data", {"parse": 1}, events=("cycles",))
        self.assertIn("has no event cpu-clock", self.prep("--diff", "base.data", status=2).stderr)
        for other in ({"events": ("cpu-clock:u",), "event_flags": EVENT_NO_KERNEL},
                      {"source": SOURCE_PEBS}):
            (self.folder / "base.data").write_bytes(recording([Sample()], **other))
            self.assertIn("has no event", self.prep("--diff", "base.data", status=2).stderr)

    def test_a_side_that_could_not_sample_the_kernel_is_pointed_out(self):
        (self.folder / "base.data").write_bytes(recording([Sample()], event_flags=EVENT_NO_KERNEL))
        self.assertIn("only one side sampled the kernel", self.prep("--diff", "base.data").stderr)

    def test_namesakes_in_one_stack_count_it_once(self):
        self.write("prec.data", {"parse": 10}, callers=("parse",), start=0x5000)
        rows = self.report("-s", "sym", "--children", "--diff", "prec.data")["diff"]["rows"]
        self.assertEqual([(row["name"], row["percent"]) for row in rows], [("parse", [100])])

    def test_what_the_base_lacks_is_said(self):
        (self.folder / "base.data").write_bytes(recording([Sample()] * 30, [], lost=10)[:-1])
        diff = self.report("--diff", "base.data", status=3)["diff"]
        self.assertEqual((diff["base_complete"], diff["base_lost"]), (False, 10))
        self.assertIn("base.data: 25% of the samples were lost",
                      self.prep("--diff", "base.data", status=3).stderr)


class Gates(Made):
    GROWTH = ("--diff", "base.data", "--fail-on-growth", "5")

    def test_growth_must_be_beyond_sampling_error(self):
        for scale, status in (1, 0), (20, 1):
            self.write("base.data", {"parse": 30 * scale, "render": 70 * scale})
            self.write("prec.data", {"parse": 45 * scale, "render": 55 * scale})
            [gate] = self.report(*self.GROWTH, status=status)["gates"]
            self.assertEqual((gate["failed"], len(gate["rows"])), (bool(status), status))
        self.assertIn("45.00%  app / app / parse", self.prep(*self.GROWTH, status=1).stderr)

    def test_more_rows_need_more_evidence(self):
        for others, status in (1, 1), (600, 0):
            self.write("base.data", {"parse": 340, "render": 1060, **self.rare(others)})
            self.write("prec.data", {"parse": 520, "render": 880, **self.rare(others)})
            self.prep(*self.GROWTH, status=status)

    def rare(self, count):
        return {f"rare_{number}": 600 // count for number in range(count)}

    def test_a_share_is_of_all_that_matches(self):
        self.write("prec.data", {"parse_a": 15, "parse_b": 15, "std::map<a>": 70})
        for gate, status in [("sym=parse_*>20", 1), (" SYM = parse_* > 30% ", 0),
                             ("sym=std::map<a>>69", 1), ("pid=app>99", 1), ("pid=1>99", 1)]:
            self.prep("--fail-if", gate, status=status)
        done = self.prep("--fail-if", "sym=parse_a>20", "--fail-if", "sym=*_b>10", status=1)
        self.assertIn("15.00%  parse_b", done.stderr)
        self.assertNotIn("parse_a", done.stderr)
        self.assertIn("matches no sym", self.prep("--fail-if", "sym=absent>1").stderr)

    def test_no_gate_passes_on_an_empty_or_damaged_recording(self):
        for bad in "prec.data", "base.data":
            for counts, cut in ({}, None), ({"main": 90}, -1):
                self.write("prec.data", {"main": 90})
                self.write("base.data", {"main": 90})
                self.write(bad, counts)
                (self.folder / bad).write_bytes((self.folder / bad).read_bytes()[:cut])
                self.assertIn(self.prep(*self.GROWTH, status=None).returncode, (2, 3))
        self.write("prec.data", {})
        self.assertTrue(self.report("--fail-if", "sym=*>100", status=3)["gates"][0]["failed"])

    def test_no_gate_passes_when_it_cannot_be_judged(self):
        self.write("base.data", {"main": 90})
        self.write("prec.data", {"main": 90}, blame=1)
        self.prep(*self.GROWTH, "--fail-if", "sym=other>1")
        for words, reason in [((*self.GROWTH, "-c", "typo"), "no samples are left"),
                              (("--fail-if", "sym=other>1", "-c", "typo"), "no samples are left"),
                              ((*self.GROWTH, "--data-type"), "have no type"),
                              (("--fail-if", "member=node.key>9"), "have no type")]:
            self.assertIn(reason, self.prep(*words, status=3).stderr)
        self.write("prec.data", {"main": 2})
        self.assertIn("too few samples", self.prep(*self.GROWTH, status=3).stderr)
        (self.folder / "prec.data").write_bytes(recording([Sample()] * 90, lost=30))
        self.assertIn("has lost", self.prep(*self.GROWTH, status=3).stderr)

    def test_a_gate_on_lines_does_not_pass_because_the_binary_is_gone(self):
        self.write("prec.data", {"parse": 100}, build_id="aabbcc")
        self.assertIn("gone or changed", self.prep("--fail-if", "srcfile=*.c>10", status=3).stderr)
        self.prep("--sort", "srcfile", "--diff", "prec.data", "--fail-on-growth", "5", status=3)
        self.prep("--fail-if", "sym=render>10")
        mostly_gone = [Sample(build_id="aabbcc")] * 9 + [Sample(dso="[kernel]", kind=BINARY_KERNEL)]
        (self.folder / "prec.data").write_bytes(recording(mostly_gone))
        self.prep("--fail-if", "srcfile=*.c>10", "--dsos", "[kernel]")

    def test_with_children_a_caller_counts(self):
        self.write("prec.data", {"parse": 9}, callers=("main",))
        self.prep("--fail-if", "sym=main>20")
        self.prep("--fail-if", "sym=main>20", "--children", status=1)

    def test_bad_usage(self):
        for words, message in [(("--fail-if", "sym=main"), "quote it"),
                               (("--fail-if", "symb=x>1"), "did you mean"),
                               (("--fail-if", "sym=x>many"), "not a percentage"),
                               (("--fail-on-growth", "5"), "needs --diff")]:
            self.assertIn(message, self.prep(*words, status=2).stderr)


@needs_sampling
class Recipe(ToolTest):
    def run_recipe(self, base, new):
        """Runs the steps of the manual's workflow, but for the one that changes the machine."""
        manual = (ROOT / "man" / "prec-ci.7.scd").read_text()
        steps = [textwrap.dedent(step) for step in re.findall(r"run: \|\n((?: {10}.*\n)+)", manual)]
        self.assertIn("perf_event_paranoid", steps.pop(0))
        program = self.compile("shares.c")
        for folder, percent in ("base", base), ("new", new):
            shutil.rmtree(self.folder / folder, ignore_errors=True)
            (self.folder / folder).mkdir()
            (self.folder / folder / "Makefile").write_text(
                f"benchmark:\n\tprintf '#!/bin/sh\\nexec {program} {percent}\\n' >$@\n"
                "\tchmod +x $@\n")
        environment = {**os.environ, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
                       "GITHUB_STEP_SUMMARY": "summary.md"}
        return [self.run_tool("bash", "-ec", step, env=environment, status=None).returncode
                for step in steps]

    def test_it_passes_and_fails(self):
        self.assertEqual(self.run_recipe(30, 30), [0, 0, 0])
        self.assertEqual(self.run_recipe(30, 70), [0, 0, 1])
        self.assertIn("| parse |", (self.folder / "summary.md").read_text())
        self.assertIn("parse", (self.folder / "profile.html").read_text())
