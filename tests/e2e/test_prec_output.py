"""Where the recording goes, whose it is, and what becomes of the one before."""

import json
import os
import resource
import stat
import subprocess

from harness import PREC, TIMEOUT, needs_root, needs_sampling, samples_by
from recording_test import CLOCK, SPINNERS, RecordingTest


@needs_sampling
class Output(RecordingTest):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "prec.data"

    def test_the_file_is_private_whatever_the_umask(self):
        for umask in 0, 0o377:
            self.prec("true", umask=umask)
            self.assertEqual(stat.S_IMODE(self.file.stat().st_mode), 0o600)

    @needs_root
    def test_under_sudo_the_file_belongs_to_the_caller(self):
        self.prec("true", env={**os.environ, "SUDO_UID": "65534", "SUDO_GID": "65533"})
        self.assertEqual((self.file.stat().st_uid, self.file.stat().st_gid), (65534, 65533))

    @needs_root
    def test_a_link_that_another_user_made_is_not_followed(self):
        (self.folder / "precious").write_text("kept")
        self.file.symlink_to("precious")
        os.lchown(self.file, 65534, 65534)
        self.assertIn("another user", self.prec("true", status=125).stderr)
        self.assertCountEqual(os.listdir(self.folder), ["prec.data", "precious"])

    def test_the_last_recording_becomes_old_only_after_a_real_start(self):
        self.prec("true")
        good = self.file.read_bytes()
        self.prec("-e", "no-such-event", "true", status=125)
        self.prec("-p", 1 << 22, status=125)
        self.prec("./no-such-command", status=127)
        self.assertEqual(os.listdir(self.folder), ["prec.data"])
        self.assertEqual(self.file.read_bytes(), good)
        self.prec("false", status=1)
        self.assertCountEqual(os.listdir(self.folder), ["prec.data", "prec.data.old"])
        self.assertEqual((self.folder / "prec.data.old").read_bytes(), good)

    def test_a_recording_that_cannot_be_moved_aside_is_kept(self):
        self.file.write_text("earlier")
        (self.folder / "prec.data.old").mkdir()
        self.assertIn("instead", self.prec("true").stderr)
        self.assertEqual(self.file.read_text(), "earlier")
        (spare,) = self.folder.glob("prec-*.data")
        self.assertTrue(self.report(spare)["complete"])

    def start_waiting(self, name):
        """Starts a prec, whose command ends with its input. Returns once it has taken a name."""
        known = set(self.folder.glob("prec.data*"))
        prec = self.start(PREC, *CLOCK, "sh", "-c", "read line; true", name,
                          stdin=subprocess.PIPE, stderr=subprocess.PIPE)
        self.wait_until(lambda: set(self.folder.glob("prec.data*")) - known, "a new recording")
        return prec

    def test_recorders_that_overlap_keep_all_their_files(self):
        first, second = self.start_waiting("first"), self.start_waiting("second")
        first.communicate(timeout=TIMEOUT)
        # The first has ended, but the name is still taken for as long as the second runs.
        third = self.start_waiting("third")
        names = {"first": "prec.data"}
        for word, prec in ("second", second), ("third", third):
            names[word] = f"prec.data.{prec.pid}"
            self.assertIn(f" {names[word]}: ", prec.communicate(timeout=TIMEOUT)[1])
        self.assertCountEqual(os.listdir(self.folder), names.values())
        for word, name in names.items():
            self.assertIn(f" {word}\n", self.prep("--header", name).stdout)
        self.assertIn("at the same time", self.prep().stderr)
        # As when make -j has a moment with no job running.
        for _ in range(3):
            self.prec("true")
        self.assertIn(" first\n", self.prep("--header", *self.folder.iterdir()).stdout)

    def test_recorders_that_start_together_keep_all_their_files(self):
        self.file.write_text("earlier")
        # One from the last second would count as one of these, and get a number instead of .old.
        os.utime(self.file, (0, 0))
        all_precs = [self.start(PREC, "-q", *CLOCK, "sh", "-c", "echo; read line; true",
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                stderr=subprocess.DEVNULL) for _ in range(8)]
        for prec in all_precs:
            prec.stdout.readline()
        for prec in all_precs:
            prec.communicate(timeout=TIMEOUT)
        self.assertEqual((self.folder / "prec.data.old").read_text(), "earlier")
        self.assertEqual(len(os.listdir(self.folder)), 9)

    def test_a_place_that_cannot_be_written_stops_the_command_from_running(self):
        for place in "missing/prec.data", ".":
            self.assertIn(place, self.prec("-o", place, "touch", "ran", status=125).stderr)
        self.assertEqual(os.listdir(self.folder), [])

    def test_a_fifo_is_written_to_and_not_renamed(self):
        os.mkfifo(self.file)
        prec = self.start(PREC, "-q", *CLOCK, self.family(), stdout=subprocess.DEVNULL)
        self.assertEqual(self.spinners(), SPINNERS)
        self.assertEqual(prec.wait(TIMEOUT), 0)
        self.assertTrue(self.file.is_fifo())
        self.assertCountEqual(os.listdir(self.folder), ["family", "prec.data"])

    def test_a_device_is_written_to_and_not_renamed(self):
        null = os.stat("/dev/null")
        try:
            # A node of its own, so that a failure as root can't cost the machine its /dev/null.
            os.mknod(self.folder / "null", null.st_mode, null.st_rdev)
            (self.folder / "null").write_text("")
            device = self.folder / "null"
        except PermissionError:
            if os.access("/dev", os.W_OK):
                self.skipTest("needs to make a device, or to be unable to rename one")
            device = "/dev/null"
        self.prec("-o", device, "true")
        self.assertTrue(stat.S_ISCHR(os.stat(device).st_mode))
        self.assertFalse(os.path.exists(f"{device}.old"))

    def test_standard_output_can_be_piped_to_prep(self):
        prec = self.start(PREC, *CLOCK, "-o", "-", self.family(),
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        report = json.loads(self.prep("-i", "-", "--format", "json", stdin=prec.stdout).stdout)
        self.assertLessEqual(SPINNERS, set(samples_by(report, "sym")))
        self.assertRegex(prec.stderr.read(), r"(?m)^\d+ \d+ \d+$")
        self.assertEqual(os.listdir(self.folder), ["family"])

    def test_a_write_that_fails_ends_the_recording_with_its_cause(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))

        done = self.prec(*CLOCK, self.family(), 100, status=125, preexec_fn=limit_file_size)
        self.assertIn("cannot write to prec.data: File too large", done.stderr)
        self.prep(status=3)
