"""Runs prep in a tmux of the test's own, presses keys, and waits for what the screen shows."""

import os
import re
import shlex
import time
from typing import NamedTuple

from harness import PREP, ToolTest

PATIENCE = 60
BOLD, REVERSE, RED, GREEN = 1, 7, 31, 32
SCRIPT = """
trap : INT QUIT
ulimit -c 0
stty -g >modes-before
echo the shell was here
{feeder} sh -c 'echo $$ >pid; exec "$@" 2>messages' sh {command} {redirection}
status=$?
stty -g >modes-after
echo $status >status
exec cat
"""


class Line(NamedTuple):
    text: str
    style: frozenset  # the SGR numbers in force at its first visible character


def styled_lines(capture):
    lines, style = [], set()
    for raw in capture.splitlines():
        text, first = "", None
        for numbers, plain in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", raw):
            for number in map(int, filter(None, numbers.split(";"))):
                if not number:
                    style = set()
                elif 30 <= number <= 39:
                    style = (style - set(range(30, 40)) | {number}) - {39}
                else:
                    style = style | {number}
            if first is None and plain.strip():
                first = style
            text += plain
        lines.append(Line(text.rstrip(), frozenset(first or ())))
    return lines


def words_of(line):
    """Without the mark for folding, and whatever the spacing."""
    return " ".join(re.sub(r"^[-+]", "", line).split())


class TerminalTest(ToolTest):
    prep_command = [PREP]

    def setUp(self):
        super().setUp()
        self.is_open = False
        self.servers = 0

    def tmux(self, *words, **options):
        socket = self.folder / f"tmux{self.servers}"
        return self.run_tool("tmux", "-u", "-S", socket, "-f", "/dev/null", *words,
                             encoding="utf-8", **options).stdout

    def open(self, *words, size=(100, 30), feeder="", redirection="", **variables):
        """Starts prep on a new terminal. `feeder` is the start of a shell pipeline."""
        self.close()
        self.servers += 1
        command = ["env", "-u", "CI", "-u", "NO_COLOR", "TERM=screen",
                   *(f"{name}={value}" for name, value in variables.items()),
                   *self.prep_command, *words]
        (self.folder / "status").write_text("")
        script = SCRIPT.format(command=shlex.join(map(str, command)), feeder=feeder,
                               redirection=redirection)
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script,
                  env={**os.environ, "LC_ALL": "C.UTF-8"})
        self.is_open = True
        self.addCleanup(self.close)

    def close(self):
        """Quits in good order if prep still runs, so that the sanitizers have their say."""
        if not self.is_open:
            return
        self.is_open = False
        try:
            if not self.has_exited():
                self.press("Q")
                self.assertEqual(self.exit_status(), 0, self.messages())
        finally:
            self.tmux("kill-server")

    def has_exited(self):
        return (self.folder / "status").read_text().endswith("\n")

    def exit_status(self):
        self.wait_until(self.has_exited, "prep to exit")
        return int((self.folder / "status").read_text())

    def messages(self):
        return (self.folder / "messages").read_text()

    def press(self, *keys):
        self.tmux("send-keys", "--", *keys)

    def type_in(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def expect(self, condition, what):
        """Returns the lines of the first screen that meets the condition."""
        deadline = time.monotonic() + PATIENCE
        while True:
            is_last_chance = time.monotonic() > deadline
            lines = styled_lines(self.tmux("capture-pane", "-p", "-e"))
            if condition(lines):
                return lines
            if is_last_chance:
                screen = "\n".join(line.text for line in lines)
                self.fail(f"expected {what}, but the screen is:\n{screen}\n{self.messages()}")
            time.sleep(0.01)

    def see(self, pattern):
        return self.expect(
            lambda lines: re.search(pattern, "\n".join(line.text for line in lines), re.M), pattern
        )

    def see_no(self, pattern):
        self.expect(lambda lines: not any(re.search(pattern, line.text) for line in lines),
                    f"no {pattern}")

    def see_body(self, wanted, first):
        """All that stands between line `first` and the bottom line, blank lines apart."""
        wanted = [words_of(line) for line in wanted if line.strip()]
        self.expect(
            lambda lines: wanted == [words_of(ln.text) for ln in lines[first:-1] if ln.text], wanted
        )

    def see_rows(self, *rows):
        self.see_body(rows, first=2)

    def see_cursor_on(self, pattern):
        def is_there(lines):
            marked = [line.text for line in lines[1:-1] if REVERSE in line.style]
            return len(marked) == 1 and re.search(pattern, marked[0])

        self.expect(is_there, f"the cursor on {pattern}")

    def move_to(self, pattern):
        """For a page that fits on the screen."""
        self.press("Home")
        lines = self.see(r" 1/\d+$")
        top = next(n for n, line in enumerate(lines) if n and REVERSE in line.style)
        wanted = next(n for n, line in enumerate(lines) if re.search(pattern, line.text))
        self.press("Home", *["Down"] * (wanted - top))
        self.see_cursor_on(pattern)
