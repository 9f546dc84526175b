"""What prec says of a command's time and memory, and --runs."""

import signal
import subprocess

import spec_reader
from harness import PREC, TIMEOUT, needs_sampling
from recording_test import CLOCK, RecordingTest


class RunsTest(RecordingTest):
    def properties(self, path="prec.data"):
        last = list(spec_reader.batches((self.folder / path).read_bytes()))[-1]
        return {row["name"].decode(): row["value"].decode() for row in last["properties"]}

    def names(self, folder):
        return sorted(path.name for path in (self.folder / folder).iterdir())


@needs_sampling
class Usage(RunsTest):
    def test_time_and_memory_are_the_commands(self):
        script = ("import time\nblock = b'x' * (100 << 20)\n"
                  "while time.process_time() < 0.2: pass\ntime.sleep(0.3)\nexit(7)")
        summary = self.prec(*CLOCK, "/usr/bin/python3", "-c", script, status=7).stderr
        found = self.properties()
        wall, memory = int(found["wall-time"]) / 1e9, int(found["peak-memory"]) / 2**20
        cpu = (int(found["user-time"]) + int(found["system-time"])) / 1e9
        self.assertGreaterEqual(cpu, 0.2)
        self.assertGreater(wall, cpu + 0.29)
        self.assertTrue(100 < memory < 150, memory)
        self.assertEqual(found["exit-status"], "7")
        self.assertIn(f"the command took {wall:.3f} s, with {cpu:.3f} s of CPU time and "
                      f"{memory:.1f} MiB of memory at most", summary)

    def test_a_command_that_outlives_the_recording_has_none(self):
        script = 'trap "" TERM; echo; read line'
        prec = self.start(PREC, *CLOCK, "sh", "-c", script, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        prec.stdout.readline()
        prec.terminate()
        self.assertNotIn("took", next(line for line in prec.stderr if "wrote" in line))
        self.assertNotIn("wall-time", self.properties())


@needs_sampling
class Runs(RunsTest):
    def test_two_commands_take_turns(self):
        done = self.prec(*CLOCK, "--runs", 3, "echo", "a", "--versus", "echo", "b", "--versus")
        self.assertEqual(done.stdout.replace(" --versus", "").split(), list("abbaab"))
        self.assertEqual(done.stdout.count("--versus"), 3)
        self.assertIn("new run 3 of 3 took", done.stderr)
        self.assertIn("prep --diff prec.runs/base prec.runs/new", done.stderr)
        files = ["001.data", "002.data", "003.data"]
        self.assertEqual([self.names("prec.runs/base"), self.names("prec.runs/new")], [files] * 2)
        found = [self.properties(f"prec.runs/{side}/{name}")
                 for side in ("base", "new") for name in files]
        self.assertEqual([each["run"] for each in found], list("123123"))
        self.assertEqual(len({each["series"] for each in found}), 1)

    def test_an_earlier_series_is_moved_aside_once_the_command_starts(self):
        self.prec(*CLOCK, "--runs", 3, "-o", "out", "true")
        (self.folder / "out/notes.data").touch()
        before = self.names("out")
        self.prec(*CLOCK, "--runs", 1, "-o", "out", "./missing", status=127)
        self.assertEqual(self.names("out"), before)
        self.prec(*CLOCK, "--runs", 1, "-o", "out", "true")
        self.assertEqual(self.names("out"), ["001.data", "001.data.old", "002.data.old",
                                             "003.data.old", "notes.data"])

    def test_every_run_gets_the_same_input(self):
        (self.folder / "input").write_text("line\n")
        with open(self.folder / "input") as file:
            self.assertEqual(self.prec(*CLOCK, "--runs", 2, "cat", stdin=file).stdout, "line\n" * 2)
        self.assertEqual(self.prec(*CLOCK, "--runs", 2, "cat", input="line\n").stdout, "")

    def test_every_run_starts_as_it_would_alone(self):
        command = ("grep", "-hE", "^(Sig(Blk|Ign)|Max open)",
                   "/proc/self/status", "/proc/self/limits")
        alone = self.run_tool(*command).stdout
        self.assertEqual(self.prec(*CLOCK, "--runs", 2, *command).stdout, alone * 2)

    def test_a_failure_ends_the_series(self):
        done = self.prec(*CLOCK, "--runs", 5, "true", "--versus", "sh", "-c", "exit 4", status=4)
        self.assertIn("new run 1 of 5 ended with status 4", done.stderr)
        self.assertEqual(self.names("prec.runs/base"), ["001.data"])

    def test_a_signal_reaches_the_command_and_ends_the_series(self):
        prec = self.start(PREC, *CLOCK, "--runs", 5, "sh", "-c", "echo; exec sleep 100",
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        prec.stdout.readline()
        prec.terminate()
        self.assertEqual(prec.wait(TIMEOUT), 128 + signal.SIGTERM)
        self.assertEqual(self.names("prec.runs"), ["001.data"])

    def test_mistakes_are_named(self):
        (self.folder / "file").touch()
        for words, message in (
            (["--runs", 2, "-a"], "needs a command"),
            (["--runs", 2, "true", "--versus"], "a command on each side"),
            (["--runs", 2, "--versus", "true"], "between two commands"),
            (["--runs", 2, "-o", "-", "true"], "must name a folder"),
            (["--runs", 2, "-o", "file", "true"], "cannot keep the runs in file: Not a directory"),
            (["--runs", 1000, "true"], "from 1 to 999"),
        ):
            with self.subTest(words):
                self.assertIn(message, self.prec(*words, status=125).stderr)
