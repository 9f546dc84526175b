"""Anonymous code is named, unwound and annotated from a jitdump, with no step in between."""

import os
from pathlib import Path

import made_jit_dump as dump
from harness import needs_sampling
from probe_test import ProbeTest, tail

START = 0x200000000
PLAIN = bytes.fromhex("4883ec18 48893f 90 4883c418 c3")
OBSCURE = bytes.fromhex("4883ec18 48893f 90 4801f4 c3")


@needs_sampling
class JitDump(ProbeTest):
    def setUp(self):
        super().setUp()
        self.recorder, line = self.start_paused("-g", self.build("symbols/jit_dump.c"))
        self.dump = self.folder / f"jit-{int(line)}.dump"

    def log(self, *records):
        self.dump.write_bytes(dump.HEADER + b"".join(records))

    def run_code(self, letter="p"):
        """Returns a time after it."""
        self.recorder.stdin.write(letter)
        self.recorder.stdin.flush()
        return int(self.recorder.stdout.readline())

    def test_code_is_named_unwound_and_annotated_even_from_a_pack(self):
        self.log(dump.record(2, 1, bytes(16)), dump.load(1, START, "first", PLAIN), b"\0\0\0")
        self.run_code()
        self.finish(self.recorder)
        self.dump.unlink()
        self.prep("--pack", "packed.data")
        for file in "prec.data", "packed.data":
            stack = self.only_stack(file)
            self.assertEqual((stack[0], tail(stack)), ("_start", ["main", "first"]))
            self.assertRegex(self.prep(file, "--annotate").stdout,
                             r"(?s)first.*100.00.*%rdi, \(%rdi")

    def test_a_dump_that_is_written_at_exit_names_what_memory_unwound(self):
        self.run_code()
        self.wait_for_samples()
        self.log(dump.load(1, START, "first", PLAIN))
        self.finish(self.recorder)
        self.assertEqual(tail(self.only_stack()), ["main", "first"])
        self.assertIn("%rdi, (%rdi", self.prep("--annotate=first").stdout)
        self.assertIn(" first+", self.prep("--format", "script").stdout)

    def test_lines_and_their_text_outlast_the_dump_and_in_a_pack_the_source(self):
        source = self.folder / "app.lang"
        source.write_text("enter\nstore it\n")
        os.utime(source, (1, 1))
        self.run_code()
        self.wait_for_samples()
        self.log(dump.lines(1, START, (0, 1, 0, bytes(source)), (4, 2, 0, b"\xff")),
                 dump.load(1, START, "first", PLAIN))
        self.finish(self.recorder)
        self.dump.unlink()
        self.prep("--pack", "packed.data")
        self.assertRegex(self.prep("--annotate").stdout, r"app.lang:2  store it\n.*%rdi, \(")
        source.write_text("enter\nedited\n")
        os.utime(source, (2**32, 2**32))
        self.assertNotIn("edited", self.prep("--annotate").stdout)
        self.assertRegex(self.prep("packed.data", "--annotate").stdout, "app.lang:2  store it")
        for file in "prec.data", "packed.data":
            self.assertEqual(self.counts("srcline", file), {"app.lang:2": 1})

    def test_its_unwind_table_is_used(self):
        self.log(dump.frames(1, len(OBSCURE), 32), dump.load(1, START + 0x20, "tabled", OBSCURE))
        self.run_code("o")
        self.finish(self.recorder)
        self.assertEqual(tail(self.only_stack()), ["main", "tabled"])

    def test_an_address_has_the_name_that_it_had_at_the_time(self):
        first = dump.load(1, START, "first", PLAIN)
        elsewhere = dump.load(2, START + 0x800, "moved", PLAIN)
        self.log(first, elsewhere)
        time = self.run_code()
        self.log(first, elsewhere, dump.move(time, START + 0x800, START, len(PLAIN)))
        self.run_code()
        self.run_code()
        self.finish(self.recorder)
        self.assertEqual(self.counts("sym"), {"first": 1, "moved": 2})

    def test_code_that_has_been_overwritten_waits_for_its_own_record(self):
        stale = dump.load(1, START, "stale", OBSCURE)
        self.log(stale)
        self.run_code()
        self.wait_for_samples()
        self.log(stale, dump.load(2, START, "fresh", PLAIN))
        self.finish(self.recorder)
        self.assertEqual(self.counts("sym"), {"fresh": 1})

    def test_a_child_has_the_names_from_before_its_fork(self):
        self.log(dump.load(1, START, "first", PLAIN))
        self.run_code("f")
        self.finish(self.recorder)
        self.assertEqual(self.counts("sym"), {"first": 1})
        self.assertIn("%rdi, (%rdi", self.prep("--annotate").stdout)

    def test_late_names_for_an_address_that_changed_hands_are_not_believed(self):
        time = self.run_code()
        self.run_code()
        self.wait_until(lambda: self.total(status=None) == 2, "both samples")
        self.log(dump.load(1, START, "first", PLAIN), dump.load(time, START, "second", PLAIN))
        self.finish(self.recorder)
        self.assertEqual(self.counts("sym"), {"[reused]": 2})

    def test_a_name_is_withdrawn_if_the_same_bytes_turn_out_to_have_had_another(self):
        stale = dump.load(1, START, "stale", PLAIN)
        self.log(stale)
        self.run_code()
        self.wait_for_samples()
        self.log(stale, dump.load(2, START, "fresh", PLAIN))
        self.finish(self.recorder)
        self.assertEqual(self.counts("sym"), {"[reused]": 1})
        self.assertNotIn("stale", self.prep("--format", "script").stdout)

    def test_a_name_stays_if_its_successor_came_after_its_last_sample(self):
        first = dump.load(1, START, "first", PLAIN)
        self.log(first)
        time = self.run_code()
        self.wait_for_samples()
        self.log(first, dump.load(time, START, "second", PLAIN))
        self.finish(self.recorder)
        self.assertEqual(self.counts("sym"), {"first": 1})

    def test_changed_code_keeps_its_name_only_if_the_dump_is_whole(self):
        self.log(dump.load(1, START, "stale", OBSCURE), dump.load(2, START, "fresh", PLAIN)[:30])
        self.run_code()
        self.wait_for_samples()
        self.finish(self.recorder)
        self.assertNotIn("stale", self.counts("sym"))
        self.assertIn("was not all written out", self.prep().stderr)

    def test_an_inherited_name_is_withdrawn_if_the_child_logs_another(self):
        self.log(dump.load(1, START, "parent's", PLAIN))
        self.run_code("f")
        self.wait_for_samples()
        (jit,) = self.counts("dso", status=None)
        own_map = Path(f"/tmp/perf-{jit[5:-1]}.map")
        self.addCleanup(own_map.unlink)
        own_map.write_text(f"{START:x} {len(PLAIN):x} child's\n")
        self.finish(self.recorder)
        self.assertEqual(self.counts("sym"), {"[reused]": 1})

    def test_a_line_of_a_map_does_not_take_the_samples_of_what_it_replaced(self):
        self.log()
        perf_map = Path("/tmp") / self.dump.with_suffix(".map").name.replace("jit", "perf")
        self.addCleanup(perf_map.unlink)
        perf_map.write_text(f"{START:x} 20 first\n")
        self.run_code()
        self.wait_for_samples()
        self.run_code()
        with perf_map.open("a") as file:
            file.write(f"{START:x} 20 second\n")
        self.finish(self.recorder)
        self.assertIn(self.counts("sym"), [{"first": 1, "[reused]": 1}, {"first": 2}])
