"""The time and the miss time in each view and format, on recordings whose figures are known."""

import csv
import io
import json
import subprocess

from harness import PREP, ToolTest
from made_recording import SOURCE_PEBS, Sample, chunks, file_header, recording
from terminal_test import TerminalTest
from ticks import EVENTS, KIB, MIB, OTHER, STORE, Ticks, a_hit_and_a_miss

BLAME_AMBIGUOUS = 8
FIGURES = [("cached", 60, 0), ("missing", 30, 30), ("computing", 10, 0)]


def figures(rows):
    return [(row["keys"]["sym"], round(row["time_percent"]), round(row["miss_percent"]))
            for row in rows]


def write(test, ticks=None):
    (test.folder / "prec.data").write_bytes((ticks or a_hit_and_a_miss()).recording())


class Tables(ToolTest):
    def test_shares_are_of_the_whole_run_at_any_level(self):
        write(self)
        report = self.report("--sort", "pid,sym")
        self.assertEqual(figures(report["rows"][0]["rows"]), FIGURES)
        self.assertEqual((round(report["miss_percent"]), report["miss_estimated"]), (30, True))
        self.assertEqual(figures(self.report("-s", "sym", "-S", "missing")["rows"]), [FIGURES[1]])

    def test_a_tick_that_loads_and_stores_counts_once(self):
        ticks = Ticks()
        for _ in range(100):
            ticks.add_update("update", ticks.anywhere_in(1024 * MIB))
            ticks.add("computing", event=OTHER)
        write(self, ticks)
        [update, _] = self.report("--sort", "sym")["rows"]
        self.assertEqual((update["samples"], update["time_percent"]), ([100, 100, 0], 50))

    def test_order(self):
        write(self)
        orders = {"MISS": "missing cached computing", "time": "cached missing computing"}
        for order, names in orders.items():
            rows = self.report("--sort", "sym", "--order", order)["rows"]
            self.assertEqual([row["keys"]["sym"] for row in rows], names.split())

    def test_other_events_have_no_such_figures(self):
        (self.folder / "prec.data").write_bytes(recording([Sample()]))
        self.assertNotIn("time_percent", self.report()["rows"][0])
        self.assertIn("no memory events", self.prep("--order", "time", status=2).stderr)

    def test_a_later_batch_with_other_events(self):
        first, _ = chunks([[Sample()], []], events=EVENTS)
        _, last = chunks([[Sample()], [Sample()]], events=("mem-loads",), source=SOURCE_PEBS)
        (self.folder / "prec.data").write_bytes(file_header() + first + last)
        self.assertEqual(sum(sum(row["samples"]) for row in self.report()["rows"]), 2)

    def test_levels_add_up_to_the_misses(self):
        write(self)
        rows = self.report("--sort", "mem")["rows"]
        self.assertEqual({row["keys"]["mem"]: round(row["time_percent"]) for row in rows},
                         {"L1 or L2 hit (estimated)": 60, "L2 miss (estimated)": 30, "N/A": 10})

    def test_text_and_sheets(self):
        write(self)
        self.assertRegex(self.prep("-s", "sym").stdout, r" 30\.00% +(30\.00|29\.\d\d)% +missing\n")
        self.assertRegex(self.prep("-s", "sym", "--format", "markdown").stdout,
                         r"\| Time \| Miss \|\n.*\n\| cached .* \| 60\.00% \| 0\.00% \|\n")
        rows = csv.DictReader(io.StringIO(self.prep("-s", "sym", "--format", "csv").stdout))
        self.assertEqual([(row["sym"], round(float(row["time_percent"])),
                           round(float(row["miss_percent"]))) for row in rows], FIGURES)

    def test_callers(self):
        write(self, Ticks().add_random("leaf", 1024 * MIB, 5000, callers=("main",)))
        rows = self.report("--sort", "sym", "--children")["rows"]
        [main] = [row for row in rows if row["keys"]["sym"] == "main"]
        self.assertEqual((main["time_percent"], main["children"]["time_percent"]), (0, 100))
        self.assertGreater(main["children"]["miss_percent"], 98)
        self.assertRegex(self.prep("--sort", "sym", "--children").stdout,
                         r" 100\.00% +0\.00% +(100|9[89])\.\d\d% +0\.00% +main\n")

    def test_folded_stacks(self):
        write(self)
        self.assertEqual(self.prep("--format", "folded", "--order", "time").stdout.splitlines(), [
            "app;cached 1500000000", "app;computing 250000000", "app;missing 750000000"])
        self.assertRegex(self.prep("--format", "folded", "--order", "miss").stdout,
                         r"^app;missing 7[45]\d{7}\n$")

    def test_comparisons(self):
        write(self)
        base = Ticks().add_random("cached", KIB, 6000).add_random("missing", KIB, 2000)
        (self.folder / "base.data").write_bytes(base.recording())
        words = "--sort", "sym", "--diff", "base.data", "--order", "miss"
        first = self.report(*words)["diff"]["rows"][0]
        self.assertEqual((first["name"], first["time"]["change"], round(first["miss"]["change"])),
                         ("missing", 5, 30))
        text = self.prep(*words).stdout
        self.assertIn("# time: 2.500 s, against 2.000; +25.0%\n", text)
        self.assertRegex(
            text, r" 25\.00% +30\.00% +\+5\.00 +\+50\.0% +0\.00% +[23]\d\.\d\d% .* missing\n")

    def test_live(self):
        done = subprocess.run([PREP, "--top", "-i", "-", "--sort", "sym", "--format", "json",
                               "--delay", "600"],
                              input=a_hit_and_a_miss().recording(), capture_output=True, check=True)
        self.assertEqual(figures(json.loads(done.stdout.splitlines()[-1])["rows"]), FIGURES)


