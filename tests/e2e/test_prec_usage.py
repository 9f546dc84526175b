"""prec's command line, its exit statuses, and what it leaves to the command."""

import os
import re
import signal

from harness import PREC, needs_sampling
from recording_test import CLOCK, RecordingTest


class Usage(RecordingTest):
    def test_help_and_version(self):
        self.assertRegex(self.prec("--help").stdout, r"(?s)^Usage: prec.*--event.*Examples:")
        self.assertRegex(self.prec("--version").stdout, r"^prec \d+\.\d+\.\d+\n$")
        self.run_tool("sh", "-c", '"$0" --help >/dev/full', PREC, status=125)

    def test_bad_usage_runs_nothing_and_leaves_nothing(self):
        cases = [
            (["--evnt", "cpu-clock"], "did you mean --event?"),
            (["-Z"], "no option -Z"),
            (["-F", "0"], "not a whole number"),
            (["-F", "10", "-c", "10"], "use one of them"),
            (["-a", "-p", str(os.getpid())], "use one of them"),
            (["--memory-source", "lbr"], "not one of auto, timer, pebs, ibs"),
            (["--memory-source", "timer", "-e", "cs"], "is for the events mem-loads"),
            (["-C", "x"], "not a number"),
            (["-m", "64G"], "more than the limit"),
            (["-D", "soon"], "not a whole number"),
            (["-o", ""], "empty"),
            (["--live", "-o", "file"], "can't go with -o"),
        ]
        for words, explanation in cases:
            with self.subTest(words):
                self.assertIn(explanation, self.prec(*words, "touch", "ran", status=125).stderr)
                self.assertEqual(os.listdir(self.folder), [])
        self.assertIn("nothing to record", self.prec(status=125).stderr)


@needs_sampling
class Running(RecordingTest):
    def test_list_and_check(self):
        self.assertRegex(self.prec("--list").stdout, r"(?s)mem-loads .*cpu-clock.*page-faults")
        self.assertRegex(self.prec("--check").stdout, r"Your own commands +yes")

    def test_a_memory_source_brings_the_memory_events(self):
        self.prec("--memory-source", "Timer", "true")
        self.assertEqual([(event["name"], event["source"]) for event in self.report()["events"]],
                         [("mem-loads", "timer"), ("mem-stores", "timer"), ("other", "timer")])

    def test_a_mistyped_event_gets_the_nearest_name(self):
        self.assertIn("cpu-clock?", self.prec("-e", "cpu-clok", "true", status=125).stderr)

    def test_quiet_and_verbose(self):
        self.assertEqual(self.prec("-q", "true").stderr, "")
        self.assertRegex(self.prec("-v", *CLOCK, "true").stderr, "cpu-clock: type 1, config 0,")

    def test_g_keeps_the_method_that_was_chosen(self):
        def opened(*words):
            return self.prec("-v", *CLOCK, *words, "true").stderr.partition("prec: wrote")[0]

        self.assertEqual(*(re.findall(r"sample_type \w+", opened("--call-graph", "fp", *more))
                           for more in ((), ("-g",))))

    def test_the_buffer_is_given_in_pages_or_bytes(self):
        for size, pages in ("3", 4), ("64K", 16):
            self.assertIn(f"prec: {pages} pages", self.prec("-v", "-m", size, "true").stderr)

    def test_the_status_is_the_commands(self):
        self.prec("sh", "-c", "exit 42", status=42)
        self.prec("sh", "-c", "kill -KILL $$", status=128 + signal.SIGKILL)
        self.assertTrue(self.report()["complete"])

    def test_the_status_survives_an_ignored_sigchld(self):
        self.prec("sh", "-c", "exit 42", status=42,
                  preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))

    def test_a_command_that_cannot_be_run(self):
        (self.folder / "text").touch()
        self.assertIn("no such command", self.prec("no-such-command", status=127,
                                                   env={"PATH": str(self.folder)}).stderr)
        self.assertIn("Permission denied", self.prec("./text", status=126).stderr)
        self.assertEqual(os.listdir(self.folder), ["text"])

    def test_the_command_gets_its_options_and_its_input(self):
        self.assertEqual(self.prec("cat", "-n", input="x\n").stdout.split(), ["1", "x"])

    def test_the_command_inherits_nothing_from_prec(self):
        probes = (
            ["grep", "^Sig[BI]", "/proc/self/status"],
            ["ls", "/proc/self/fd"],
            ["sh", "-c", "ulimit -n"],
        )
        for probe in probes:
            self.assertEqual(self.prec(*probe).stdout, self.run_tool(*probe).stdout)

    def test_closed_standard_streams_do_not_catch_messages(self):
        for closed in "2>&-", ">&- 2>&-", "<&- >&- 2>&-":
            with self.subTest(closed):
                self.run_tool("sh", "-c", f'"$0" -v sh -c "exit 42" {closed}', PREC, status=42)
                self.assertTrue(self.report()["complete"])
