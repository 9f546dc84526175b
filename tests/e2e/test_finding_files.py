"""Where names come from once a binary is stripped or gone, and what prep refuses to trust."""

import os
import shutil

from harness import needs_sampling
from probe_test import PROBE, ProbeTest, tail

BUILD_ID = "-Wl,--build-id=0xab0123456789cdef"
DEBUG_PATH = "/usr/lib/debug/.build-id/ab/0123456789cdef.debug"
OWN_SAMPLES = {"shared": 5, "recurse": 3, "seldom": 1, "host": 1}
VIEWS = ["--children", "-g"], ["--sort", "srcline"], ["--data-type"], ["--annotate"]


@needs_sampling
class FindingFiles(ProbeTest):
    def test_stripped_functions_are_told_apart_and_named_later(self):
        program = self.build("stacks/tree.c", BUILD_ID)
        self.prec(*PROBE, "-g", program)
        named = self.stacks()
        debug_file = self.split(program)
        self.prec(*PROBE, "-g", program)
        counts = self.counts("sym")
        self.assertEqual(list(counts.values()), list(OWN_SAMPLES.values()))
        self.assertRegex(" ".join(counts), r"\A(tree\+0x\w+ ?){4}\Z")
        self.place(debug_file, DEBUG_PATH)
        self.assertEqual(self.stacks("--symfs", "root"), named)
        self.assertIn(" seldom", self.prep("--format", "script", "--symfs", "root").stdout)
        program.unlink()
        self.assertEqual(self.counts("sym", "--symfs", "root"), OWN_SAMPLES)
        self.assertEqual(self.stacks("--symfs", "root"), named)

    def test_mini_debug_info(self):
        program = self.build("stacks/tree.c")
        symbols = self.split(program)
        self.run_tool("objcopy", "--strip-debug", symbols)
        self.run_tool("xz", symbols)
        packed = symbols.with_suffix(".split.xz")
        shutil.copy(program, self.folder / "broken")
        self.run_tool("objcopy", f"--add-section=.gnu_debugdata={packed}", program)
        self.prec(*PROBE, "-g", program)
        self.assertEqual(self.counts("sym"), OWN_SAMPLES)
        self.assertIn(["main", "often", "shared"], map(tail, self.stacks()))

        os.truncate(packed, packed.stat().st_size // 2)
        self.run_tool("objcopy", f"--add-section=.gnu_debugdata={packed}", "broken")
        self.prec(*PROBE, "./broken")
        self.assertEqual(list(self.counts("sym").values()), list(OWN_SAMPLES.values()))

    def test_symfs_supplies_the_binary_and_another_build_there_is_passed_over(self):
        program = self.build("stacks/tree.c").resolve()
        self.prec(*PROBE, "-g", program)
        expected = [self.prep(*view).stdout for view in VIEWS]
        self.place(self.build("stacks/tree.c", "-O0", name="other"), program, root="wrong")
        self.assertEqual([self.prep(*view, "--symfs", "wrong").stdout for view in VIEWS], expected)
        self.place(program, program)
        self.assertNotIn("tree.c", self.counts("srcfile", "--symfs", "wrong"))
        self.assertEqual([self.prep(*view, "--symfs", "root").stdout for view in VIEWS], expected)

    def test_symfs_must_be_a_folder(self):
        self.assertIn("not a folder", self.prep("--symfs", "nowhere", status=2).stderr)

    def impostors(self, path):
        """Puts each thing that is not the recorded file at `path` in turn."""
        def sparse(start):
            path.write_bytes(start)
            os.truncate(path, 1 << 40)

        unrelated = self.named("never", "-Wl,--build-id=none", name="unrelated").read_bytes()
        for kind, make in {
            "FIFO": lambda: os.mkfifo(path),
            "device": lambda: path.symlink_to("/dev/zero"),
            "huge": lambda: sparse(b""),
            "huge ELF": lambda: sparse(unrelated),
        }.items():
            make()
            yield kind
            path.unlink()

    def assert_as_if_missing(self, path, views=VIEWS):
        path.unlink()
        expected = [self.prep(*view).stdout for view in views]
        for kind in self.impostors(path):
            with self.subTest(path=path.name, kind=kind):
                self.assertEqual([self.prep(*view).stdout for view in views], expected)
                self.prep("--pack", "packed.data")

    def test_the_binary_is_now_something_else(self):
        for build_id in "sha1", "none":
            program = self.build("stacks/tree.c", f"-Wl,--build-id={build_id}")
            self.prec(*PROBE, "-g", program)
            self.assert_as_if_missing(program)

    def test_the_debug_file_is_now_something_else(self):
        for build_id in "sha1", "none":
            program = self.build("stacks/tree.c", f"-Wl,--build-id={build_id}")
            debug_file = self.split(program)
            self.run_tool("objcopy", f"--add-gnu-debuglink={debug_file}", program)
            self.prec(*PROBE, "-g", program)
            self.assert_as_if_missing(debug_file)

    def test_the_source_is_now_something_else(self):
        source = self.folder / "app.c"
        source.write_text('#include "probe.h"\nint main(void) { map_probe(); HIT(); }\n')
        self.prec(*PROBE, self.build(source))
        self.assertIn("HIT()", self.prep("--annotate").stdout)
        self.assert_as_if_missing(source, [["--annotate"]])

    def test_the_split_dwarf_is_now_something_else(self):
        self.prec(*PROBE, "-g", self.build("stacks/tree.c", "-gsplit-dwarf"))
        self.assert_as_if_missing(*self.folder.glob("*.dwo"))

    def test_the_shared_dwarf_is_now_something_else(self):
        program, shared = self.build("stacks/tree.c"), self.folder / "common.debug"
        self.run_tool("dwz", "-m", shared, program, shutil.copy(program, self.folder / "twin"))
        self.prec(*PROBE, "-g", program)
        self.assert_as_if_missing(shared)