class Notes(ToolTest):
    def warnings(self, *words):
        return " ".join(self.report(*words).get("warnings", []))

    def test_if_nothing_misses_the_types_say_so_first(self):
        write(self, Ticks().add_random("cached", 4 * KIB, 1000))
        self.assertRegex(self.prep("--data-type").stdout, r"^# Nothing misses the cache")
        self.assertIn("Nothing misses", self.warnings("--sort", "member"))
        self.assertEqual(self.report("--sort", "member")["order"], "time")
        write(self)
        self.assertNotIn("Nothing misses", self.warnings("--data-type"))

    def test_too_few_samples_and_how_many_more_it_takes(self):
        write(self, Ticks().add_random("cached", 64, 900).add_random("unsure", 64 * MIB, 100))
        self.assertRegex(self.warnings(), r"too few samples.*Record 1\d times as long \(\d s")
        write(self, Ticks().add_random("cached", 64, 9000).add_random("sure", 64 * MIB, 1000))
        self.assertNotIn("too few", self.warnings())

    def test_a_handful_of_hits_proves_nothing(self):
        write(self, Ticks().add_random("cached", 64, 20))
        self.assertNotIn("Nothing misses", self.warnings("--data-type"))
        self.assertIn("too few", self.warnings("--data-type"))

    def test_ticks_that_may_be_waits_are_among_the_types(self):
        ticks = Ticks().add_random("cached", 64, 300)
        for _ in range(100):
            ticks.add("joined", event=OTHER, blame=BLAME_AMBIGUOUS)
        write(self, ticks)
        untyped = {it["reason"]: it["time_percent"] for it in self.report("--data-type")["untyped"]}
        self.assertEqual(untyped["ambiguous"], 25)
        self.assertRegex(self.prep("--data-type").stdout,
                         r" 25\.00 +0\.00 +25\.00  untyped, ambiguous")


class Browser(TerminalTest):
    def test_keys_order_by_misses_and_by_time(self):
        write(self)
        self.open("--sort", "sym")
        self.see(r"misses: about 30%")
        self.press("m")
        self.see(r"sorted by miss")
        self.see_rows(*self.text_rows("miss"))
        self.press("M")
        self.see_rows(*self.text_rows("time"))

    def text_rows(self, order):
        lines = self.prep("--sort", "sym", "--order", order).stdout.splitlines()
        return [line for line in lines if not line.startswith("#")]


class PercentLimit(ToolTest):
    def test_a_comparison_applies_it_to_the_columns_that_it_shows(self):
        ticks = a_hit_and_a_miss()
        ticks.add("seldom", 0, event=STORE)  # all of that event, and 0.01% of the time
        write(self, ticks)
        for form, is_listed in ("text", False), ("markdown", False), ("csv", True), ("json", True):
            shown = self.prep("--diff", "prec.data", "prec.data", "-s", "sym", "--format", form,
                              "--percent-limit", "0.5").stdout
            self.assertIn("cached", shown)
            self.assertEqual("seldom" in shown, is_listed, form)
