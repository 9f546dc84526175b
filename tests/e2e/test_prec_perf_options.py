"""The options of perf record that prec takes, and what it says of the rest."""

import os
import subprocess

from harness import needs_all_cpus, needs_kernel, needs_root, needs_sampling
from recording_test import CLOCK, NOBODY, SPINNERS, RecordingTest


@needs_sampling
class PerfOptions(RecordingTest):
    def test_those_that_change_nothing_are_taken(self):
        for words in (["--sample-cpu", "-T", "-P", "-W", "-N", "-B", "--buildid-all"], ["-z"],
                      ["-z3"], ["-z", "3"], ["-zq"], ["--compression-level=5"], ["-k", "mono"],
                      ["-k", "CLOCK_MONOTONIC"], ["-k1"]):
            with self.subTest(words):
                self.assertEqual(self.prec(*words, "echo", "ran").stdout, "ran\n")

    def test_the_rest_are_refused_with_advice(self):
        for words, advice in ((["-b"], "-g gives whole stacks"), (["-k", "realtime"], "always on"),
                              (["--overwrite"], "--switch-output"), (["-gcallers"], "allers"),
                              (["--all-user", "--all-kernel"], "use one of them"),
                              (["-G", "a,b"], "--filter"), (["-u", "no-one-at-all"], "no user")):
            with self.subTest(words):
                self.assertIn(advice, self.prec(*words, "true", status=125).stderr)

    def test_the_word_record_gets_a_hint(self):
        messages = self.prec("record", "-g", "true", status=127, env={"PATH": "/usr/bin"}).stderr
        self.assertIn("leave that word out", messages)

    def test_a_size_is_read_as_people_write_it(self):
        for size in "256K", "256kb", "256 KiB", "0.25MB", " 64 ":
            self.assertIn("prec: 64 pages", self.prec("-v", "-m", size, "true").stderr)

    @needs_kernel
    def test_all_user_and_all_kernel(self):
        command = "sh", "-c", f"{self.family()}; head -c 300M /dev/zero >/dev/null"
        for option, has_user in ("--all-user", True), ("--all-kernel", False):
            self.prec(*CLOCK, option, *command)
            self.assertEqual(bool(self.spinners()), has_user)
            self.assertEqual("[kernel.kallsyms]" in self.counts("dso"), not has_user)

    def test_no_inherit_leaves_out_threads_and_children(self):
        for sampler in "perf", "ptrace":
            self.prec(*CLOCK, "--sampler", sampler, "-i", self.family(), 100)
            self.assertEqual(self.spinners(), {"spin_in_main"})

    @needs_root
    def test_a_user_is_watched_on_all_cpus(self):
        self.folder.chmod(0o755)
        self.start(self.family(name="roots"), 100_000, stdout=subprocess.DEVNULL)
        self.prec(*CLOCK, "-u", "nobody", "setpriv", f"--reuid={NOBODY}", self.family(), 100)
        self.assertEqual(self.spinners(), SPINNERS)
        self.assertNotIn("roots", self.counts("dso"))

    @needs_all_cpus
    def test_a_cgroup_is_looked_up(self):
        messages = self.prec("-G", f"missing-{os.getpid()}", "true", status=125).stderr
        self.assertRegex(messages, "there is no cgroup at|cgroup2 is not mounted")
