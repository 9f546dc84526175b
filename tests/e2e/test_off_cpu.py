"""prec --off-cpu: the time that threads spend blocked, or waiting for a CPU."""

import os
import shutil
import signal
import subprocess
import time

from harness import MEMORY_EVENTS, PREC, TIMEOUT, needs_kernel, needs_root, needs_sampling
from harness import state_of
from probe_test import AS_WRITTEN
from recording_test import CLOCK, OrdinaryUserTest, RecordingTest

BLOCKED, PREEMPTED = 1, 2


class OffCpuTest(RecordingTest):
    def setUp(self):
        super().setUp()
        self.sleeper = self.compile("recording/sleeper.c", *AS_WRITTEN)

    def record(self, *words):
        """Returns the numbers that the workload prints."""
        return [int(word) for word in self.prec(*CLOCK, "--off-cpu", *words).stdout.split()]

    def times(self, key, *words, **options):
        rows = self.report("--sort", key, *words, **options)["rows"]
        return {row["keys"][key]: row.get("children", row)["period"] for row in rows}

    def blocked_stacks(self, event=BLOCKED):
        lines = self.prep("--format", "folded", "--group-sort-idx", event).stdout.splitlines()
        return [line.rsplit(" ", 1)[0].split(";")[1:] for line in lines]

    def assert_near(self, found, expected):
        self.assertAlmostEqual(found, expected, delta=0.05 * expected)

    def start_parked(self):
        parked = self.start(self.sleeper, "park", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        parked.stdout.readline()
        self.wait_until(lambda: state_of(parked.pid) == "S", "the workload to block")
        return parked


@needs_kernel
class WithKernelSamples(OffCpuTest):
    def test_two_places_show_their_times_with_whole_stacks(self):
        in_long, in_short = self.record("-g", self.sleeper, "naps")
        times = self.times("sym", "--children")
        self.assert_near(sum(times["long_nap"][BLOCKED:]), in_long)
        self.assert_near(sum(times["short_nap"][BLOCKED:]), in_short)
        self.assertGreater(times["long_nap"][BLOCKED], 0.95 * 1.2e9)
        self.assertGreater(times["short_nap"][BLOCKED], 0.95 * 0.4e9)
        naps = [stack for stack in self.blocked_stacks() if "nap" in stack]
        self.assertEqual({tuple(s[s.index("take_naps"):s.index("nap")]) for s in naps},
                         {("take_naps", "long_nap"), ("take_naps", "short_nap")})
        self.assertFalse([stack for stack in naps if "[cut]" in stack])

    def test_stacks_stay_whole_once_only_their_frames_are_copied(self):
        self.record("-g", self.compile("recording/ping_pong.c", *AS_WRITTEN), 30000)
        plays = [stack[:stack.index("play")] for event in (BLOCKED, PREEMPTED)
                 for stack in self.blocked_stacks(event) if "play" in stack]
        self.assertEqual({(callers[0], callers.count("descend")) for callers in plays},
                         {("call_on_stack", 0), ("_start", 11), ("_start", 0)})

    def test_no_command_inherits_the_priority_of_the_recorder(self):
        self.assertEqual(self.record("-g", "--runs", 2, "nice"), [os.nice(0)] * 2)

    def test_without_stacks_a_wait_is_at_the_call_into_the_kernel(self):
        self.record(self.sleeper, "leave")
        times = self.times("sym")
        longest = sorted(times, key=lambda name: times[name][BLOCKED])[-2:]
        self.assertRegex(" ".join(sorted(longest)), "nanosleep.*pause|pause.*nanosleep")

    def test_waiting_for_a_cpu_is_not_sleeping(self):
        waited = sum(self.record("-g", self.sleeper, "spin"))
        times = self.times("sym", "--children")["compete"]
        self.assertEqual([event["name"] for event in self.report()["events"]],
                         ["cpu-clock", "off-cpu", "preempted"])
        # A host that takes the CPU away adds to the workload's figure alone.
        self.assertTrue(0.25e9 < times[PREEMPTED] < 1.05 * waited + 0.05e9, (times, waited))
        self.assertLess(times[BLOCKED], times[PREEMPTED] / 10)

    def test_a_time_namespace_adds_nothing_to_the_waits(self):
        shifted = "unshare", "--time", "--monotonic", 100_000, "--fork"
        if self.run_tool(*shifted, "true", status=None).returncode:
            self.skipTest("needs a time namespace")
        self.run_tool(*shifted, PREC, *CLOCK, "--off-cpu", "sh", "-c", "sleep 3 & sleep 1.2")
        self.assertLess(sum(self.times("comm")["sleep"]), 2 * TIMEOUT * 1e9)

    def test_a_wait_that_outlasts_the_recording_is_counted(self):
        for name in "go", "ready":
            os.mkfifo(self.folder / name)
        self.addCleanup(os.close, os.open(self.folder / "go", os.O_RDWR))
        self.record("-g", "sh", "-c", f"""{self.sleeper} park <go >ready 2>&1 & read line <ready
            until grep -q ') S ' /proc/$!/stat; do :; done
            sleep 0.3""")
        self.assertTrue(0.2e9 < self.times("sym", "--children")["park"][BLOCKED])

    def test_a_wait_that_the_process_ends_is_counted(self):
        self.record("-g", self.sleeper, "leave")
        self.assertGreater(self.times("sym", "--children")["wait_for_ever"][BLOCKED], 0.1e9)

    @needs_root
    def test_a_wait_from_before_the_recording_counts_from_its_start(self):
        parked = self.start_parked()
        started = time.monotonic_ns()
        self.record("-g", "-p", parked.pid, "sleep", 1)
        blocked = self.times("sym", "--children")["park"][BLOCKED]
        self.assertTrue(1e9 <= blocked < time.monotonic_ns() - started, blocked)
        self.assertEqual([stack[0] for stack in self.blocked_stacks()], ["_start"])

    def test_a_thread_counts_without_its_siblings(self):
        process, family = self.start_family()
        process.send_signal(signal.SIGSTOP)
        self.wait_until(lambda: state_of(process.pid) == "T", "the workload to stop")
        self.record("-t", family.thread, "sleep", 0.5)
        self.assertEqual(list(self.times("tid")), [family.thread])

    def test_an_unfinished_wait_survives_the_recorder(self):
        prec = self.start_recording(*CLOCK, "--off-cpu", "-p", self.start_parked().pid)
        self.wait_for_samples()
        prec.kill()
        prec.wait(TIMEOUT)
        self.assertGreater(self.times("comm", status=3)["sleeper"][BLOCKED], 0.1e9)

    def test_a_filter_sees_the_length_of_a_wait(self):
        self.record("-g", "--filter", "period > 250000000", self.sleeper, "naps")
        times = self.times("sym", "--children")
        self.assertGreater(times["long_nap"][BLOCKED], 0.95 * 1.2e9)
        self.assertGreater(self.report()["dropped"], 0)
        self.assertEqual(self.report()["events"][0]["samples"], 0)

    def test_a_filter_judges_a_long_wait_whole(self):
        self.record("--filter", "period < 1200000000", "sleep", 2)
        self.assertLess(self.report()["events"][BLOCKED]["period"], 0.5e9)

    def test_a_wait_is_shared_out_over_the_time_that_it_took(self):
        self.record("sleep", 1.5)
        slices = [times[BLOCKED] for times in self.times("time").values()]
        self.assertEqual(max(slices), 100_000_000)
        whole = self.report()["events"][BLOCKED]["period"]
        self.assertEqual(sum(slices), whole)
        start = sorted(self.times("time"))[len(slices) // 2]
        ranges = f"{start},{start + 0.2:.1f} {start + 0.1:.1f},{start + 0.3:.1f}"
        self.assert_near(self.report("--time", ranges)["events"][BLOCKED]["period"], 0.3e9)

    def test_a_gate_needs_no_margin_for_waits(self):
        for name, first, second in ("base", 0.1, 0.9), ("new", 0.9, 0.1):
            shutil.copy(shutil.which("sleep"), self.folder / "doze")
            self.record("-o", name, "sh", "-c", f"./doze {first}; sleep {second}")
        gate = self.prep("-i", "new", "--diff", "base", "--sort", "comm", "--group-sort-idx",
                         BLOCKED, "--fail-on-growth", 10, status=1)
        self.assertIn("doze", gate.stderr)

    def test_every_view_has_the_column(self):
        self.prec("-e", MEMORY_EVENTS, "--off-cpu", "-g", self.sleeper, "leave")
        for view in ([], ["--annotate"], ["--data-type"], ["--format", "csv"],
                     ["--format", "markdown"], ["--format", "html"], ["--format", "script"]):
            with self.subTest(view):
                self.assertIn("off-cpu", self.prep(*view).stdout)
        self.assertRegex(self.prep().stdout, r"off-cpu \(\d+\.\d+ s")

    def test_chosen_cpus_are_refused(self):
        self.assertIn("--filter", self.prec("--off-cpu", "-C", 0, "true", status=125).stderr)


@needs_sampling
class WithoutKernelSamples(OffCpuTest, OrdinaryUserTest):
    def test_times_are_whole_and_long_waits_have_a_place(self):
        done = self.prec(*CLOCK, "--off-cpu", "-g", self.sleeper, "naps")
        self.assertIn("short waits will have no place", done.stderr)
        napping = max(self.times("tid").items())[1]
        self.assert_near(sum(napping[BLOCKED:]), sum(map(int, done.stdout.split())))
        self.assertIn("long_nap", self.times("sym", "--children"))
