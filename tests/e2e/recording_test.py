"""What the tests of prec share: a workload with known ids, and ways to look at a recording."""

import os
import subprocess
from collections import namedtuple

from harness import PREC, ToolTest, samples_by

Family = namedtuple("Family", "pid thread child")
SPINNERS = {"spin_in_main", "spin_in_thread", "spin_in_child"}
UNTIL_KILLED = 120_000
CLOCK = ("-e", "cpu-clock")
CPUS = sorted(os.sched_getaffinity(0))


def read_family(line):
    return Family(*map(int, line.split()))


class RecordingTest(ToolTest):
    def skip_without_breakpoints(self):
        if "mem:ADDR" not in self.prec("--list").stdout:
            self.skipTest("needs hardware breakpoints")

    def family(self, *flags, **options):
        return self.compile("recording/family.c", *flags, **options)

    def start_family(self, *prefix, milliseconds=UNTIL_KILLED, **options):
        """Returns the process, which is `prefix` if there is one, and the family's ids."""
        process = self.start(
            *prefix, self.family(), milliseconds, stdout=subprocess.PIPE, **options
        )
        return process, read_family(process.stdout.readline())

    def start_recording(self, *words, **options):
        """Returns prec once it has started for real, which is when the file gets its name."""
        process = self.start(PREC, *words, **options)
        self.wait_until((self.folder / "prec.data").exists, "the recording to start")
        return process

    def wait_for_samples(self):
        self.wait_until(lambda: self.total(status=None), "samples to reach the file")

    def counts(self, key, *words, **options):
        return samples_by(self.report("--sort", key, *words, **options), key)

    def total(self, *words, **options):
        return sum(event["samples"] for event in self.report(*words, **options)["events"])

    def spinners(self, *words, **options):
        """The family's functions that have samples."""
        return SPINNERS & set(self.counts("sym", *words, **options))
