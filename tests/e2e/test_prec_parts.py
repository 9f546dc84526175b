"""Recording only a part of a run, or a run in parts: --control, --max-size and --switch-output."""

import os
import platform
import signal
import subprocess

import spec_reader
from harness import MEMORY_EVENTS, PREC, TIMEOUT, needs_kernel, needs_sampling
from recording_test import CLOCK, UNTIL_KILLED, RecordingTest

PHASES = {"warm_up", "first_wanted", "between", "second_wanted", "clean_up"}
WANTED = {"first_wanted", "second_wanted"}
FIFOS = ("--control", "fifo:orders,acks")
SAMPLERS = ["perf", "ptrace"] if platform.machine() == "x86_64" else ["perf"]


@needs_sampling
class Control(RecordingTest):
    def setUp(self):
        super().setUp()
        for name in "orders", "acks":
            os.mkfifo(self.folder / name)
        self.phases = self.compile("recording/phases.c"), "orders", "acks"

    def phases_seen(self):
        return PHASES & set(self.counts("sym"))

    def test_only_what_is_enabled_is_sampled(self):
        for how in [["--sampler", sampler] for sampler in SAMPLERS] + [["--no-bpf"]]:
            with self.subTest(how):
                self.prec(*CLOCK, *how, "-D", "-1", *FIFOS, *self.phases)
                self.assertEqual(self.phases_seen(), WANTED)
                self.assertLess(self.report()["events"][0]["period"], 170e6)

    def test_sampling_that_began_at_the_exec_can_pause_and_go_on(self):
        self.prec(*CLOCK, "--no-bpf", *FIFOS, *self.phases)
        self.assertEqual(self.phases_seen(), WANTED | {"warm_up"})

    @needs_kernel
    def test_waits_are_cut_where_sampling_pauses(self):
        self.prec(*CLOCK, "-g", "--off-cpu", "-D", "-1", *FIFOS, *self.phases)
        self.assertEqual(PHASES & set(self.counts("sym", "--children")), WANTED)
        script = "exec 3>orders 4<acks; sleep 100 & for order in enable disable; do " \
            "echo $order >&3; read ack <&4; done; sleep 1; kill $!"
        self.prec(*CLOCK, "--off-cpu", "-D", "-1", *FIFOS, "bash", "-c", script)
        waits = next(event for event in self.report()["events"] if event["name"] == "off-cpu")
        self.assertLess(waits["period"], 1e9)

    def test_after_stop_the_command_goes_on_and_is_still_answered(self):
        self.prec(*CLOCK, "-D", "-1", *FIFOS, *self.phases, "stop\n")
        self.assertEqual(self.phases_seen(), WANTED)

    def test_descriptors_serve_too_and_a_wrong_order_is_named(self):
        (orders, to_prec), (from_prec, acks) = os.pipe(), os.pipe()
        prec = self.start(PREC, *CLOCK, "--delay=-1", f"--control=fd:{orders},{acks}", "-p",
                          self.start_family()[0].pid, pass_fds=[orders, acks],
                          stderr=subprocess.PIPE)
        for order in b"ping", b"disable cpu-clock\n", b"evlist\0", b"stop\n":
            os.write(to_prec, order)
            self.assertEqual(os.read(from_prec, 100), b"ack\n\0")
        for fd in orders, to_prec, from_prec, acks:
            os.close(fd)
        self.assertEqual(prec.wait(TIMEOUT), 0)
        self.assertRegex(prec.stderr.read(),
                         "(?s)^prec: --control: 'evlist' is not one of.*never said enable")

    def test_mistakes_are_named(self):
        for words, message in (
            (["-D", "-1"], "needs --control"), (["--control", "orders"], "is not fifo:"),
            (["--control", "fifo:missing"], "make one with mkfifo"),
            (["--control", "fifo:orders,orders"], "a FIFO each"),
            (["--control", "fd:9"], "descriptor 9 is not open for reading"),
        ):
            with self.subTest(words):
                self.assertIn(message, self.prec(*words, "true", status=125).stderr)


@needs_sampling
class Sizes(RecordingTest):
    def parts(self):
        return sorted(path.name for path in self.folder.glob("prec.data.2*"))

    def test_the_recording_ends_at_its_size_and_the_command_runs_to_its_end(self):
        script = f"{self.family()} 700 >/dev/null; echo done; exit 3"
        done = self.prec("-e", MEMORY_EVENTS, "--max-size", "8 kb", "sh", "-c", script, status=3)
        self.assertIn("reached --max-size", done.stderr)
        self.assertEqual(done.stdout, "done\n")
        self.assertGreaterEqual((self.folder / "prec.data").stat().st_size, 7500)
        self.assertTrue(self.report()["complete"])

    def test_a_command_that_only_sets_the_duration_is_ended(self):
        self.prec(*CLOCK, "--max-size=2K", "-p", self.start_family()[0].pid, "sleep", 1000)
        self.assertTrue(self.spinners())

    def test_each_part_is_whole_and_together_they_have_every_sample(self):
        for words in ["--switch-output=200ms"], ["--switch-output", "3K", "--threads", "2"]:
            with self.subTest(words):
                summary = self.prec(*CLOCK, *words, self.family(), 500).stderr
                parts = self.parts()
                self.assertGreater(len(parts), 1)
                self.assertIn(f"to {len(parts)} files, from {parts[0]} on", summary)
                self.assertFalse((self.folder / "prec.data").exists())
                for part in parts:
                    self.assertRegex(part, r"^prec\.data\.\d{16}$")
                    self.assertEqual(list(spec_reader.batches((self.folder / part).read_bytes()))
                                     [0]["totals"][0]["samples_before"], 0)
                    self.assertTrue(self.report(part)["complete"])
                self.assertIn(f"wrote {self.total(*parts)} samples", summary)
                for part in parts:
                    (self.folder / part).unlink()

    def test_a_signal_switches_and_only_the_last_files_are_kept(self):
        prec = self.start_recording(*CLOCK, "-q", "--switch-output", "--switch-max-files", 2,
                                    self.family(), UNTIL_KILLED, stdout=subprocess.DEVNULL)
        seen = set()
        for count in 1, 2, 3:
            prec.send_signal(signal.SIGUSR2)
            self.wait_until(lambda: seen.update(self.parts()) or len(seen) == count, "a new file")
        prec.terminate()
        prec.wait(TIMEOUT)
        self.assertEqual(len(self.parts()), 2)
        self.assertEqual(self.parts()[0], max(seen))

    def test_mistakes_are_named(self):
        for words, message in (
            (["--max-size", "big"], "not a size"), (["--max-size", "10"], "less than the least"),
            (["--switch-output=10"], "is not signal, a size"),
            (["--switch-output", "-o", "-"], "needs a file"),
            (["--switch-max-files", "3"], "needs --switch-output"),
        ):
            with self.subTest(words):
                self.assertIn(message, self.prec(*words, "true", status=125).stderr)
