"""The timer's skid on other CPUs than the known ones: measured, stored, followed and explained."""

import platform
import unittest

import made_perf_file as made
import spec_reader
from harness import BRIEF, MEMORY_EVENTS, needs_sampling, samples_by
from perf_file_test import LOADS, PerfFileTest
from recording_test import RecordingTest

BY_PTRACE = ("--sampler", "ptrace", "-F", 4000)
NOT_MEASURED = "skid was not measured"
WHY = r"skid is inconclusive.* 0 just after it\s.*no member is named from a timer"


@needs_sampling
@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
class OtherCpu(RecordingTest):
    def record(self, ticks, workload, *words):
        environment = {**self.preloading("recording/other_cpu.c"), "TICKS": ticks}
        return self.prec(*words, "env", "-u", "LD_PRELOAD", self.compile(workload, BRIEF),
                         env=environment)

    def batches(self):
        return list(spec_reader.batches((self.folder / "prec.data").read_bytes()))

    def skid(self):
        return next(row["value"].decode() for row in self.batches()[0]["properties"]
                    if row["name"] == b"skid")

    def assert_blames_key(self):
        counts = self.counts("member", "-S", "walk")
        self.assertGreater(counts["struct node.key"], 0.7 * sum(counts.values()), counts)
        self.assertNotIn("skid", self.prep("--data-type").stdout)

    def test_both_samplers_measure_this_cpu(self):
        for how in ("--memory-source", "timer"), BY_PTRACE:
            with self.subTest(how):
                self.record("", "list_walk.c", *how, "-e", MEMORY_EVENTS)
                self.assertEqual(self.skid(), "next")
                self.assert_blames_key()

    def test_a_cpu_that_reports_the_stalled_load_gives_the_same_member(self):
        self.record("stalled", "list_walk.c", *BY_PTRACE, "-e", MEMORY_EVENTS)
        self.assertEqual(self.skid(), "stalled")
        self.assert_blames_key()

    def test_a_stalled_load_has_not_yet_overwritten_its_address(self):
        done = self.record("stalled", "chase.c", *BY_PTRACE, "-e", MEMORY_EVENTS)
        start, end = (int(word, 16) for word in done.stdout.split())
        lines = samples_by(self.report("--sort", "cacheline", "-S", "walk"), "cacheline")
        inside = sum(count for line, count in lines.items()
                     if line.startswith("0x") and start - 64 < int(line, 16) < end)
        self.assertGreater(inside, 0.7 * sum(lines.values()))

    def test_an_inconclusive_probe_names_no_member_and_both_tools_say_why(self):
        done = self.record("emulated", "list_walk.c", *BY_PTRACE, "-e", MEMORY_EVENTS)
        self.assertRegex(done.stderr, WHY)
        self.assertEqual(self.skid(), "inconclusive")
        self.assertEqual(set(self.counts("member")), {"(imprecise)"})
        self.assertIn("walk", self.counts("sym"))
        self.prep("--pack", "packed.data")
        for view in "--stdio", "--data-type", "--annotate", "--contention", "--advise":
            with self.subTest(view):
                done = self.prep(view, "packed.data")
                self.assertRegex(done.stderr, WHY)
                self.assertNotRegex(done.stdout, "Nothing misses|too few|record with -e")
        self.prep("--fail-if", "type=struct node>50", status=3)

    def test_a_plain_timer_is_not_probed_and_its_members_say_so(self):
        self.record("", "list_walk.c", "-e", "cpu-clock:u")
        self.assertEqual(self.skid(), "unmeasured")
        self.assertRegex(self.prep("--data-type").stdout, f"(?s)struct node.*{NOT_MEASURED}")


class PerfFiles(PerfFileTest):
    def test_a_timer_on_an_unknown_cpu_keeps_its_blame_and_gets_a_remark(self):
        program = self.build()
        ticks = [made.sample(self.at["main"] + offset, misc=made.USER) for offset in range(40)]
        self.write_run(program, ticks)
        expected = self.counts("member")
        self.assertNotIn("(imprecise)", expected)
        for cpu, event, is_doubted in (("GenuineIntel,6,85,4", made.Event(), True),
                                       ("AuthenticAMD,25", made.Event(), True),
                                       ("AuthenticAMD,25,1,1", made.Event(), False),
                                       ("GenuineIntel,6,85,4", LOADS, False)):
            with self.subTest(cpu=cpu, event=event.name):
                self.write_run(program, ticks, events=[event], more={9: made.string(cpu)})
                self.assertEqual(NOT_MEASURED in self.prep("--data-type").stdout, is_doubted)
                if event != LOADS:
                    self.assertEqual(self.counts("member"), expected)
