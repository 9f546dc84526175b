"""Input past the manual's limits is refused by name, on many cores and under a 1 GiB memory cap."""

import json
import lzma
import os
import resource
import struct
import zlib

import zstandard

import made_perf_file as perf
import made_recording as made
from harness import SANITIZED, ToolTest, samples_by
from made_recording import BATCH, EXCERPT, PACK, Sample, sized, table, varint
from perf_file_test import BUILD_ID, PerfFileTest

MIB = 1 << 20
TABLES = "totals properties events binaries functions locations frames tasks mappings sites samples"


def tables(**given):
    """A batch. A number stands for that many rows of zeros."""
    given = {"totals": 1, **given}
    contents = (given.get(name, 0) for name in TABLES.split())
    return b"".join(varint(it) + varint(0) if isinstance(it, int) else it for it in contents)


def text_bomb(size, claimed=None):
    """A table of one row, whose first column is a string of that size."""
    frame = zstandard.compress(b"a" * (size - 1) + b"\0", 1)
    return varint(1) + varint(1) + sized(varint(3) + varint(claimed or size) + sized(frame))


class CappedTest(ToolTest):
    def setUp(self):
        super().setUp()
        cores = self.compile_fake_cores()
        self.environment = {**os.environ, "HOME": str(self.folder), "LD_PRELOAD": str(cores)}

    def prep(self, *words, cap=1024 * MIB, **options):
        def set_limits():
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
            # A sanitizer reserves terabytes.
            if not SANITIZED:
                resource.setrlimit(resource.RLIMIT_AS, (cap, cap))

        return super().prep(*words, preexec_fn=set_limits, env=self.environment, **options)

    def write(self, contents, name="prec.data"):
        (self.folder / name).write_bytes(contents)

    def assert_refused_but_for(self, survivors, explanation, key="sym"):
        done = self.prep("--sort", key, "--format", "json", status=3)
        self.assertIn(explanation, done.stderr)
        self.assertEqual(samples_by(json.loads(done.stdout), key), survivors)


