"""Anonymous code is named, unwound and annotated from a jitdump, with no step in between."""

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

    def test_late_names_for_an_address_that_changed_hands_are_not_believed(self):
        time = self.run_code()
        self.run_code()
        self.wait_until(lambda: self.total(status=None) == 2, "both samples")
        self.log(dump.load(1, START, "first", PLAIN), dump.load(time, START, "second", PLAIN))
        self.finish(self.recorder)
        self.assertFalse({"first", "second"} & set(self.counts("sym")))
        self.assertIn("JIT code that has no names", self.prep().stderr)
