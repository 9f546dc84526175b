"""Every view of a pack prints what it printed while the binaries and sources were there."""

import os
import re
import shutil

import spec_reader
from harness import MEMORY_EVENTS, WORKLOADS, needs_sampling
from probe_test import PROBE, ProbeTest

PACK_CHUNK = 3
TABLES = [
    [],
    ["--sort", "cpu,pid,sym", "--header"],
    ["--sort", "srcfile,srcline"],
    ["--sort", "type,member"],
    ["--sort", "sym", "--children", "--call-graph=0"],
    ["--sort", "srcline", "--children"],
    ["--data-type"],
    ["--annotate"],
    ["--annotate", "--no-fold", "-M", "intel"],
]


def views(*more):
    both = [[*view, "--format", form] for view in TABLES + list(more) for form in ("text", "json")]
    return both + [["--format", "folded"]]


@needs_sampling
class Packs(ProbeTest):
    maxDiff = 4000

    def setUp(self):
        super().setUp()
        self.gone = self.folder / "gone"
        self.gone.mkdir()

    def build_copy(self, source, *flags):
        """Builds in a folder that the test can take away, from a source that is there too."""
        copy = shutil.copy(WORKLOADS / source, self.gone)
        return self.compile(copy, *flags, name="gone/app")

    def output(self, view, file="prec.data", **options):
        with open(self.folder / file) as recording:
            text = self.prep("-i", "-", *view, stdin=recording, **options).stdout
        # A pack knows that its recording was damaged, but not where.
        return re.sub(r'"standard input is (damaged|unfinished)[^"]*"', '"damaged"', text)

    def assert_pack_prints_the_same(self, views, *search, status=0):
        """Returns all that was printed."""
        expected = [self.output([*view, *search], status=status) for view in views]
        self.prep("--pack", "packed.data", *search, status=status)
        shutil.rmtree(self.gone)
        for view, text in zip(views, expected):
            with self.subTest(view):
                self.assertEqual(self.output(view, "packed.data", status=status), text)
        return "".join(expected)

    def record_briefly(self, program):
        self.prec("-g", "-F", 999, "-e", MEMORY_EVENTS, program)

    def test_c(self):
        self.prec("-g", "-e", MEMORY_EVENTS, self.build_copy(
            "recording/family.c", f"-I{WORKLOADS}/recording"))
        text = self.assert_pack_prints_the_same(
            views(["--data-type=counters"], ["--annotate=spin_in_main"]))
        for part in "struct counters.in_main", "spin (inlined)", "*counter += i", "spin.h:":
            self.assertIn(part, text)

    def test_globals_that_are_found_by_address(self):
        self.prec("-e", "page-faults:u", "-c", 1, self.build_copy("recording/faults.c"))
        text = self.assert_pack_prints_the_same(views(["--data-type=ledger"]))
        self.assertIn("struct ledger.credits", text)

    def test_cpp(self):
        self.record_briefly(self.build_copy("symbols/orders.cpp"))
        text = self.assert_pack_prints_the_same(views(["--data-type=*Order*"]))
        for part in "shop::Order", "std::", "(inlined)", "orders.cpp:":
            self.assertIn(part, text)

    def test_rust(self):
        self.record_briefly(self.build_copy("symbols/orders.rs", "-O"))
        text = self.assert_pack_prints_the_same(views(["--data-type=*Order*"]))
        for part in "orders::Order", "(inlined)", "orders.rs:":
            self.assertIn(part, text)

    def record_stripped(self):
        """Returns the program, and its debug file under gone/root."""
        program = self.build_copy("stacks/tree.c", "-Wl,--build-id=0xab0123456789cdef")
        debug_file = self.split(program)
        self.prec(*PROBE, "-g", program)
        path = "/usr/lib/debug/.build-id/ab/0123456789cdef.debug"
        return program, self.place(debug_file, path, root="gone/root")

    def test_names_from_a_debug_file(self):
        self.record_stripped()
        text = self.assert_pack_prints_the_same(views(), "--symfs", "gone/root")
        self.assertIn("main;host;outer;inner 1", text)

    def test_names_from_a_bare_symbol_table_when_the_binary_is_gone_already(self):
        program, debug_file = self.record_stripped()
        program.unlink()
        self.run_tool("objcopy", "--strip-debug", debug_file)
        text = self.assert_pack_prints_the_same(views(), "--symfs", "gone/root")
        self.assertIn("main;seldom 1", text)

    def test_a_pack_of_a_pack(self):
        self.prec(*PROBE, "-g", self.build_copy("stacks/tree.c"))
        self.assert_pack_prints_the_same([])
        self.prep("packed.data", "--pack", "again.data")
        self.assertIn("HIT()", self.output(["--annotate"], "again.data"))
        for view in views():
            self.assertEqual(self.output(view, "again.data"), self.output(view, "packed.data"))

    def test_a_damaged_recording_gives_what_is_sound_and_stays_damaged(self):
        prec, _ = self.start_paused("-g", self.build_copy("symbols/named.c", "-DPAUSE"))
        self.resume(prec)
        self.finish(prec)
        recording = self.folder / "prec.data"
        data = bytearray(recording.read_bytes())
        data[-1] ^= 1
        recording.write_bytes(data)
        self.assertIn("HIT()", self.assert_pack_prints_the_same(views(), status=3))

    def test_damage_to_the_packed_code_costs_no_samples(self):
        self.prec(*PROBE, "-g", self.build_copy("stacks/tree.c"))
        self.assert_pack_prints_the_same([])
        packed = self.folder / "packed.data"
        data = bytearray(packed.read_bytes())
        for offset, kind, _ in list(spec_reader.chunks(bytes(data))):
            data[offset + 32] ^= kind == PACK_CHUNK
        packed.write_bytes(data)
        self.assertEqual(self.counts("sym", "packed.data", status=3), self.counts("sym"))
        self.assertIn("damaged", self.prep("packed.data", "--pack", "again.data", status=3).stderr)

    def test_a_binary_that_is_missing_is_named_and_can_be_supplied_later(self):
        program = self.build_copy("stacks/tree.c").resolve()
        self.prec(*PROBE, program)
        self.place(program, program)
        self.assertIn(f"{program} is gone", self.prep("--pack", "packed.data").stderr)
        self.assertEqual(self.counts("srcfile", "packed.data", "--symfs", "root"), {"tree.c": 10})

    def test_only_what_the_samples_need_is_packed(self):
        program = self.build_copy("stacks/shapes.c", "-static")
        self.prec(*PROBE, "-g", program, "plain")
        self.prep("--pack", "packed.data")
        self.assertLess((self.folder / "packed.data").stat().st_size, program.stat().st_size / 100)

    def test_a_recording_can_be_packed_in_place(self):
        self.prec(*PROBE, self.build_copy("stacks/tree.c"))
        before = (self.folder / "prec.data").read_bytes()
        self.prep("--pack", "prec.data")
        shutil.rmtree(self.gone)
        self.assertEqual(self.counts("srcfile"), {"tree.c": 10})
        self.assertEqual((self.folder / "prec.data.old").read_bytes(), before)

    def test_nothing_is_written_in_the_home_folder(self):
        home = self.folder / "home"
        home.mkdir()
        env = {**os.environ, "HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
        self.prec(*PROBE, "-g", self.build_copy("stacks/tree.c"), env=env)
        for words in ["--pack", "packed.data"], ["--annotate"], ["-g", "packed.data"]:
            self.prep(*words, env=env)
        self.assertEqual(list(home.iterdir()), [])