class PrecData(CappedTest):
    def assert_chunk_refused(self, payload, explanation, kind=BATCH):
        self.write(made.with_chunks([Sample("sound")], *[(kind, payload)] * 100))
        self.assert_refused_but_for({"sound": 1}, explanation)

    def test_rows(self):
        for name, limit in ("samples", 131072), ("sites", 524288), ("events", 256):
            for rows in limit + 1, 2**40:
                with self.subTest(name=name, rows=rows):
                    self.assert_chunk_refused(tables(**{name: rows}),
                                              f"{rows} {name} are more than the limit of {limit}")

    def test_events_of_all_batches_together(self):
        self.write(made.recording([Sample()], events=[f"e{n}" for n in range(256)]))
        self.write(made.recording([Sample()], events=["another"]), "more.data")
        self.assertEqual(len(self.report()["events"]), 256)
        self.assertIn("the events are more than the limit of 256",
                      self.prep("prec.data", "more.data", status=3).stderr)

    def test_stack_depth(self):
        self.write(made.recording([Sample("leaf", callers=("again",) * 1500)]))
        self.assertIn("again;" * 1500 + "leaf", self.prep("--format", "folded").stdout)
        self.prep("--sort", "sym", "--children", "-g")
        (payload,) = made.payloads([[Sample(callers=("again",) * 1501)]])
        self.assert_chunk_refused(payload, "deeper than the limit of 1500 frames")

    def test_a_deep_stack_of_deeply_inlined_calls(self):
        calls = [(parent, 0) for parent in range(1500)]
        pack = [[("app", BUILD_ID, 3)], [("inlined",)], [], [], [], [], [], calls,
                [(Sample().start, 0, 0, 0, len(calls))], []]
        self.write(made.with_chunks([Sample(build_id=BUILD_ID, callers=("again",) * 1500)],
                                    (PACK, b"".join(map(table, pack)))))
        self.assertIn("again;inlined;inlined;", self.prep("--format", "folded").stdout)
        self.prep("--sort", "sym", "-g", "--format", "json", "-o", "/dev/null")

    def test_periods_whose_sum_wraps_round_stay_in_their_column(self):
        self.write(made.recording([Sample("a", period=2**63), Sample("b", period=2**63 + 1)]))
        self.assertRegex(self.prep("--sort", "sym").stdout, r"(?m)^9999\.99% +a$")

    def test_chunk_size(self):
        first, _, last = made.chunks([[Sample("sound")], [], []])
        header = made.checked(first[:8] + struct.pack("<HHIQI", 1, BATCH, 1, 0, 2**32 - 1))
        self.write(made.file_header() + first + header + last)
        self.assert_refused_but_for({"sound": 1}, "more than the limit of 64 MiB")

    def test_headers_that_all_claim_the_rest_of_the_file(self):
        first, last = made.chunks([[Sample("sound")], []])
        header = made.checked(first[:8] + struct.pack("<HHIQI", 1, BATCH, 1, 0, 16 * MIB))
        self.write(made.file_header() + first + header * MIB + last)
        self.assert_refused_but_for({"sound": 1}, "is damaged")

    def test_bombs_of_text(self):
        self.assert_chunk_refused(tables(properties=text_bomb(MIB, claimed=2**40)),
                                  "more than the limit of 16 MiB")
        self.assert_chunk_refused(tables(properties=text_bomb(32 * MIB, claimed=10)), "malformed")
        for kind, payload in [(BATCH, tables(properties=text_bomb(16 * MIB))),
                              (PACK, text_bomb(16 * MIB)), (EXCERPT, text_bomb(16 * MIB))]:
            with self.subTest(kind):
                self.assert_chunk_refused(payload, "limit of 1000 times the chunk's size", kind)

    def test_a_bomb_of_empty_rows(self):
        self.assert_chunk_refused(tables(binaries=2**19, functions=2**19, locations=2**19),
                                  "limit of 1000 times the chunk's size")

    def test_a_name_that_demangles_to_terabytes(self):
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        bomb = "_Z1fI1aIiiE" + "".join(f"S0_IS{digit}_S{digit}_E" for digit in digits[1:]) + "Evv"
        self.write(made.recording([Sample(bomb), Sample(bomb[:22] + "Evv")]))
        self.assertCountEqual(samples_by(self.report(), "sym"),
                              [bomb, "f<a<int, int>, a<a<int, int>, a<int, int> > >"])

    def test_type_nesting(self):
        def members_at(depth):
            types = [("char", "", "", 1, 1, 0, 0, 0, 0, 1, 0, 1)]
            types += [(f"struct s{n}", "", "", 5, 0, 0, 0, 1, 0, 1, 0, 2 + n) for n in range(depth)]
            members = [("inner", "", n, 0, 1) for n in range(depth)]
            pack = [[("app", BUILD_ID, 3)], [], types, members, [], [],
                    [(Sample().start, 1, 1, 0, 1, 0, len(types))], [], [], []]
            self.write(made.with_chunks([Sample(build_id=BUILD_ID, blame=made.BLAME_EXACT)],
                                        (PACK, b"".join(map(table, pack)))))
            return self.prep("--data-type", "--format", "json").stdout.count('"name":"inner"')

        self.assertEqual(members_at(100), 100)
        self.assertEqual(members_at(101), 0)
        self.assertLessEqual(members_at(20_000), 100)


