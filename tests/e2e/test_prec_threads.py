"""prec with several threads that resolve samples, as on a machine with many CPUs."""

import re
import unittest

from harness import needs_sampling
from recording_test import CPUS, RecordingTest


@needs_sampling
@unittest.skipUnless(len(CPUS) > 1, "needs two CPUs")
class Lanes(RecordingTest):
    def test_several_threads_write_one_recording(self):
        program = self.compile("recording/faults.c")
        script = "; ".join(f"taskset -c {cpu} {program}" for cpu in (CPUS[0], CPUS[-1]) * 3)
        summary = self.prec("--threads", 2, "-e", "page-faults", "-c", 1, "--filter",
                            "comm == faults", "--no-bpf", "sh", "-c", script, status=None).stderr
        report = self.report("--sort", "pid", "--symbols", "write_heads")
        self.assertEqual([row["samples"] for row in report["rows"]], [[100]] * 6)
        self.assertEqual(set(self.counts("cpu")), {CPUS[0], CPUS[-1]})
        self.assertRegex(summary, f"wrote {self.total()} samples .* {report['dropped']} dropped")

    def test_a_process_that_moves_between_lanes_is_one_row_with_its_last_name(self):
        program = self.compile("recording/faults.c")
        self.prec("--threads", 2, "-e", "page-faults", "-c", 1, "taskset", "-c", CPUS[-1],
                  "taskset", "-c", CPUS[0], program, status=None)
        (row,) = self.report("--sort", "pid")["rows"]
        self.assertEqual(row["names"]["pid"], "faults")
        self.assertLessEqual({CPUS[0], CPUS[-1]}, set(self.counts("cpu")))

    def test_a_script_is_in_order_of_time(self):
        script = " & ".join(f"taskset -c {cpu} {self.family()} 50" for cpu in (CPUS[0], CPUS[-1]))
        self.prec("--threads", 2, "sh", "-c", f"{script}; wait")
        times = [float(time) for time in
                 re.findall(r" (\d+\.\d{6}): ", self.prep("--format", "script").stdout)]
        self.assertEqual(len(times), self.total())
        self.assertEqual(times, sorted(times))
