"""A recording of each released format version must always open, whole. Never remake these files."""

import re

import spec_reader
from harness import ROOT, ToolTest
from made_recording import EVENT_NO_KERNEL, Sample, recording

GOLDEN = ROOT / "tests" / "golden"


class Version1(ToolTest):
    """workloads/list_walk.c, with prec -g -F 400 -e '{mem-loads,mem-stores}:u', and packed."""

    FILE = GOLDEN / "version-1.data"

    def test_functions(self):
        report = self.report(self.FILE, "--sort", "sym")
        self.assertTrue(report["complete"])
        self.assertEqual([(row["keys"]["sym"], row["samples"]) for row in report["rows"]],
                         [("walk", [583, 0, 1]), ("main", [1, 25, 0])])

    def test_stacks(self):
        self.assertIn("list_walk;_start;__libc_start_main;__libc_start_call_main;main;walk "
                      "1457500000\n", self.prep(self.FILE, "--format", "folded").stdout)

    def test_members(self):
        [node] = self.report(self.FILE, "--data-type=node")["types"]
        self.assertEqual({member["name"]: member["samples"] for member in node["members"]},
                         {"key": [583, 25], "next": [0, 0], "near": [0, 0], "cold": [0, 0]})

    def test_misses(self):
        [node] = self.report(self.FILE, "--data-type=node")["types"]
        self.assertGreater(node["miss_percent"], 95)

    def test_instructions(self):
        [walk] = self.report(self.FILE, "--annotate=walk")["functions"]
        [hottest] = [it for it in walk["instructions"] if it.get("hottest")]
        self.assertEqual(hottest["member"], "struct node.key")

    def test_a_gate_does_not_blame_the_program_for_what_a_release_names_otherwise(self):
        grown = [Sample("parse", event=event, period=10**9, callers=("main",)) for event in (0, 1)]
        (self.folder / "prec.data").write_bytes(recording(
            grown * 100, events=("mem-loads", "mem-stores", "other"), event_flags=EVENT_NO_KERNEL))
        words = ["--children", "-s", "sym", "--diff", self.FILE, "--fail-on-growth", "5"]
        self.assertIn("can't be judged: a side was packed by another release",
                      self.prep(*words, status=3).stderr)
        self.assertNotIn("another release", self.prep(*words, self.FILE).stderr)


class Version1Packed(ToolTest):
    """workloads/false_sharing.c, with prec -F 100 -e '{mem-loads,mem-stores}:u', and packed."""

    FILE = GOLDEN / "version-1-packed.data"

    def test_coverage(self):
        report = self.report(self.FILE)
        self.assertEqual((report["complete"], report["coverage"]), (True, 90.1778))

    def test_members(self):
        [counters] = self.report(self.FILE, "--data-type")["types"]
        self.assertEqual({member["name"]: member["samples"] for member in counters["members"]},
                         {"limit": [0, 0], "hits": [8, 8], "misses": [7, 7]})


class Version1OffCpu(ToolTest):
    """workloads/recording/sleeper.c naps, with prec -g -e page-faults:u --off-cpu and a filter."""

    FILE = GOLDEN / "version-1-off-cpu.data"

    def test_totals(self):
        report = self.report(self.FILE)
        self.assertEqual((report["complete"], report["dropped"]), (True, 59))
        self.assertEqual([(it["name"], it["samples"], it["period"]) for it in report["events"]],
                         [("page-faults:u", 6, 6), ("off-cpu", 10, 3290696131),
                          ("preempted", 1, 5318172)])

    def test_stacks(self):
        folded = self.prep(self.FILE, "--format", "folded", "--no-inline", "--group-sort-idx", 1)
        self.assertIn(";take_naps;nap;usleep;nanosleep;clock_nanosleep 1645121181\n", folded.stdout)


class Version2(ToolTest):
    """A made-up perf.data, converted. Its times have a list."""

    FILE = GOLDEN / "version-2.data"
    TIMES = [10**9 + 25000 * i + 1000 * (i * i % 7) + i // 300 * 10**7 for i in range(1000)]

    def test_times(self):
        script = self.prep(self.FILE, "--format", "script").stdout
        self.assertEqual(re.findall(r" (\d+\.\d+): ", script),
                         [f"{time / 1e9:.6f}" for time in self.TIMES])

    def test_an_independent_reader_gets_them_too(self):
        batches = spec_reader.batches(self.FILE.read_bytes())
        self.assertEqual([row["time"] for it in batches for row in it["samples"]], self.TIMES)
