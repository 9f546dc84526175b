"""Anonymous code is named from the process's perf-PID.map, if that can be believed."""

import os
import time
from pathlib import Path

from harness import needs_root, needs_sampling
from probe_test import ProbeTest, tail

MAP = b"200000000 20 JS:~outer app.js:1\n200000020 20 JS:*inner app.js:9\n"
NAMED = ["main", "JS:~outer app.js:1", "JS:*inner app.js:9"]


@needs_sampling
class JitTest(ProbeTest):
    way = ""

    def setUp(self):
        super().setUp()
        self.recorder, line = self.start_paused("-g", self.build("symbols/jit.c"), self.way)
        self.pid = int(line)
        self.map = Path(f"/tmp/perf-{self.pid}.map")
        self.addCleanup(self.map.unlink, missing_ok=True)

    def run_to_end(self):
        self.resume(self.recorder)
        self.finish(self.recorder)

    def assert_named(self):
        self.map.unlink()
        self.prep("--pack", "packed.data")
        for file in "prec.data", "packed.data":
            stack = self.only_stack(file)
            self.assertEqual((stack[0], tail(stack)), ("_start", NAMED))
            self.assertEqual(self.counts("sym", file), {NAMED[-1]: 1})

    def assert_nameless(self):
        self.run_to_end()
        self.assertEqual(self.counts("dso"), {f"[jit:{self.pid}]": 1})
        self.assertNotIn("JS:", " ".join(self.only_stack()))


class CodeInSharedFile(JitTest):
    way = "file"

    def test_it_is_named(self):
        self.map.write_bytes(MAP)
        self.run_to_end()
        self.assert_named()


class CodeFromBeforeFork(CodeInSharedFile):
    way = "fork"


class JitMaps(JitTest):
    def test_names_are_kept_in_the_recording(self):
        self.map.write_bytes(MAP)
        self.run_to_end()
        self.assert_named()

    def test_an_untidy_map_reads_the_same(self):
        self.map.write_bytes(b"\r\n0x200000000 0x20 JS:~outer app.js:1\r\n\r\n"
                             b"0x200000020 0x20 JS:*inner app.js:9")
        self.run_to_end()
        self.assert_named()

    def test_a_map_that_is_written_only_at_exit(self):
        self.resume(self.recorder)
        self.map.write_bytes(MAP)
        self.finish(self.recorder)
        self.assert_named()

    def test_a_map_that_is_written_afresh(self):
        self.map.write_bytes(b"300000000 20 compiled earlier, and elsewhere\n")
        self.resume(self.recorder)
        self.map.write_bytes(MAP)
        self.finish(self.recorder)
        self.assert_named()

    def test_a_map_that_is_older_than_the_process_is_ignored(self):
        self.map.write_bytes(MAP)
        os.utime(self.map, (time.time() - 3600,) * 2)
        self.assert_nameless()

    @needs_root
    def test_the_map_of_another_user_is_ignored(self):
        self.map.write_bytes(MAP)
        os.chown(self.map, 65534, 65534)
        self.assert_nameless()

    def test_a_link_is_not_followed(self):
        (self.folder / "elsewhere").write_bytes(MAP)
        self.map.symlink_to(self.folder / "elsewhere")
        self.assert_nameless()

    def test_a_fifo_does_not_block(self):
        os.mkfifo(self.map)
        self.assert_nameless()
