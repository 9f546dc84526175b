"""How quickly the browser answers keys, and what the live view costs."""

import fcntl
import importlib
import os
import select
import statistics
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Union

from measure import ROOT, WORKLOADS, Bench, interpreter, print_heading, print_row

ROWS = 100_000
PROCESSES = 50_000
ROUNDS = 7
QUIET_SECONDS = 0.03
CPU_SECONDS = 12
DOWN, UP, HOME, END = b"\x1bOB", b"\x1bOA", b"\x1bOH", b"\x1bOF"
PAGE_DOWN, PAGE_UP, BACKSPACE = b"\x1b[6~", b"\x1b[5~", b"\x7f"


class Browser:
    """prep on a terminal of 120 by 50, whose output is only timed and searched."""

    def __init__(self, bench: Bench, *words: Union[str, Path]) -> None:
        self.terminal, inner = os.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", 50, 120, 0, 0))
        self.process = subprocess.Popen(
            [bench.prep, "--tui", *words], cwd=bench.folder, stdin=inner, stdout=inner,
            env={**bench.environment, "TERM": "xterm"})
        os.close(inner)

    def has_output(self, seconds: float) -> bool:
        return bool(select.select([self.terminal], [], [], seconds)[0])

    def read_until(self, text: bytes = b"") -> float:
        """Returns when the redraw that has the text ended."""
        output = b""
        while not output or text not in output or self.has_output(QUIET_SECONDS):
            if not self.has_output(60):
                sys.exit(f"prep did not draw {text!r}")
            output += os.read(self.terminal, 1 << 16)
            ended = time.perf_counter()
        return ended

    def press(self, key: bytes, shows: bytes = b"") -> float:
        started = time.perf_counter()
        os.write(self.terminal, key)
        return self.read_until(shows) - started

    def idle(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if self.has_output(left):
                os.read(self.terminal, 1 << 16)


@contextmanager
def browsing(bench: Bench, *words: Union[str, Path]) -> Iterator[Browser]:
    browser = Browser(bench, *words)
    try:
        browser.read_until(b"?: help")
        yield browser
    finally:
        browser.process.terminate()
        os.close(browser.terminal)
        browser.process.wait()


def write_many_rows(path: Path) -> None:
    """One process, with two threads, whose functions are in another order for each event."""
    sys.path.append(str(ROOT / "tests" / "e2e"))
    made = importlib.import_module("made_recording")
    batches = [
        [made.Sample(f"function_{row * 7919 % ROWS}", tid=1 + row % 2, event=event,
                     period=1 + row * step % 5003) for row in range(ROWS)]
        for event, step in enumerate((31, 977))
    ]
    path.write_bytes(made.recording(*batches, events=("cycles", "faults")))


def print_times(what: str, seconds: list[float], target: int) -> None:
    print_row(what, f"{1000 * statistics.median(seconds):.1f} ms (worst {1000 * max(seconds):.1f})",
              f"{target} ms")


def time_key(browser: Browser, what: str, key: bytes, undo: bytes) -> None:
    seconds = []
    for _ in range(ROUNDS):
        seconds.append(browser.press(key))
        browser.press(undo)
    print_times(f"{what}, {ROWS:,} rows", seconds, 50)


def time_keys(bench: Bench) -> None:
    write_many_rows(bench.folder / "prec.data")
    with browsing(bench) as browser:
        time_key(browser, "Down", DOWN, UP)
        time_key(browser, "PgDn", PAGE_DOWN, PAGE_UP)
        time_key(browser, "End", END, HOME)
        time_key(browser, "A digit", b"1", b"0")
        time_key(browser, "Zoom into a thread with half", b"t", b"q")
        time_key(browser, "Zoom into a process with all", b"p", b"q")
        time_key(browser, "Flat or nested", b"F", b"F")
        browser.press(b"/")
        time_key(browser, "Typing in `/`", b"n", BACKSPACE)
    with browsing(bench, "--sort", "pid,sym") as browser:
        time_key(browser, "Unfold", b"\n", b"\n")
        browser.press(b"\n")
        time_key(browser, "Fold", b"\n", b"\n")


def status_mib(pid: int, field: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def measure_cpu(bench: Bench) -> None:
    busy = [subprocess.Popen(interpreter(10 * CPU_SECONDS), stdout=subprocess.DEVNULL)
            for _ in os.sched_getaffinity(0)]
    try:
        with browsing(bench, "--top") as browser:
            browser.idle(1)
            before = cpu_seconds(browser.process.pid)
            browser.idle(CPU_SECONDS)
            share = (cpu_seconds(browser.process.pid) - before) / CPU_SECONDS
            print_row(f"Live: prep's share of a core, {len(busy)} busy CPUs", f"{share:.2%}", "2%")
            seconds = []
            for _ in range(ROUNDS):
                seconds.append(browser.press(b"z", b"[z]"))
                browser.press(b"z")
            print_times("Live: `[z]` appears", seconds, 200)
    finally:
        for process in busy:
            process.kill()
            process.wait()


def measure_memory(bench: Bench) -> None:
    """The short interval lets old rows fade within the run, so that what stays is a leak."""
    bench.compile("gcc", "-O2", WORKLOADS / "short_lives.c", "-o", "short_lives")
    with browsing(bench, "--top", "--delay", "0.5") as browser:
        prep = browser.process.pid
        prec = int(Path(f"/proc/{prep}/task/{prep}/children").read_text())
        # Mapped binaries count in the RSS too, and depend on what else the machine runs.
        sizes: dict[tuple[int, str], list[float]] = {
            (pid, field): [] for pid in (prep, prec) for field in ("VmRSS", "RssAnon")
        }
        for _ in range(5):
            parent = subprocess.Popen([bench.folder / "short_lives", str(PROCESSES // 5)])
            while parent.poll() is None:
                browser.idle(0.1)
            for source, series in sizes.items():
                series.append(status_mib(*source))
        for name, pid in ("prep", prep), ("prec", prec):
            whole, own = (", ".join(f"{size:.1f}" for size in sizes[pid, field])
                          for field in ("VmRSS", "RssAnon"))
            print_row(f"Live: {name}'s RSS after each fifth of {PROCESSES:,} processes",
                      f"{whole} MiB (peak {status_mib(pid, 'VmHWM'):.1f})", "flat")
            print_row("The same without mapped files", f"{own} MiB", "flat")


def run(bench: Bench) -> None:
    print_heading("The browser and the live view", "Work", "Measured", "Target")
    time_keys(bench)
    if subprocess.call([bench.prec, "-q", "-a", "-o", "probe.data", "true"], cwd=bench.folder):
        print_row("Live", "needs the right to record all CPUs", "")
        return
    measure_cpu(bench)
    measure_memory(bench)