class PerfData(CappedTest):
    def test_a_bomb_of_compressed_records(self):
        stream = zstandard.ZstdCompressor(3).compressobj()

        def compressed(records):
            return perf.record(81, stream.compress(records) + stream.flush(
                zstandard.COMPRESSOBJ_FLUSH_BLOCK))

        sound = compressed(perf.comm("sound") + perf.sample())
        filler = perf.record(60) * (2 * MIB)
        first, again = compressed(filler), compressed(filler)
        self.write(perf.file_form([sound, first, *[again] * 1000]))
        self.assert_refused_but_for({"sound": 1}, "unpack to more than the limit", "comm")

    def test_events_whose_ids_are_all_the_whole_file(self):
        size, attrs = MIB, 4096
        entry = perf.attr(perf.Event(), 64) + perf.words(0, size)
        header = b"PERFILE2" + perf.words(104, len(entry), 104, attrs * len(entry), *[0] * 8)
        self.write((header + entry * attrs).ljust(size, b"\1"))
        self.assertIn("more ids than it can hold", self.prep(status=2).stderr)

    def test_events(self):
        self.write(perf.file_form([perf.comm("sound"), perf.sample(), perf.sample(event=256)],
                                  [perf.Event(f"e{n}") for n in range(257)]))
        self.assert_refused_but_for({"sound": 1}, "limit of 256 events", "comm")


class Binaries(CappedTest, PerfFileTest):
    def setUp(self):
        super().setUp()
        self.program = self.build()
        self.write_run(self.program, [perf.sample(self.at["read_right"])], "prec.data")

    def add_section(self, name, contents):
        self.write(contents, "section")
        self.run_tool("objcopy", "--add-section", f"{name}=section", self.program)

    def test_compressed_dwarf(self):
        self.run_tool("objcopy", "--compress-debug-sections=zlib", self.program)
        self.assertRegex(self.prep("--sort", "srcfile").stdout, r"pair\.c")
        bomb = b"ZLIB" + struct.pack(">Q", 64 * MIB) + zlib.compress(bytes(64 * MIB))
        self.add_section(".zdebug_macinfo", bomb)
        done = self.prep("--sort", "sym,srcfile")
        self.assertIn("read_right", done.stdout)
        self.assertIn("unpacks to more than the limit of 100 times its size", done.stderr)

    def test_compressed_dwarf_that_only_claims_to_be_huge(self):
        self.run_tool("objcopy", "--compress-debug-sections=zlib", self.program)
        image = self.program.read_bytes()
        size_at = image.index(perf.words(1) + b"\x78") - 8
        self.write(image[:size_at] + perf.words(2**64 - 8) + image[size_at + 8:], self.program.name)
        self.assertIn("more than the limit", self.prep("--sort", "srcfile").stderr)

    def test_mini_debug_info(self):
        whole = self.program.read_bytes()
        for padding, is_read in (0, True), (32 * MIB, False):
            self.write(whole, self.program.name)
            self.run_tool("strip", self.program)
            self.add_section(".gnu_debugdata", lzma.compress(whole + bytes(padding), preset=0))
            self.assertEqual("read_right" in self.counts("sym"), is_read)


class Memory(CappedTest):
    def setUp(self):
        super().setUp()
        self.write(made.recording(*([Sample(f"f{batch}_{n}", pid=n, tid=n) for n in range(500)]
                                    for batch in range(60))))

    def test_a_cap_changes_no_report(self):
        words = "--sort", "pid,sym", "--format", "json"
        self.assertEqual(self.prep(*words).stdout, ToolTest.prep(self, *words).stdout)

    def test_running_out_is_said_and_never_gives_part_of_a_report(self):
        if SANITIZED:
            self.skipTest("a sanitizer reserves more memory than any cap")
        words = "--sort", "pid,sym", "--format", "json"
        whole, failures = self.prep(*words).stdout, 0
        # Down to where the program can't even be loaded.
        for cap in range(128 * MIB, 0, -6 * MIB):
            done = self.prep(*words, cap=cap, status=None)
            if done.returncode == 127 or failures == 5:
                break
            failures += done.returncode != 0
            self.assertIn((done.returncode, done.stdout == whole, done.stderr), [
                (0, True, ""),
                (2, False, f"prep: out of memory: ulimit sets a limit of {cap // MIB} MiB\n")])
        self.assertGreater(failures, 0)
