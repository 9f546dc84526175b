"""What prec watches: a command, running processes and threads, and whole CPUs."""

import os
import re
import subprocess
import unittest

from harness import TIMEOUT, needs_all_cpus, needs_sampling
from recording_test import CLOCK, CPUS, SPINNERS, RecordingTest, read_family, until_each_has_run


@needs_sampling
class Targets(RecordingTest):
    def record_until_sampled(self, families, *words):
        """Records for as long as it takes a busy machine to run all that is watched."""
        prec = self.start_recording("-q", *CLOCK, *words)
        self.run_tool(*until_each_has_run(*families))
        prec.terminate()
        self.assertEqual(prec.wait(TIMEOUT), 0)

    def test_a_command_with_its_threads_and_children(self):
        family = read_family(self.prec(*CLOCK, self.family()).stdout)
        rows = self.report("--sort", "pid,tid,comm,sym", "--flat", "--symbols", "spin_in_*")["rows"]
        self.assertCountEqual(
            [tuple(row["keys"].values()) for row in rows],
            [
                (family.pid, family.pid, "family", "spin_in_main"),
                (family.pid, family.thread, "worker", "spin_in_thread"),
                (family.child, family.child, "child", "spin_in_child"),
            ],
        )
        self.assertEqual(set(self.counts("pid")), {family.pid, family.child})

    def test_programs_that_a_script_runs_and_deletes(self):
        self.family()
        self.prec(*CLOCK, "sh", "-c", "cp family brief && ./brief 30 && rm brief && exec ./family")
        self.assertEqual(self.spinners("--dsos", "brief"), SPINNERS)
        self.assertEqual(self.spinners("--dsos", "family"), SPINNERS)

    def test_a_running_process_gets_its_names_and_mappings_from_proc(self):
        _, family = self.start_family()
        (self.folder / "family").unlink()
        self.record_until_sampled([family], "-p", family.pid)
        self.assertEqual(set(self.counts("tid")), {family.pid, family.thread})
        self.assertEqual(set(self.counts("comm")), {"family", "worker"})
        self.assertEqual(self.spinners("--dsos", "family"), {"spin_in_main", "spin_in_thread"})

    def test_running_threads(self):
        _, family = self.start_family()
        self.record_until_sampled([family], "-t", f"{family.thread},{family.child}")
        self.assertEqual(set(self.counts("tid")), {family.thread, family.child})
        self.assertEqual(self.spinners(), {"spin_in_thread", "spin_in_child"})

    def test_a_running_process_is_followed_into_its_children_and_to_its_end(self):
        self.family()
        shell = self.start("sh", "-c", "read go; ./family >/dev/null; true", stdin=subprocess.PIPE)
        prec = self.start_recording("-q", *CLOCK, "-p", shell.pid)
        shell.stdin.close()
        self.assertEqual(prec.wait(TIMEOUT), 0)
        self.assertEqual(self.spinners(), SPINNERS)

    def test_a_process_that_does_not_exist(self):
        beyond_pid_max = 1 << 22
        self.assertIn("no such process", self.prec("-p", beyond_pid_max, status=125).stderr)
        self.assertIn("no such thread", self.prec("-t", beyond_pid_max, status=125).stderr)

    @needs_all_cpus
    @unittest.skipUnless(len(CPUS) > 1, "needs two CPUs")
    def test_chosen_cpus(self):
        _, watched = self.start_family("taskset", "-c", CPUS[1])
        _, elsewhere = self.start_family("taskset", "-c", CPUS[0])
        self.record_until_sampled([watched, elsewhere], "-C", CPUS[1])
        self.assertEqual(set(self.counts("cpu")), {CPUS[1]})
        self.assertIn(watched.pid, self.counts("pid"))
        self.assertNotIn(elsewhere.pid, self.counts("pid"))

    @needs_all_cpus
    def test_the_three_commands_of_a_first_session(self):
        # With the usual build-id, it could be shown under the path of another test's copy.
        _, family = self.start_family(flags=[f"-Wl,--build-id=0x{os.urandom(20).hex()}"])
        self.prec("-a", "-e", "<mem-loads,mem-stores>",
                  *until_each_has_run(family, milliseconds=300))

        table = self.prep("--stdio", "--sort", "cpu,pid,sym").stdout
        shares = r"(?: +\d+\.\d\d%){4,5} +"
        self.assertRegex(
            table, r"(?m)^# mem-loads +mem-stores +(other +)?Time +Miss +CPU +PID +Symbol\n# \.")
        self.assertRegex(table, rf"(?m)^{shares}\d+\n{shares}-?\d+:.*\n{shares}\S")
        self.assertRegex(table, rf"(?m)^{shares}{family.child}:child\n{shares}spin_in_child$")
        self.assertEqual(self.spinners("--pid", f"{family.pid},{family.child}"), SPINNERS)

        path = re.escape(str(self.folder.resolve() / "family"))
        self.assertRegex(
            self.prep("--data-type").stdout,
            rf"Annotate type: 'struct counters' in {path} \(\d+ samples\):\n"
            r" event\[0\] = mem-loads \((timer|pebs|ibs)\)\n"
            r" event\[1\] = mem-stores \(\1\)\n"
            r"=+\n"
            r" +Percent +Time +Miss +offset +size +field\n"
            r"( +\d+\.\d\d){4} +0 +144 +struct counters \{.*\n"
            r"( +\d+\.\d\d){4} +0 +8 +long int +in_main;.*\n",
        )
