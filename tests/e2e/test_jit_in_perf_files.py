"""A perf.data gets names and lines from the jitdump that it mapped, however that was written."""

import os
import platform
import time

import made_jit_dump as dump
import made_perf_file as made
from perf_file_test import PerfFileTest

START, SIZE = 0x200000000, 16
CODE = b"\x90" * (SIZE - 1) + b"\xc3"
CHILD = made.PID + 1


def load(number, name, slot=None):
    """Logged at 100 times its number."""
    return dump.load(100 * number, address(number if slot is None else slot), name, CODE, number)


def address(slot):
    return START + SIZE * slot


def at(slot, offset=0, time=10**6, **more):
    return made.sample(address(slot) + offset, time=time, **more)


class JitDumpOfPerfFile(PerfFileTest):
    def record(self, logged, *records, is_monotonic=True, header=dump.HEADER, more=None):
        self.dump = self.folder / f"jit-{made.PID}.dump"
        self.dump.write_bytes(header + logged)
        self.write(made.file_form(
            [made.comm("jit"), made.mapping(self.dump, status=self.dump.stat()),
             made.mapping("//anon", start=START), *records],
            [made.Event(is_monotonic=is_monotonic)],
            host=platform.node(), release=platform.release(), more=more))

    def test_names_lines_and_code_are_read_and_converted(self):
        self.record(dump.lines(1, address(1), (0, 7, 0, b"a.x"), (4, 8, 0, b"b.x"))
                    + load(1, "one") + dump.move(200, address(1), address(5), SIZE),
                    at(1, 3, time=150), at(5, 4))
        self.prep("perf.data", "--convert", "prec.data")
        for file in "perf.data", "prec.data":
            self.assertEqual(self.counts("srcline", file), {"a.x:7": 1, "b.x:8": 1})
            self.assertRegex(self.prep(file, "--annotate").stdout, r"(?s)'one'.*nop")
            self.dump.unlink(missing_ok=True)

    def test_only_the_same_clock_tells_who_had_an_address(self):
        for is_monotonic, expected in (True, {"old": 1, "new": 1}), (False, {"[reused]": 2}):
            self.record(load(1, "old") + load(2, "new", slot=1) + load(3, "alone"),
                        at(1, time=150), at(1), at(3), is_monotonic=is_monotonic)
            self.assertEqual(self.counts("sym"), {**expected, "alone": 1})

    def test_lines_are_unknown_where_successive_functions_disagree(self):
        self.record(dump.lines(1, address(1), (0, 7, 0, b"a.x")) + load(1, "old")
                    + load(2, "new", slot=1), at(1, time=150), at(1))
        self.assertEqual(self.counts("srcline"), {"[unknown]": 2})

    def test_another_file_at_the_path_is_not_read(self):
        self.record(load(1, "one"), at(1))
        (self.folder / "other").write_bytes(self.dump.read_bytes())
        (self.folder / "other").rename(self.dump)
        self.assertNotIn("one", self.counts("sym"))

    def test_what_was_logged_after_the_recording_is_not_read(self):
        self.record(load(1, "one") + dump.load(time.monotonic_ns() + 10**12, address(2), "later",
                                               CODE), at(1), at(2))
        os.utime(self.dump, (2**32, 2**32))
        self.assertEqual({"one", "later"} & set(self.counts("sym")), {"one"})

    def test_a_child_inherits_only_what_was_mapped_at_its_fork(self):
        far = START + (1 << 24)
        self.record(load(1, "one") + dump.load(300, far, "parent's", CODE), made.fork(CHILD, 200),
                    made.mapping("//anon", start=far, time=250, pid=CHILD), at(1, pid=CHILD),
                    made.sample(far, pid=CHILD), is_monotonic=False)
        self.assertEqual({"one", "parent's"} & set(self.counts("sym")), {"one"})

    def test_reading_goes_on_behind_a_buffer_that_was_flushed_twice(self):
        before = b"".join(dump.frames(100 * n, SIZE, 16) + load(n, f"f{n}") for n in (1, 2))
        for repeated_from in range(1, len(before), 7):
            self.record(before + before[repeated_from:] + load(3, "f3"), at(1), at(2), at(3))
            done = self.prep("--sort", "sym")
            self.assertRegex(done.stdout, r"(?s)f1.*f2.*f3", repeated_from)
            self.assertNotIn("jitdump", done.stderr, repeated_from)

    def test_a_function_that_damage_took_is_told_of_and_never_misnamed(self):
        first, second = load(1, "f1"), load(2, "a longer name")
        for cut in range(1, len(second) - SIZE, 5):
            self.record(first + second[:cut] + first[9:] + second[cut:] + load(3, "f3"),
                        at(1), at(2), at(3))
            self.assertEqual({name for name in self.counts("sym") if name[0] != "["}, {"f1", "f3"})
            self.assertIn(f"the jitdump of [jit:{made.PID}] is damaged", self.prep().stderr)

    def test_the_offset_and_the_files_of_v8_are_mended(self):
        def function(number, name, length, *positions):
            freed = b"\x01\0" * 2 + b"x" * (length - 4)
            return (dump.lines(1, address(number), *[(64 + 4 * index, *position, freed)
                                                     for index, position in enumerate(positions)])
                    + load(number, name))

        self.record(function(1, "JS:^f /my lib.js:9:1", 10, (9, 1))
                    + function(2, "JS:^get g /main.js:2:1", 8, (2, 1))
                    + function(3, "JS:*get g /main.js:2:1", 8, (2, 1), (9, 1), (5, 5)),
                    at(3), at(3, 4), at(3, 8), header=dump.HEADER_OF_V8)
        self.assertEqual(self.counts("srcline"), {"main.js:2": 1, "my lib.js:9": 1, "[unknown]": 1})

    def test_code_is_decoded_as_that_of_the_recorded_machine(self):
        self.record(dump.load(100, START, "one", bytes.fromhex("010440f9c0035fd6"), 1), at(0),
                    more={6: made.string("aarch64")})
        self.prep("perf.data", "--convert", "prec.data")
        for file in "perf.data", "prec.data":
            self.assertRegex(self.prep(file, "--annotate").stdout, r"ldr +x1, \[x0, #8\]")
