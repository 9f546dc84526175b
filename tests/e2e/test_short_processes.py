"""A command made of processes that each live for less than a sampling period."""

import os
import re

from harness import needs_root, needs_sampling
from recording_test import CLOCK, NOBODY, RecordingTest

LOOP = ("bash", "-c", "for ((i = 0; i < 3000; i++)); do /bin/true; done; times")


def cpu_seconds(times):
    return sum(60 * int(minutes) + float(rest) for minutes, rest in
               re.findall(r"(\d+)m([\d.]+)s", times.replace(",", ".")))


@needs_root
class WithBpf(RecordingTest):
    def setUp(self):
        super().setUp()
        self.skip_without_bpf()

    def test_the_samples_add_up_to_the_cpu_time(self):
        used = cpu_seconds(self.prec(*CLOCK, "-F", 1000, *LOOP).stdout)
        self.assertAlmostEqual(self.report()["events"][0]["period"] / 1e9, used, delta=0.15 * used)

    def test_other_processes_are_left_out(self):
        self.start_family()
        self.prec(*CLOCK, "-g", "sh", "-c", f"{self.family(name='ours')} 30; sleep 0.2")
        self.assertIn("ours", self.counts("dso"))
        self.assertNotIn("family", self.counts("dso"))
        self.assertNotIn("swapper", self.counts("comm"))

    def test_a_setgid_program_has_no_names_and_prec_says_so(self):
        program = self.family()
        os.chown(program, 0, NOBODY)
        program.chmod(0o2750)
        if os.statvfs(program).f_flag & os.ST_NOSUID:
            self.skipTest("needs a folder that allows setgid programs")
        self.assertIn("setgid", self.prec(*CLOCK, "sh", "-c", f"{program}; true").stderr)
        self.assertEqual(self.spinners(), set())
        self.assertNotIn("setgid", self.prec(*CLOCK, "sh", "-c", "/bin/true; /bin/true").stderr)

    def test_an_orphan_stays_in_the_tree(self):
        os.mkfifo(self.folder / "orphaned")
        orphan = f"setsid sh -c 'read line <orphaned; {self.family()}'"
        self.prec(*CLOCK, "sh", "-c", f"{{ ({orphan} &); echo >orphaned; }} | cat")
        self.assertEqual(len(self.spinners()), 3)


@needs_sampling
class WithoutBpf(RecordingTest):
    def test_both_tools_say_how_much_is_covered(self):
        messages = self.prec("--no-bpf", *CLOCK, "-F", 100, *LOOP).stderr
        report = self.report()
        self.assertLess(report["coverage"], 80)
        self.assertIn(f"{report['coverage']:.0f}% of the command's", messages)
        self.assertIn("short-lived", messages)
        self.assertIn(f"cover {report['coverage']:.0f}% of the command's CPU", self.prep().stdout)

    def test_long_lives_are_covered(self):
        messages = self.prec("--no-bpf", *CLOCK, self.family(), 200).stderr
        self.assertGreater(self.report()["coverage"], 85)
        self.assertNotIn("short-lived", messages)
        self.assertNotIn("cover", self.prep().stdout)
