"""Function names, however a program was written, linked and stripped."""

import re
import shutil
import sys
from pathlib import Path

from harness import needs_kernel, needs_sampling
from recording_test import CLOCK, SPINNERS, RecordingTest


@needs_sampling
class Symbols(RecordingTest):
    def record(self, program):
        self.prec(*CLOCK, program, 25)

    def hottest(self):
        counts = self.counts("sym")
        return max(counts, key=counts.get)

    def types(self, *words):
        return [found["name"] for found in self.report("--data-type", *words)["types"]]

    def split_family(self, *flags):
        """Returns a stripped program and the debug file that it links to."""
        program, debug_file = self.family(*flags), self.folder / "family.debug"
        self.run_tool("objcopy", "--only-keep-debug", program, debug_file)
        self.run_tool("objcopy", "--strip-all", f"--add-gnu-debuglink={debug_file}", program)
        return program, debug_file

    def test_every_way_of_linking(self):
        for linker in "bfd", "lld":
            for layout in "-pie", "-no-pie", "-static":
                with self.subTest(linker=linker, layout=layout):
                    self.record(self.family(f"-fuse-ld={linker}", layout))
                    self.assertEqual(self.spinners(), SPINNERS)
                    self.assertIn("struct counters", self.types())

    def test_a_library_that_is_loaded_late(self):
        library = self.family("-shared", "-fPIC", "-fuse-ld=lld", name="libfamily.so")
        script = f"import ctypes; ctypes.CDLL('{library}').main(0, None)"
        self.prec(*CLOCK, sys.executable, "-c", script)
        self.assertEqual(self.spinners("--dsos", "libfamily.so"), SPINNERS)

    def test_cpp_is_demangled(self):
        self.record(self.compile("recording/mangled.cpp"))
        self.assertIn("shapes::Circle<int>::roll", self.counts("sym"))

    def test_rust_is_demangled(self):
        self.record(self.compile("recording/mangled.rs", "-O"))
        self.assertIn("mangled::shapes::roll", self.counts("sym"))

    def test_a_stripped_program_still_has_a_row_for_each_function(self):
        self.record(self.family("-s"))
        rows = self.counts("sym", "--dsos", "family")
        self.assertGreaterEqual(sum(bool(re.match(r"family\+0x", name)) for name in rows), 3)

    def test_a_debug_file_is_found_by_debuglink(self):
        for build_id in "sha1", "none":
            with self.subTest(build_id):
                program, _ = self.split_family(f"-Wl,--build-id={build_id}")
                self.record(program)
                self.assertEqual(self.spinners(), SPINNERS)
                self.assertIn("struct counters", self.types())

    def test_the_debug_file_of_another_build_is_never_used(self):
        for build_id in "sha1", "none":
            with self.subTest(build_id):
                program, debug_file = self.split_family(f"-Wl,--build-id={build_id}")
                self.family(f"-Wl,--build-id={build_id}", "-O1", name=debug_file.name)
                self.record(program)
                self.assertEqual(self.spinners(), set())
                self.assertNotIn("struct counters", self.types())

    def test_a_debug_file_is_found_by_build_id_under_symfs(self):
        program, debug_file = self.split_family("-Wl,--build-id=0xab0123456789cdef")
        home = self.folder / "root/usr/lib/debug/.build-id/ab"
        home.mkdir(parents=True)
        debug_file.rename(home / "0123456789cdef.debug")
        self.record(program)
        self.assertNotIn("struct counters", self.types())
        self.assertIn("struct counters", self.types("--symfs", "root"))
        self.assertEqual(self.spinners("--symfs", "root"), SPINNERS)
        self.assertEqual(self.spinners("--symfs", "root", "--symbols", "spin_in_*"), SPINNERS)

    def test_a_rebuilt_program_keeps_its_names_and_gives_no_types(self):
        program = self.family().resolve()
        self.record(program)
        kept = self.folder / "root" / program.relative_to("/")
        kept.parent.mkdir(parents=True)
        shutil.copy(program, kept)
        self.family("-O1")
        self.assertEqual(self.spinners(), SPINNERS)
        self.assertNotIn("struct counters", self.types())
        self.assertIn("struct counters", self.types("--symfs", "root"))

    @needs_kernel
    def test_kernel_functions(self):
        symbols = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
        if not any(int(symbol[0], 16) for symbol in symbols):
            self.skipTest("needs the kernel's addresses, which kernel.kptr_restrict hides")
        self.prec("-e", "cpu-clock:k", "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=32")
        self.assertRegex(self.hottest(), "chacha|random|copy|movs")
        self.assertIn(self.hottest(), {symbol[2] for symbol in symbols})
        self.assertIn("[kernel.kallsyms]", self.counts("dso"))
