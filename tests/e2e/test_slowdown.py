"""Several runs a side, their totals, and --fail-on-slowdown, with every figure known."""

import csv
import math
import statistics

from harness import MEMORY_EVENTS, ToolTest, needs_all_cpus, needs_sampling
from made_counts import simple
from made_recording import Sample, recording

MS = 1_000_000
GATE = "--diff", "base", "new", "--fail-on-slowdown", "3"
# Factors by which a machine's noise might stretch twenty runs.
CALM = [1 + (7 * run % 11 - 5) / 1000 for run in range(20)]
DRIFT = [1 + run / 50 for run in range(20)]


class Runs(ToolTest):
    def write_run(self, side, number, parse=200, plan=300, factor=1, wait=0, paired=True,
                  usage=True, start=0, properties=None, more=(), **description):
        """`parse`, `plan` and `wait` are milliseconds, and `factor` stretches them."""
        samples = [Sample(name, period=round(length * factor * MS / 50), time=start)
                   for name, length in (("parse", parse), ("plan", plan)) if length] * 50
        busy = round((parse + plan) * factor * MS)
        known = {"series": "s", "run": number} if paired else {}
        if usage:
            known |= {"wall-time": busy + round(wait * factor * MS), "user-time": busy - MS,
                      "system-time": MS, "peak-memory": 3 << 20, "exit-status": 0}
        known = {name: str(value) for name, value in (known | (properties or {})).items()}
        (self.folder / side).mkdir(exist_ok=True)
        (self.folder / side / f"{number:03}.data").write_bytes(
            recording([*samples, *more], properties=known, **description))

    def write_side(self, side, factors, **run):
        for old in self.folder.glob(f"{side}/*"):
            old.unlink()
        for number, factor in enumerate(factors, 1):
            self.write_run(side, number, factor=factor, **run)

    def write_sides(self, before=CALM, after=CALM[::-1], change=1, new=None, **both):
        self.write_side("base", before, **both)
        self.write_side("new", [change * factor for factor in after], **both | (new or {}))

    def gate(self, *words, status):
        return self.report(*GATE, *words, status=status)["gates"][0]

    def assert_refused(self, reason, *words):
        gate = self.gate(*words, status=3)
        self.assertTrue(gate["failed"])
        self.assertRegex(gate["message"], f"^it can't be judged: [^;]*{reason}")


