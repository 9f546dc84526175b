"""prep with bad usage, and with recordings that are empty, damaged or no recordings at all."""

import fcntl
import json
import os
import subprocess
import termios

from harness import PREP, TIMEOUT, ToolTest, samples_by, state_of
from made_recording import (BATCH, END, SOURCE_PEBS, Sample, chunk, chunks, file_header, payloads,
                            recording)

BATCHES = [[Sample("first")] * 3, [Sample("second")] * 5, [Sample("third")] * 7]
VIEWS = [], ["--sort", "cpu,type,member"], ["--data-type"], ["--annotate"], ["--time", "10%/1"]


class Inputs(ToolTest):
    def write(self, *parts):
        (self.folder / "prec.data").write_bytes(b"".join(parts))

    def assert_incomplete(self, survivors, explanation):
        done = self.prep("--sort", "sym", "--format", "json", status=3)
        report = json.loads(done.stdout)
        self.assertFalse(report["complete"])
        self.assertEqual(set(samples_by(report, "sym")), survivors)
        self.assertIn(explanation, done.stderr)

    def assert_refused(self, words, explanation):
        done = self.prep(*words, status=2)
        self.assertEqual(done.stdout, "")
        self.assertIn(explanation, done.stderr)

    def test_a_recording_without_samples_gets_an_explanation(self):
        self.write(recording([]))
        for view in VIEWS:
            with self.subTest(view):
                self.assertIn("has no samples", self.prep("--header", *view).stderr)
                self.assertTrue(self.report(*view)["complete"])

    def test_a_recording_that_is_only_a_header_is_unfinished(self):
        self.write(file_header())
        for view in VIEWS:
            with self.subTest(view):
                self.assertIn("is unfinished", self.prep("--header", *view, status=3).stderr)
                self.assertEqual(self.report(*view, status=3)["events"], [])

    def test_a_cut_file_gives_its_whole_batches(self):
        self.write(recording(*BATCHES)[:-1])
        self.assert_incomplete({"first", "second"}, "is unfinished")

    def test_a_damaged_batch_costs_only_its_own_samples(self):
        first, second, third = chunks(BATCHES)
        self.write(file_header(), first, second.replace(b"second", b"sec0nd"), third)
        self.assert_incomplete({"first", "third"}, "5 samples are missing")

    def test_a_batch_with_a_good_checksum_and_bad_contents_is_damage(self):
        first, _, third = chunks(BATCHES)
        self.write(file_header(), first, chunk(BATCH, 1, b"\x01\x03\xff"), third)
        self.assert_incomplete({"first", "third"}, "malformed")

    def test_a_second_recording_behind_the_end_is_not_silently_dropped(self):
        self.write(recording(BATCHES[0]), recording(BATCHES[1]))
        self.assert_incomplete({"first"}, "after its end")

    def test_a_chunk_of_unknown_type_is_skipped(self):
        (payload,) = payloads(BATCHES[:1])
        self.write(file_header(), chunk(999, 0, payload), chunk(END, 1, payload))
        self.assertEqual(samples_by(self.report(), "sym"), {"first": 3})

    def test_standard_input_is_read_like_a_file(self):
        self.write(recording(*BATCHES))
        piped = self.prep("-i", "-", input=recording(*BATCHES), text=False)
        self.assertEqual(piped.stdout.decode(), self.prep().stdout)

    def test_a_pipe_that_does_not_block_is_read_to_its_end(self):
        reading, writing = os.pipe2(os.O_NONBLOCK)
        prep = self.start(PREP, "-i", "-", stdin=reading, stdout=subprocess.DEVNULL)
        os.close(reading)

        def waits_for_more():
            unread = fcntl.ioctl(writing, termios.FIONREAD, bytes(4))
            return prep.poll() is not None or (not any(unread) and state_of(prep.pid) == "S")

        with open(writing, "wb", buffering=0) as pipe:
            for byte in recording([Sample()]):
                pipe.write(bytes([byte]))
                self.wait_until(waits_for_more, "prep to find the pipe empty")
        self.assertEqual(prep.wait(TIMEOUT), 0)

    def test_formats_with_no_place_for_losses_tell_of_them(self):
        (self.folder / "prec.data").write_bytes(recording([Sample()] * 3, lost=1))
        for words in ("--format", "csv"), ("--format", "script"), ("--contention",):
            self.assertIn("25% of the samples were lost", self.prep(*words).stderr)

    def test_merged_files_keep_their_stacks_and_their_sources(self):
        for name, contents in (("plain", recording([Sample()])),
                               ("stacks", recording([Sample(callers=("outer",))])),
                               ("pebs", recording([Sample()], source=SOURCE_PEBS))):
            (self.folder / name).write_bytes(contents)
        self.assertIn(" outer+", self.prep("plain", "stacks", "--format", "script").stdout)
        self.assertEqual(self.prep("plain", "stacks", "-g").stderr, "")
        events = self.report("plain", "pebs", "stacks")["events"]
        self.assertEqual([(event["name"], event["samples"]) for event in events],
                         [("cpu-clock", 2), ("cpu-clock#pebs", 1)])

    def test_a_recording_with_a_damaged_header_is_not_overwritten_either(self):
        self.write(recording([Sample()]))
        for number, damaged in enumerate((b"Q" + recording([Sample()])[1:],
                                          bytes(40) + recording([Sample()], [])[40:])):
            (self.folder / "damaged").write_bytes(damaged)
            self.prep("damaged" if number else "prec.data", "-o", "damaged", status=2)
            self.assertEqual((self.folder / "damaged").read_bytes(), damaged)

    def test_a_file_size_limit_is_an_error_like_any_other(self):
        self.write(recording([Sample()]))
        done = self.run_tool("prlimit", "--fsize=10", PREP, "-o", "report", status=2)
        self.assertIn("File too large", done.stderr)

    def test_a_copy_is_whole_or_not_made(self):
        (self.folder / "prec.data").write_bytes(recording([Sample()]))
        for words in ("--comms", "x"), ("--time", "0%-10%"), ("--cpu", 1):
            self.assertIn("take no filters", self.prep("--pack", "copy", *words, status=2).stderr)

    def test_repeated_times_and_kinds_of_tree_add_up(self):
        samples = [Sample(time=second * 10**9, callers=("outer",)) for second in (1, 3, 5)]
        (self.folder / "prec.data").write_bytes(recording(samples))
        report = self.report("--time", "0,2", "--time", "4,6", "--call-graph=callers,callees")
        self.assertEqual(report["events"][0]["samples"], 2)
        self.assertLessEqual({"callers", "callees"}, set(report["rows"][0]))

    def test_files_that_cannot_be_read(self):
        self.assert_refused([], "cannot open prec.data")
        self.assert_refused(["."], "Is a directory")
        self.assert_refused(["/dev/null"], "is empty")
        self.assert_refused(["/dev/zero"], "is not a recording")
        self.write(file_header(version=99))
        self.assert_refused([], "format version 99")

    def test_bad_usage(self):
        self.write(recording(*BATCHES))
        cases = [
            (["--srot", "sym"], "did you mean --sort?"),
            (["--sort"], "--sort needs a value"),
            (["--sort", "symm"], "did you mean sym?"),
            (["--sort", "sym,symbol"], "given twice"),
            (["--sort", ","], "the list is empty"),
            (["--flat", "-H"], "opposites"),
            (["--flat=yes"], "takes no value"),
            (["--format", "xml"], "is not one of text, json"),
            (["--percent-limit", "101"], "not a percentage"),
            (["--percent-of", "me"], "is not one of parent, total"),
            (["--pid", "init"], "not a number"),
            (["--time", "2,1"], "not a range of time"),
            (["--time", "10%/1", "-i", "-"], "save it to a file"),
            (["--symfs", "prec.data"], "not a folder"),
            (["--data-type", "node"], "--data-type=node"),
            (["--data-type", "--annotate"], "only one view"),
            (["-o", "prec.data"], "would overwrite it"),
            (["-o", "/dev/full"], "No space left"),
        ]
        for words, explanation in cases:
            with self.subTest(words):
                self.assert_refused(words, explanation)

    def test_an_earlier_report_stays_until_there_is_a_new_one(self):
        earlier = self.folder / "report.txt"
        earlier.write_text("earlier\n" * 1000)
        for view in [], ["--format", "script"], ["--top", "--stdio"]:
            with self.subTest(view):
                self.assert_refused([*view, "-i", "missing", "-o", earlier], "No such file")
                self.assertEqual(earlier.read_text(), "earlier\n" * 1000)
        for batches in BATCHES, []:
            self.write(recording(*batches or [[]]))
            self.prep("--format", "script", "-o", earlier)
            self.assertEqual(earlier.read_text(), self.prep("--format", "script").stdout)

    def test_an_abbreviation_of_two_options_names_both(self):
        self.assert_refused(["--percent", "5"], "--percent-of, --percent-limit")

    def test_help_and_version(self):
        self.assertRegex(self.prep("--help").stdout, r"(?s)^Usage: prep.*--sort.*Examples:")
        self.assertRegex(self.prep("--version").stdout, r"^prep \d+\.\d+\.\d+\n$")
        self.run_tool("sh", "-c", '"$0" --help >/dev/full', PREP, status=2)
