"""When the browser takes the terminal, and how it gives it back."""

import os
import signal
from pathlib import Path

from harness import PREP
from made_recording import Sample, chunks, file_header, recording
from terminal_test import TerminalTest

IN_BROWSER = r"\?: help"


class Terminal(TerminalTest):
    def setUp(self):
        super().setUp()
        (self.folder / "prec.data").write_bytes(recording([Sample()]))

    def pid(self):
        return int((self.folder / "pid").read_text())

    def modes(self):
        return self.tmux("display", "-p", "#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}")

    def check_restored(self, status):
        self.assertEqual(self.exit_status(), status)
        self.see("the shell was here")
        self.assertEqual(self.modes(), "010\n")
        self.assertEqual(*[(self.folder / f"modes-{n}").read_text() for n in ("before", "after")])

    def test_it_is_restored_on_quitting(self):
        for key, status in ("q", 0), ("Q", 0), ("C-c", 128 + signal.SIGINT):
            with self.subTest(key):
                self.open()
                self.see(IN_BROWSER)
                self.assertEqual(self.modes(), "101\n")
                self.press(key)
                self.check_restored(status)

    def test_each_filter_that_matches_nothing_is_told_on_quitting(self):
        self.open("--symbols", "nope", "--comms", "nix")
        self.see("matches no samples")
        self.press("q")
        self.assertEqual(self.exit_status(), 0)
        self.assertRegex(self.messages(), r"(?s)nix.*nope")

    def test_it_is_restored_on_signals(self):
        for name in "TERM", "HUP", "QUIT", "ABRT", "SEGV", "XCPU":
            with self.subTest(name):
                self.open()
                self.see(IN_BROWSER)
                os.kill(self.pid(), signal.Signals[f"SIG{name}"])
                self.check_restored(128 + signal.Signals[f"SIG{name}"])

    def test_an_error_is_left_on_a_restored_terminal(self):
        self.open("-i", "missing.data")
        self.check_restored(2)
        self.assertIn("missing.data", self.messages())

    def test_prep_ends_with_its_terminal_even_if_it_ignores_hangups(self):
        self.open(feeder="trap '' HUP;")
        self.see(IN_BROWSER)
        process = Path(f"/proc/{self.pid()}")
        self.is_open = False
        self.tmux("kill-server")
        self.wait_until(lambda: not process.exists(), "prep to end")
        self.exit_status()

    def test_text_is_printed_when_anything_asks_for_it(self):
        for words, options in (
            (["--stdio"], {}),
            (["--header"], {}),
            ([], {"CI": "true"}),
            ([], {"TERM": "dumb"}),
            ([], {"redirection": "</dev/null"}),
            ([], {"redirection": "| cat"}),
        ):
            with self.subTest(words=words, **options):
                self.open(*words, **options)
                self.assertEqual(self.exit_status(), 0)
                self.see("^# Samples: 1 ")

    def test_tui_browses_a_pipe(self):
        self.open("--tui", "-i", "-", feeder="cat prec.data |", CI="true")
        self.see_rows("100.00% app app main")

    def test_tui_is_refused_without_a_terminal(self):
        self.assertIn("needs a terminal", self.run_tool(PREP, "--tui", status=2).stderr)

    def test_damage_is_shown(self):
        cut = file_header() + chunks([[Sample()], []])[0]
        (self.folder / "prec.data").write_bytes(cut)
        self.open()
        self.see(r"\[incomplete\]$")
        self.see("is unfinished")
        self.press("q")
        self.check_restored(3)

    def feed_until_progress_shows(self, stream, name, pieces):
        def feed(lines):
            stream.write(next(pieces))
            return f"Loading {name}: " in lines[0].text

        stream.write(file_header())
        self.expect(feed, "the progress")

    def test_progress_shows_while_a_recording_loads(self):
        os.mkfifo(self.folder / "slow")
        self.open("-i", "slow")
        stream = open(self.folder / "slow", "wb", buffering=0)
        self.addCleanup(stream.close)
        *pieces, end = chunks([[Sample()]] * 5000)
        pieces = iter(pieces)
        self.feed_until_progress_shows(stream, "slow", pieces)
        stream.write(b"".join(pieces) + end)
        stream.close()
        self.see("Samples: 5000,")

    def test_a_file_of_known_size_has_a_bar(self):
        """One pipe keeps prep until progress is due, and the other keeps that on the screen."""
        for pipe in "before", "after":
            os.mkfifo(self.folder / pipe)
        self.open("before", "prec.data", "after")
        with open(self.folder / "before", "wb", buffering=0) as stream:
            self.feed_until_progress_shows(stream, "before", iter(chunks([[]] * 5000)[:-1]))
        self.see(r"Loading prec.data: .*\n\n \[#+ *\] \d+%")
        (self.folder / "after").write_bytes(recording([Sample()]))
        self.see("Samples: 2,")
        self.press("q")
        self.check_restored(3)