class Verdicts(Runs):
    def test_the_limit(self):
        for usage in True, False:
            for change, status in (0.8, 0), (1, 0), (1.03, 0), (1.04, 1), (1.92, 1):
                self.write_sides(change=change, usage=usage)
                self.assertEqual(self.gate(status=status)["failed"], bool(status))

    def test_the_interval_is_yuens(self):
        """Of ten differences, six are kept, and Student's t has five degrees of freedom."""
        shifts = [-0.3, 0.05, 0.07, 0.08, 0.1, 0.1, 0.11, 0.14, 0.2, 0.9]
        self.write_sides([1] * 10, map(math.exp, shifts))
        report = self.report(*GATE, status=1)
        error = math.sqrt(statistics.variance([0.07] * 2 + shifts[2:8] + [0.14] * 2) * 9 / 30)
        total = report["diff"]["totals"][0]
        for field, shift in ("change", 0), ("low", -2.5706 * error), ("high", 2.5706 * error):
            self.assertAlmostEqual(total[f"{field}_percent"], 100 * math.expm1(0.1 + shift), 2)
        self.assertAlmostEqual(report["gates"][0]["detectable_percent"],
                               100 * (1.03 * math.exp((2.5706 + 2.0150) * error) - 1), 2)

    def test_the_unpaired_interval_is_welchs(self):
        """Each side has a variance of 0.0004 / 3 in its mean, so there are four degrees."""
        factors = [math.exp(shift) for shift in (0.02, -0.02, 0)]
        self.write_sides(factors, factors, paired=False)
        total = self.report(*GATE)["diff"]["totals"][0]
        self.assertAlmostEqual(total["high_percent"],
                               100 * math.expm1(2.7764 * math.sqrt(0.0008 / 3)), 2)

    def test_a_few_disturbed_runs_change_nothing(self):
        disturbed = [3 * factor for factor in CALM[:4]] + CALM[4:]
        self.write_sides(after=disturbed)
        self.gate(status=0)
        self.write_sides(before=disturbed, change=1.1)
        self.gate(status=1)

    def test_five_runs_are_all_used(self):
        self.write_sides([1] * 5, [1.7, 1.8, 1.9, 2.1, 2.2])
        self.gate(status=1)

    def test_pairs_cancel_drift(self):
        for paired, status in (True, 1), (False, 0):
            self.write_sides(DRIFT, DRIFT, change=1.1, paired=paired)
            self.assertEqual(self.report(*GATE, status=status)["diff"]["paired"], paired)

    def test_runs_that_took_turns_pair_by_their_times(self):
        for run, factor in enumerate(DRIFT):
            self.write_run("base", run, factor=factor, paired=False, start=10 * run + run % 2 * 2)
            self.write_run("new", 99 - run, factor=1.1 * factor, paired=False, start=10 * run + 1)
        self.assertTrue(self.report(*GATE, status=1)["diff"]["paired"])

    def test_drift_from_one_side_into_the_other_is_no_slowdown(self):
        drift = [1 + run / 200 for run in range(40)]
        self.write_sides(drift[:20], drift[20:], paired=False)
        self.assertRegex(self.gate(status=0)["message"], "not beyond the spread.*take turns")

    def test_passing_says_what_could_have_been_seen(self):
        self.write_sides()
        self.assertRegex(self.prep(*GATE).stderr, r"a slowdown of 3\.\d% in CPU time or 3\.\d% in")

    def test_waiting_is_a_slowdown(self):
        self.write_sides(new={"wait": 100})
        gate = self.gate(status=1)
        self.assertRegex(gate["message"], r"^wall time \+20\.00%.*waits more.*--off-cpu")
        self.assertEqual(gate["rows"], [])

    def test_waits_that_were_recorded_are_named(self):
        events = "cpu-clock", "off-cpu"
        self.write_sides(events=events, more=[Sample("read", period=MS, event=1)],
                         new={"wait": 100, "more": [Sample("nap", period=100 * MS, event=1)]})
        [row] = self.gate("-s", "sym", status=1)["rows"]
        self.assertEqual(row["name"], "nap (0.100 s, was 0.00 ms)")

    def test_the_rows_that_account_for_it(self):
        for new, rows in ({"parse": 250}, [("parse", 10)]), \
                         ({"parse": 220, "plan": 330}, [("plan", 6), ("parse", 4)]), \
                         ({"parse": 100, "plan": 450}, [("plan", 30)]):
            self.write_sides(new=new)
            found = self.gate("-s", "sym", status=1)["rows"]
            self.assertEqual([(row["name"].split()[0], round(row["percent"])) for row in found],
                             rows)

    def test_a_filter_narrows_the_total(self):
        self.write_sides(new={"parse": 210, "plan": 280})
        self.gate(status=0)
        self.gate("-S", "plan", status=0)
        self.assertRegex(self.gate("-S", "parse", status=1)["message"],
                         r"^cpu-clock \+5\.00%.*none that is only waiting")
        self.assert_refused("nothing is left", "-S", "typo")

    def test_samples_are_the_total_if_the_kernels_account_is_of_something_else(self):
        for properties in {"user-time": MS}, {"scope": "part of the command", "user-time": 10**10}:
            self.write_sides(change=1.1, properties=properties)
            self.assertRegex(self.gate(status=1)["message"], r"^cpu-clock \+10\.00%")


