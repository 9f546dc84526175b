"""When prec is killed or can't write, what it flushed is reported and the command is unharmed."""

import json
import os
import resource
import subprocess
import sys
import unittest

from harness import PREC, SANITIZED, TIMEOUT, needs_root, needs_sampling
from recording_test import CLOCK, RecordingTest, whole_batches

# A command that outlives prec may look only when the test's folder is gone.
STOPPED = '[ -e stop ] || [ ! -d "$PWD" ]'
# Spins until it is told to stop. Then it shows that it has its own signals, and can still write.
COMMAND = ("sh", "-c", f"""
    until {STOPPED}; do [ -e grow ] && {sys.executable} -c "import json"; done
    grep ^SigIgn /proc/self/status >&2
    echo finished >&2""")


def samples_in_whole_chunks(data):
    return sum(len(batch["samples"]) for batch in whole_batches(data))


@needs_sampling
class Faults(RecordingTest):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "prec.data"

    def start_prec(self, *words, prefix=(), **options):
        return self.start(*prefix, PREC, "-q", *CLOCK, *words, *COMMAND, stderr=subprocess.PIPE,
                          **options)

    def wait_for_flush(self, file):
        self.wait_until(lambda: file.exists() and samples_in_whole_chunks(file.read_bytes()),
                        "samples to reach the file")

    def assert_command_finishes(self, prec):
        (self.folder / "stop").touch()
        usual = self.run_tool(*COMMAND).stderr
        self.assertIn(usual, prec.stderr.read())

    def assert_prec_fails(self, prec, cause):
        self.assertIn(cause, prec.stderr.readline())
        self.assertIsNone(prec.poll())
        self.assert_command_finishes(prec)
        self.assertEqual(prec.wait(TIMEOUT), 125)

    def assert_all_flushed_is_reported(self, data):
        done = self.prep("-i", "-", "--format", "json", input=data, text=False, status=3)
        [event] = json.loads(done.stdout)["events"]
        self.assertIn(b"is unfinished", done.stderr)
        self.assertNotIn(b"is damaged", done.stderr)
        self.assertGreater(event["samples"], 0)
        self.assertEqual(event["samples"], samples_in_whole_chunks(data))

    def test_kill_9(self):
        prec = self.start_prec()
        self.wait_for_flush(self.file)
        prec.kill()
        prec.wait(TIMEOUT)
        self.assert_command_finishes(prec)
        self.assert_all_flushed_is_reported(self.file.read_bytes())

    def test_a_file_size_limit(self):
        prec = self.start_prec()
        self.wait_for_flush(self.file)
        limit = self.file.stat().st_size + 100
        resource.prlimit(prec.pid, resource.RLIMIT_FSIZE, (limit, limit))
        self.assert_prec_fails(prec, "cannot write to prec.data: File too large")
        self.assert_all_flushed_is_reported(self.file.read_bytes())

    @needs_root
    def test_a_full_disk(self):
        (self.folder / "disk").mkdir()
        script = 'mount -t tmpfs -o size=4m none disk && exec "$@"'
        prefix = "unshare", "--mount", "sh", "-c", script, "sh"
        if self.run_tool(*prefix, "true", status=None).returncode:
            self.skipTest("needs a mount namespace")
        prec = self.start_prec("-o", "disk/prec.data", prefix=prefix)
        disk = self.folder / f"/proc/{prec.pid}/cwd/disk"
        self.wait_for_flush(disk / "prec.data")
        with open(disk / "prec.data", "rb") as recording:
            self.run_tool("cp", "/dev/zero", disk / "filler", status=1)
            self.assert_prec_fails(prec, "cannot write to disk/prec.data: No space left on device")
            self.assert_all_flushed_is_reported(recording.read())

    def test_a_closed_pipe(self):
        prec = self.start_prec("-o", "-", stdout=subprocess.PIPE)
        data = b""
        while not samples_in_whole_chunks(data):
            more = os.read(prec.stdout.fileno(), 1 << 20)
            self.assertTrue(more)
            data += more
        prec.stdout.close()
        self.assert_prec_fails(prec, "cannot write to standard output: Broken pipe")
        self.assert_all_flushed_is_reported(data)

    def test_a_second_signal_ends_the_wait_for_a_reader_that_has_stalled(self):
        prec = self.start_prec("-o", "-", stdout=subprocess.PIPE)
        os.read(prec.stdout.fileno(), 1)
        with open(f"/proc/{prec.pid}/fd/1", "wb", buffering=0) as pipe:
            os.set_blocking(pipe.fileno(), False)
            while pipe.write(b"x"):
                pass
        self.wait_until(lambda: prec.terminate() or prec.poll() is not None, "prec to give up")
        self.assertEqual(prec.returncode, 125)
        self.assertIn("the recording is unfinished", prec.stderr.read())

    def test_after_a_failure_the_first_signal_is_only_passed_on(self):
        script = f'trap ": >asked" TERM; touch ready; until {STOPPED}; do :; done'
        prec = self.start(PREC, "-q", *CLOCK, "-o", "-", "sh", "-c", script,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.wait_until((self.folder / "ready").exists, "the command to start")
        prec.stdout.close()
        self.assertIn("Broken pipe", prec.stderr.readline())
        asked = self.folder / "asked"
        # Only a prec that has outlived the first signal can pass on the second.
        for which in "first", "second":
            self.assertIsNone(prec.poll())
            prec.terminate()
            self.wait_until(asked.exists, f"the {which} signal to be passed on")
            asked.unlink()

    @unittest.skipIf(SANITIZED, "a sanitizer has its own allocator")
    def test_out_of_memory(self):
        prec = self.start_prec()
        self.wait_for_flush(self.file)
        resource.prlimit(prec.pid, resource.RLIMIT_DATA, (1, 1))
        # The command now starts a program with many symbols, for which there is no room.
        (self.folder / "grow").touch()
        self.assert_prec_fails(prec, "out of memory")
        self.assert_all_flushed_is_reported(self.file.read_bytes())

    def test_with_no_room_at_all_the_command_never_starts_and_the_last_recording_stays(self):
        self.file.write_text("earlier")
        done = self.prec("touch", "ran", status=125,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
        self.assertIn("File too large", done.stderr)
        self.assertEqual(os.listdir(self.folder), ["prec.data"])
        self.assertEqual(self.file.read_text(), "earlier")
