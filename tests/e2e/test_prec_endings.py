"""How a recording ends when it is interrupted, and what a terminal shows meanwhile."""

import fcntl
import os
import re
import select
import signal
import termios
import time

from harness import PREC, TIMEOUT, needs_sampling
from recording_test import CLOCK, SPINNERS, UNTIL_KILLED, RecordingTest, whole_batches

STATUS_LINE = rb"prec: \d+ s, [1-9]\d* samples, [\d.]+ \w*B"


def take_terminal():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    fcntl.ioctl(0, termios.TIOCSCTTY)


@needs_sampling
class Endings(RecordingTest):
    def start_on_terminal(self, *words):
        self.terminal, far_end = os.openpty()
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.close, far_end)
        self.screen = b""
        return self.start(
            PREC, *words, stdin=far_end, stdout=far_end, stderr=far_end, start_new_session=True,
            preexec_fn=take_terminal, env={**os.environ, "TERM": "xterm"},
        )

    def wait_for_screen(self, pattern):
        def shows():
            while select.select([self.terminal], [], [], 0)[0]:
                self.screen += os.read(self.terminal, 4096)
            return re.search(pattern, self.screen)

        self.wait_until(shows, pattern)

    def test_ctrl_c_ends_the_command_and_the_file(self):
        prec = self.start_on_terminal(*CLOCK, self.family(), UNTIL_KILLED)
        self.wait_for_screen(STATUS_LINE)
        os.write(self.terminal, b"\x03")
        self.assertEqual(prec.wait(TIMEOUT), 128 + signal.SIGINT)
        self.wait_for_screen(rb"prec: wrote \d+ samples")
        self.assertIn(b"prec: wrote %d samples" % self.total(), self.screen)
        self.assertTrue(self.spinners())

    def test_ctrl_c_leaves_a_watched_process_running(self):
        watched, _ = self.start_family()
        prec = self.start_on_terminal(*CLOCK, "-p", watched.pid)
        self.wait_for_screen(STATUS_LINE + b".*Ctrl-C ends")
        os.write(self.terminal, b"\x03")
        self.assertEqual(prec.wait(TIMEOUT), 0)
        self.assertIsNone(watched.poll())
        self.assertTrue(self.spinners())

    def test_no_status_line_goes_into_a_log(self):
        self.assertRegex(self.prec("sleep", "0.6").stderr, r"\A(prec: [ -~]*\n)+\Z")

    def test_a_recording_is_never_written_to_a_terminal(self):
        prec = self.start_on_terminal("-o", "-", "true")
        self.assertEqual(prec.wait(TIMEOUT), 125)
        self.wait_for_screen(b"is a terminal")
        self.assertNotIn(b"PRECDATA", self.screen)

    def test_sigterm_is_passed_on_and_ends_the_file(self):
        prec, _ = self.start_family(PREC, "-q", "-e", "page-faults", "-c", 1)
        prec.terminate()
        self.assertEqual(prec.wait(TIMEOUT), 128 + signal.SIGTERM)
        self.assertGreater(self.total(), 0)

    def times_by_batch(self):
        file = self.folder / "prec.data"
        batches = whole_batches(file.read_bytes()) if file.exists() else []
        return [[row["time"] for row in it["samples"]] for it in batches if it["samples"]]

    def test_after_kill_9_all_but_the_last_two_seconds_are_there_with_their_symbols(self):
        prec, _ = self.start_family(PREC, "-q", *CLOCK)
        self.wait_until(lambda: len(self.times_by_batch()) >= 3, "three batches to reach the file")
        killed_at = time.monotonic()
        prec.kill()
        prec.wait(TIMEOUT)
        (self.folder / "family").unlink()
        self.assertIn("is unfinished", self.prep(status=3).stderr)
        self.assertEqual(self.spinners(status=3), SPINNERS)
        self.assertGreater(max(self.counts("time", status=3)), killed_at - 2)
        # A kill just before any of these batches was written would have lost no more.
        for times in self.times_by_batch():
            self.assertLess(max(times) - min(times), 2e9)