class Refusals(Runs):
    def test_too_few_runs(self):
        for before, after in ([1], [1]), ([1], CALM), (CALM, [2]):
            self.write_sides(before, after)
            self.assert_refused("one run on a side")
        self.write_sides([1, 1.1], [1.1, 1])
        self.assert_refused("too few, or differ too much")
        self.write_sides([1] * 3, [1] * 3)
        for number, wait in enumerate([400, 600, 900], 1):
            self.write_run("new", number, wait=wait)
        self.assert_refused("too few, or differ too much")
        self.write_sides()
        self.assert_refused("named twice", "new/001.data")

    def test_runs_that_are_not_of_the_same_kind(self):
        for new, reason in [({"properties": {"exit-status": 139}}, "failed in new/001.data"),
                            ({"properties": {"scope": "time span"}}, "how long they were watched"),
                            ({"usage": False, "properties": {"scope": "part of the command"}},
                             "ends before its command"),
                            ({"properties": {"sampler": "ptrace"}}, "or sampler"),
                            ({"events": ("cpu-clock", "page-faults")}, "their events"),
                            ({"properties": {"processor": "other"}}, "different processors"),
                            ({"usage": False, "lost": 5}, "has missed some")]:
            with self.subTest(reason):
                self.write_sides(new=new)
                self.assert_refused(reason)

    def test_a_damaged_run(self):
        self.write_sides()
        last = self.folder / "base" / "020.data"
        last.write_bytes(last.read_bytes()[:-1])
        self.assert_refused("damaged")
        last.write_bytes(b"")
        self.assertIn("020.data", self.prep(*GATE, status=2).stderr)

    def test_bad_usage(self):
        self.write_sides()
        (self.folder / "empty").mkdir()
        for words, message in [(("new", "--fail-on-slowdown", "3"), "needs --diff"),
                               ((*GATE[:4], "-1"), "not a percentage"),
                               (("--diff", "empty", "new"), "no recordings"),
                               ((".",), "prep --diff ./base ./new"),
                               ((*GATE, "-o", "base/002.data"), "would overwrite it")]:
            self.assertIn(message, self.prep(*words, status=2).stderr)


class Counts(Runs):
    def write_counts(self, name, text):
        (self.folder / name).write_text(text)

    def test_one_run_a_side_is_enough(self):
        self.write_counts("base", simple(a=[5000], b=[5000]))
        for more, status in (50, 0), (100, 1):
            self.write_counts("new", simple(a=[5000], b=[5000 + more]))
            gate = self.gate("--fail-on-slowdown", "0.5%", "-s", "sym", status=status)
        self.assertEqual(gate["rows"], [{"name": "b (5100, was 5000)", "percent": 1}])

    def test_misses_count_too(self):
        self.write_counts("base", simple(a=[10000, 100, 0, 0, 10, 0, 0, 9]))
        self.write_counts("new", simple(a=[10000, 100, 0, 0, 20, 0, 0, 19]))
        self.assertRegex(self.gate(status=1)["message"],
                         r"^estimated cycles \+10\.00% \(12100, was 11000\)")
        self.gate("--group-sort-idx", "0", status=0)

    def test_threads_are_one_run_and_repeats_are_several(self):
        self.write_counts("base", simple(a=[100]))
        for thread, runs, status in (2, 1, 1), (1, 2, 0):
            for name, number in ("new", 1), ("newer", thread):
                self.write_counts(name, simple(a=[100]).replace("part: 1\n",
                                                                f"part: 1\nthread: {number}\n"))
            self.assertEqual(self.report(*GATE, "newer", status=status)["diff"]["runs"], runs)


