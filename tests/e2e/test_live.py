"""prep --top, on scripted streams and on real workloads."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from browsed_program import EVENTS, browsed_samples
from harness import (IS_ROOT, MEMORY_EVENTS, PREC, PREP, ToolTest, needs_all_cpus, needs_sampling,
                     paranoid_level, samples_by)
from made_recording import BATCH, END, Sample, batch, chunk, file_header
from recording_test import CLOCK, UNTIL_KILLED, RecordingTest
from terminal_test import TerminalTest

NOBODY = 65534
OFTEN = ("--delay", "0.05")
# Then the browser refreshes just twice: soon after the start, and when the stream ends.
NEVER = ("--delay", "3600")
OLD = [Sample("old", pid=1, tid=1)] * 64
NEW = [Sample("new", pid=2, tid=2)] * 38 + [Sample("newer", pid=3, tid=3)] * 13


class Stream:
    """A recording that is written batch by batch."""

    def __init__(self, file, events=("cpu-clock",)):
        self.file, self.events, self.chunks, self.samples = file, events, 0, 0
        file.write(file_header())

    def send(self, samples, kind=BATCH, lost=0):
        payload = batch(samples, self.events, (self.samples, lost, 0), {})
        self.file.write(chunk(kind, self.chunks, payload))
        self.file.flush()
        self.chunks += 1
        self.samples += len(samples)

    def end(self, samples=(), **totals):
        self.send(samples, END, **totals)
        self.file.close()


class Printed(ToolTest):
    def watch(self, *words):
        self.process = self.start(PREP, "--top", "-i", "-", "--sort", "sym", *OFTEN, *words,
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=False)
        stream = Stream(self.process.stdin)
        stream.send([])
        return stream

    def next_report(self):
        return json.loads(self.process.stdout.readline())

    def first_report_with(self, name):
        for _ in range(2000):
            if name in samples_by(report := self.next_report(), "sym"):
                return report
        self.fail(f"{name} never came")

    def test_counts_fall_by_an_eighth_until_the_row_goes(self):
        stream = self.watch("--format", "json")
        stream.send(OLD)
        report, expected = self.first_report_with("old"), len(OLD)
        while expected:
            self.assertEqual(samples_by(report, "sym"), {"old": expected})
            self.assertEqual(report["events"][0]["samples"], expected)
            report, expected = self.next_report(), expected * 7 // 8
        self.assertEqual(report["rows"], [])
        stream.end()
        self.process.stdout.read()
        self.assertEqual(self.process.wait(), 0)

    def test_zeroing_leaves_only_the_last_interval(self):
        stream = self.watch("--format", "json", "-z")
        stream.send(OLD)
        self.first_report_with("old")
        self.assertEqual(self.next_report()["rows"], [])
        stream.send(NEW)
        report = self.first_report_with("new")
        self.assertEqual(report["events"][0]["samples"], len(NEW))
        self.assertAlmostEqual(sum(row["percent"][0] for row in report["rows"]), 100, places=1)

    def test_text_has_a_table_for_each_interval(self):
        stream = self.watch("--stdio")
        for _ in range(2):
            while not self.process.stdout.readline().startswith(b"# Samples: 0 "):
                self.assertIsNone(self.process.poll())
        stream.end(NEW, lost=5)
        last = self.process.stdout.read().decode().split("# Samples: ")[-1]
        self.assertRegex(last, r"(?s)^51 .*5 lost.*74.51% +new\n +25.49% +newer\n")
        self.assertEqual(self.process.wait(), 0)

    def test_a_stream_that_breaks_off_is_incomplete(self):
        self.watch("--format", "json").file.close()
        self.assertFalse(json.loads(self.process.stdout.readlines()[-1])["complete"])
        self.assertEqual(self.process.wait(), 3)

    def test_a_gap_shows_in_the_next_report(self):
        stream = self.watch("--format", "json")
        stream.send(OLD)
        self.assertTrue(self.first_report_with("old")["complete"])
        stream.samples += 5
        stream.send(NEW)
        self.assertFalse(self.first_report_with("new")["complete"])
        stream.end()
        self.process.stdout.read()
        self.assertEqual(self.process.wait(), 3)


class Browsed(TerminalTest):
    def watch(self, first, *words, events=("cpu-clock",), **options):
        os.mkfifo(self.folder / "stream")
        self.open("--top", "-i", "-", *words, redirection="<stream", **options)
        file = open(self.folder / "stream", "wb")
        self.addCleanup(file.close)
        self.addCleanup(self.close)
        stream = Stream(file, events)
        stream.send(first)
        return stream

    def watch_one_refresh(self, first, *words, **options):
        stream = self.watch(first, *NEVER, *words, **options)
        self.see(f"Samples: {len(first) * 7 // 8},")
        return stream

    def test_old_rows_fade_and_losses_show(self):
        self.watch_one_refresh(OLD, "--sort", "sym").end(NEW, lost=17)
        self.see(r"Samples: 100, lost: 17,.*\[ended\]$")
        self.see_rows("49.00% old", "38.00% new", "13.00% newer")

    def test_z_shows_at_once_and_the_next_refresh_deletes_all(self):
        stream = self.watch_one_refresh(OLD, "--sort", "sym")
        self.press("z")
        self.assertEqual(len(self.see(r"\A.*\[z\]$")[0].text), 100)
        stream.end(NEW)
        self.see("Samples: 51,")
        self.see_rows("74.51% new", "25.49% newer")

    def test_z_switches_the_option_off(self):
        stream = self.watch(OLD, "-z", "--sort", "sym", *NEVER, size=(40, 10))
        self.see(r"Samples: 0,.*\[z\]$")
        self.press("z")
        self.see_no(r"\[z\]")
        stream.end()

    def test_a_digit_starts_afresh(self):
        stream = self.watch_one_refresh(OLD, "--sort", "sym", events=("cycles", "faults"))
        self.press("1")
        self.see(r"Samples: 0,.*\[1\] faults")
        self.see_rows()
        stream.end([Sample("busy"), Sample("faulty", event=1)])
        self.see_rows("0.00% 100.00% faulty", "100.00% 0.00% busy")

    def test_f_freezes_the_display(self):
        stream = self.watch_one_refresh(OLD, "--sort", "sym")
        self.press("f")
        self.see(r"\[frozen\]")
        stream.end(NEW)
        self.see(r"Samples: 56,.*\[ended\]")
        self.see_rows("100.00% old")

    def test_a_second_f_goes_on(self):
        stream = self.watch_one_refresh(OLD, "--sort", "sym")
        self.press("f")
        self.see(r"\[frozen\]")
        self.press("f")
        self.see_no("frozen")
        stream.end(NEW)
        self.see("Samples: 100,")

    def test_the_cursor_and_the_folds_stay_with_their_rows(self):
        stream = self.watch_one_refresh(OLD, "--sort", "pid,sym")
        self.press("Enter", "Down")
        self.see_cursor_on("old")
        stream.end(NEW[:1] * 51)
        self.see_rows("51.00% 2:app", "49.00% 1:app", "100.00% old")
        self.see_cursor_on("old")

    def overtake(self, stream, hotter):
        """Puts that many rows above the old one, and plenty below."""
        stream.end([Sample(f"hot{n}", period=1000 - n) for n in range(hotter)]
                   + [Sample(f"cold{n}") for n in range(50)])
        self.see(r"\[ended\]")

    def test_the_hottest_rows_stay_in_sight_when_the_cursors_row_sinks(self):
        self.overtake(self.watch_one_refresh(OLD), hotter=3)
        self.see_cursor_on("old")
        self.see("hot0")

    def test_a_cursor_that_was_never_moved_does_not_drag_the_page_down(self):
        self.overtake(self.watch_one_refresh(OLD), hotter=40)
        self.see_cursor_on("hot0")

    def test_a_cursor_that_was_moved_is_followed_off_the_page(self):
        stream = self.watch_one_refresh(OLD + [Sample("picked", pid=2, tid=2)] * 16)
        self.press("Down")
        self.see_cursor_on("picked")
        self.overtake(stream, hotter=40)
        self.see_cursor_on("picked")

    def test_zeroing_empties_an_annotation(self):
        samples = browsed_samples(self)
        stream = self.watch_one_refresh(samples, "--annotate=settle", events=EVENTS)
        self.see(r"=>.*sums\.debit")
        self.press("z")
        self.see(r"\[z\]")
        stream.end(samples[8:9])
        self.see(r"100.00 +0.00 =>.*account\.id")
        self.see(r" 0.00 +0.00 .*sums\.debit")

    def test_an_annotation_opens_once_its_function_has_samples(self):
        samples = browsed_samples(self)
        stream = self.watch([], "--annotate=settle", *NEVER, events=EVENTS)
        self.see("No function called settle")
        self.resize(120, 30)
        self.see(r"\A.*\n(.*\n){28} No function")
        stream.end(samples)
        self.see_cursor_on(r"sums\.debit")
        self.see("H: hottest")

    def test_views_that_read_the_recording_again_are_refused(self):
        self.watch_one_refresh(OLD)
        self.press("L")
        self.see("A live view has no contention")

    def test_data_types_follow_the_stream(self):
        samples = browsed_samples(self)
        stream = self.watch_one_refresh(samples, "--data-type", events=EVENTS)
        self.move_to(" credit;")
        self.press("z")
        self.see(r"\[z\]")
        stream.end(samples[:1])
        self.see(r"100.00 +0.00 +8 +8 .* debit;")
        self.see_cursor_on(r"0.00 +0.00 +16 +8 .* credit;")


@needs_sampling
class Real(TerminalTest, RecordingTest):
    def test_prec_is_started_and_ends_with_its_command_when_prep_quits(self):
        self.open("--top", *OFTEN, "--sort", "pid,sym", "--", *CLOCK, self.family(), UNTIL_KILLED)
        self.see(r"\d+:child")
        self.press("E")
        self.see("spin_in_thread")
        pid = (self.folder / "pid").read_text().strip()
        recorder = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0]
        self.press("q")
        self.assertEqual(self.exit_status(), 0)
        self.assertFalse(Path(f"/proc/{recorder}").exists())

    def test_members_are_shown_from_a_pipe(self):
        _, family = self.start_family()
        feeder = f"'{PREC}' --live -e '{MEMORY_EVENTS}' -p {family.pid} 2>/dev/null |"
        self.open("--top", "-i", "-", "--data-type", *OFTEN, feeder=feeder)
        self.see(r"[1-9]\d*\.\d\d .* in_main;")

    def test_a_process_that_has_finished_goes(self):
        process, family = self.start_family()
        sleeper = self.start("sleep", 600)
        self.open("--top", "-z", *OFTEN, "--", *CLOCK, "-p", f"{family.pid},{sleeper.pid}")
        self.see("spin_in_main")
        process.kill()
        process.wait()
        self.see(r"Samples: 0,[^\n]*\) +\[z\]$")

    @needs_all_cpus
    def test_with_no_target_all_cpus_are_watched(self):
        _, family = self.start_family()
        self.open("--top", *OFTEN, "--sort", "pid", "--pid", family.child)
        self.see(f"{family.child}:child")


@unittest.skipUnless(paranoid_level() > 0, "needs kernel.perf_event_paranoid above 0")
class OrdinaryUser(ToolTest):
    def test_the_refusal_says_how_to_name_a_process(self):
        as_user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        self.folder.chmod(0o755)
        for tool in PREC, PREP:
            os.chmod(shutil.copy(tool, self.folder), 0o755)
        done = self.run_tool(*as_user * IS_ROOT, "./prep", "--top", "--stdio", status=2)
        self.assertIn("kernel.perf_event_paranoid", done.stderr)
        self.assertIn("prep --top -p PID", done.stderr)
