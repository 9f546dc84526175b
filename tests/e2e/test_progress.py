"""Long work shows on standard error, if that is a terminal. A pipe holds prep up meanwhile."""

import os
import select
import subprocess

from harness import PREP, ToolTest
from made_recording import Sample, chunks, file_header

WIPE = "\r\x1b[K"


class Progress(ToolTest):
    def setUp(self):
        super().setUp()
        self.terminal, self.inner = os.openpty()
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.close, self.inner)
        self.shown = ""
        self.first, self.rest = chunks([[Sample()], [Sample()]])

    def hold_up(self, *words, term="xterm", **streams):
        prep = self.start(PREP, "--stdio", "-i", "-", *words, stdin=subprocess.PIPE, text=False,
                          env={**os.environ, "TERM": term}, **streams)
        prep.stdin.write(file_header() + self.first)
        prep.stdin.flush()
        return prep

    def see(self, text):
        def has_come():
            while select.select([self.terminal], [], [], 0)[0]:
                self.shown += os.read(self.terminal, 1 << 16).decode()
            return text in self.shown

        self.wait_until(has_come, repr(text))

    def test_it_is_wiped_before_the_report(self):
        prep = self.hold_up(stdout=self.inner, stderr=self.inner)
        self.see(" s: Loading standard input: ")
        prep.communicate(self.rest)
        self.see("main\r\n")
        self.assertRegex(self.shown.split(WIPE)[-1], r"^# Samples: 2 ")

    def test_only_a_terminal_that_can_wipe_it_gets_it(self):
        piped = self.hold_up(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        dumb = self.hold_up("-o", "report", term="dumb", stderr=self.inner)
        clock = self.hold_up("--convert", "copy.data", stderr=self.inner)
        self.see("prep: 2 s: ")
        clock.communicate(self.rest)
        self.see("wrote copy.data")
        self.assertIn(WIPE + "prep: wrote copy.data", self.shown)
        dumb.communicate(self.rest)
        os.write(self.inner, b"end")
        self.see("end")
        self.assertNotIn(WIPE, self.shown.split("wrote")[1])
        self.assertEqual(piped.communicate(self.rest)[1], b"")