class Formats(Runs):
    def test_each_leads_with_the_total(self):
        self.write_sides([1] * 2, [1.1] * 4)
        total = "CPU time +10.00% (0.550 s, was 0.500 s; 95% interval +10.0% to +10.0%)"
        shown = {form: self.prep(*GATE, "--format", form, status=1).stdout
                 for form in ("text", "markdown", "csv", "html")}
        self.assertEqual(shown["text"].splitlines()[0], f"# Total: {total}")
        self.assertIn("+0.00~   +10.0%  app / app / plan\n", shown["text"])
        self.assertEqual(shown["markdown"].splitlines()[0],
                         f"**Total:** {total}, from 4 runs against 2.")
        self.assertRegex(shown["markdown"],
                         r"\*\*--fail-on-slowdown 3 failed:\*\* .*\n- 6.00% app / app / plan")
        self.assertEqual(list(csv.reader(shown["csv"].splitlines()))[1],
                         ["(total)", "total", "100.00", "100.00", "0.00", "10.0%", ""])
        self.assertIn(total, shown["html"])
        totals = self.report(*GATE, status=1)["diff"]["totals"]
        self.assertEqual([(each["name"], each["base"], each["new"]) for each in totals],
                         [("CPU time", 500 * MS, 550 * MS), ("wall time", 500 * MS, 550 * MS),
                          ("peak memory", 3 << 20, 3 << 20)])

    def test_a_folder_stands_for_its_recordings(self):
        self.write_sides([1, 1.01], [1, 1.01])
        (self.folder / "base" / "notes.txt").write_text("no recording")
        (self.folder / "base" / "003.data.old").write_bytes(recording([Sample()]))
        self.assertEqual(self.prep("--diff", "base/", "new").stdout,
                         self.prep("--diff", "base/001.data", "--diff", "base/002.data",
                                   "new/001.data", "new/002.data").stdout)

    def test_the_header_has_the_commands_usage(self):
        self.write_side("new", [1, 2], wait=20)
        usage = "wall time 0.520 s, CPU time 0.500 s, peak memory 3.0 MiB\n"
        self.assertIn(f"# The command: {usage}", self.prep("new/001.data").stdout)
        self.assertIn(f"# usage      {usage}", self.prep("new", "--header-only").stdout)
        mean = self.report("new")["usage"]
        self.assertEqual([mean[name] for name in ("wall_time", "cpu_time", "peak_memory")],
                         [780 * MS, 750 * MS, 3 << 20])

    def test_markdown_fits_a_job_summary(self):
        names = ["&" * 70000] + [f"{number}_{'|é' * 300}" for number in range(2000)]
        (self.folder / "prec.data").write_bytes(recording([Sample(name) for name in names]))
        gates = [word for limit in range(40) for word in ("--fail-if", f"sym=*>{limit}")]
        for words in [], ["--diff", "prec.data"], gates:
            text = self.prep("--format", "markdown", "-s", "sym", *words, status=None).stdout
            self.assertLess(len(text.encode()), 1 << 19)
            shown = sum(line.startswith("| ") for line in text.splitlines()) - 1
            self.assertGreater(shown, 100)
            self.assertIn(f"The last {len(names) - shown} rows are left out", text)
        self.assertEqual(self.prep("--format", "csv").stdout.count("\n"), len(names) + 1)


@needs_sampling
class Recorded(ToolTest):
    def test_what_prec_records_is_ready_for_the_gate(self):
        program = self.compile("fixed_work.c")
        self.prec("--runs", "2", "-o", ".", "-e", MEMORY_EVENTS, program, "9", "--versus", program)
        diff = self.report(*GATE[:3])["diff"]
        self.assertEqual((diff["paired"], diff["runs"], diff["totals"][0]["name"]),
                         (True, 2, "CPU time"))
        self.prec("--runs", "2", "-o", ".", "--filter", "user", program, "9", "--versus", program)
        self.assertEqual(self.report(*GATE[:3])["diff"]["totals"][0]["name"], "cpu-clock")

    @needs_all_cpus
    def test_a_span_of_time_is_refused(self):
        self.prec("--runs", "2", "-o", ".", "-a", "true", "--versus", "true")
        self.assertIn("how long they were watched", self.prep(*GATE, status=3).stderr)
