"""Only samples that would have been recorded count as lost."""

import signal
import subprocess
from pathlib import Path

from harness import MEMORY_EVENTS, TIMEOUT, needs_root
from recording_test import CLOCK, RecordingTest


@needs_root
class MissedTicks(RecordingTest):
    def setUp(self):
        super().setUp()
        self.skip_without_bpf()
        self.env = self.preloading("recording/missed_ticks.c")
        if "lost" not in self.prec("-a", *CLOCK, "true", env=self.env).stderr:
            self.skipTest("needs Linux 6.0, whose events count their losses")

    def test_those_of_other_programs_are_not_lost(self):
        filtered = "-a", "--filter", "comm == true", *CLOCK
        for words in CLOCK, filtered, ("--no-bpf", *filtered), ("-a", "-e", MEMORY_EVENTS):
            with self.subTest(words):
                messages = self.prec(*words, "true", env=self.env).stderr
                if "(pebs)" not in messages and "(ibs)" not in messages:
                    self.assertNotIn("lost", messages)
                    self.assertEqual(self.report()["lost"], 0)

    def test_an_overflow_that_no_record_follows_is_counted_without_them(self):
        prec = self.start_recording(
            "-m", 1, *CLOCK, "-F", 4000, "sh", "-c", f"echo $$; read go; exec {self.family()} 20",
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=self.env)
        state = Path(f"/proc/{int(prec.stdout.readline())}/stat")
        prec.send_signal(signal.SIGSTOP)
        print(file=prec.stdin, flush=True)
        self.wait_until(lambda: ") Z " in state.read_text(), "the command to end")
        prec.send_signal(signal.SIGCONT)
        _, messages = prec.communicate(timeout=TIMEOUT)
        lost = self.report()["lost"]
        self.assertGreater(lost + self.total(), 3 * 20 * 4 * 0.7)
        self.assertTrue(0 < lost < 100_000, lost)
        self.assertIn(f"{lost} lost", messages)

    def test_they_are_lost_as_far_as_the_samples_fall_short_of_the_cpu_time(self):
        # With a timer for each thread, a process that lives for less than a period has no sample.
        loop = "for ((i = 0; i < 1000; i++)); do /bin/true; done"
        messages = self.prec("--no-bpf", "-e", "cpu-clock:u", "-F", 100, "env", "-u", "LD_PRELOAD",
                             "bash", "-c", loop, env=self.env).stderr
        lost = self.report()["lost"]
        self.assertTrue(0 < lost < 10_000, lost)
        self.assertIn(f"{lost} lost", messages)
