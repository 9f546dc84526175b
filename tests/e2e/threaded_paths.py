"""What tests/threads runs under ThreadSanitizer, where a race changes a tool's exit status."""

import os
import subprocess

import made_perf_file as perf
import made_recording as made
from harness import MEMORY_EVENTS, PREC, TIMEOUT, ToolTest, needs_all_cpus, needs_sampling
from perf_file_test import LOADS, PerfFileTest
from recording_test import CLOCK, RecordingTest


class OnManyCores(ToolTest):
    def setUp(self):
        super().setUp()
        self.cores = self.compile_fake_cores()

    def prep(self, *words, **options):
        environment = {**os.environ, "HOME": str(self.folder), "LD_PRELOAD": str(self.cores)}
        return super().prep(*words, env=environment, **options)

    def assert_same_on_one_core(self, *words, **options):
        one_core = {min(os.sched_getaffinity(0))}
        alone = ToolTest.prep(self, *words, preexec_fn=lambda: os.sched_setaffinity(0, one_core),
                              **options)
        shared = self.prep(*words, **options)
        self.assertEqual((shared.stdout, shared.stderr), (alone.stdout, alone.stderr))


@needs_sampling
class Recording(RecordingTest):
    def test_several_lanes(self):
        self.prec("--threads", 3, "-g", "-e", MEMORY_EVENTS, self.family(), 400)
        self.assertTrue(self.spinners())

    def test_off_cpu_with_a_filter(self):
        self.prec(*CLOCK, "-g", "--off-cpu", "--filter", "comm == sleeper && uid >= 0",
                  self.compile("recording/sleeper.c"), "naps")
        self.assertGreater(self.total(), 0)

    @needs_all_cpus
    def test_all_cpus_with_a_filter(self):
        self.prec("-a", "--threads", 2, "-e", MEMORY_EVENTS, "--filter", "comm == family",
                  self.family(), 400)
        self.assertEqual(self.spinners(), {"spin_in_main"})

    def test_an_output_that_fails(self):
        prec = self.start(PREC, "--threads", 2, *CLOCK, "-o", "-", self.family(), 700,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        os.read(prec.stdout.fileno(), 1)
        prec.stdout.close()
        self.assertEqual(prec.wait(TIMEOUT), 125, prec.stderr.read())

    def test_the_live_view(self):
        done = self.prep("--top", "--stdio", "--delay", 0.05, "--", *CLOCK, self.family(), 400)
        self.assertIn("spin_in_main", done.stdout)
        self.assertNotIn("ThreadSanitizer", done.stderr)


@needs_sampling
class Callers(OnManyCores):
    def test_callers_in_a_binary_with_no_samples(self):
        self.prec("-F", 999, "-e", f"{MEMORY_EVENTS}:u", self.compile("callbacks.c"))
        self.assert_same_on_one_core("--data-type")


class Loading(OnManyCores, PerfFileTest):
    def test_prec_data(self):
        batches = [[made.Sample(f"f{n}", pid=n % 7, time=batch, callers=("main", f"g{batch}"))
                    for n in range(200)] for batch in range(60)]
        chunks = made.chunks(batches)
        for number, kind in (9, made.BATCH), (20, made.PACK), (40, made.EXCERPT):
            chunks[number] = made.chunk(kind, number, b"\xff")
        self.write(made.file_header() + b"".join(chunks), "prec.data")
        self.assert_same_on_one_core("--sort", "pid,sym", "--children", "--header", status=3)
        self.prep("--convert", "copy.data", status=3)

    def test_replays(self):
        batches = [[made.Sample(tid=1 + n % 2, cpu=n % 2, event=n % 2, time=n, address=1 << 40)
                    for n in range(first, first + 200)] for first in range(0, 12000, 200)]
        self.write(made.recording(*batches, events=("cycles", "mem-stores")), "prec.data")
        self.assertIn("sharing: line", self.prep("--contention").stdout)
        self.assert_same_on_one_core("--contention")

    def test_perf_data(self):
        program = self.build()
        round_ = [perf.sample(self.at[name], time=time) for time in range(1, 500)
                  for name in ("read_left", "read_right")]
        self.write_run(program, [*round_, perf.END_OF_ROUND] * 350)
        self.assertGreater((self.folder / "perf.data").stat().st_size, 16 << 20)
        self.assert_same_on_one_core("--sort", "pid,sym,member")

    def test_the_debug_info_of_several_binaries(self):
        records = [perf.comm("pair")]
        for number in range(4):
            build_id, shift = f"{number + 1:02x}" * 20, number << 24
            program = self.build(build_id, f"pair{number}")
            self.run_tool("objcopy", "--compress-debug-sections=zlib", program)
            records += [perf.mapping(program, build_id, start=perf.BASE + shift),
                        perf.sample(self.at["read_inlined"] + shift, callers=[])]
        self.write(perf.file_form(records, [LOADS._replace(stacks=True)]))
        self.assertIn("struct pair", self.prep("--data-type").stdout)
        self.assert_same_on_one_core("--data-type")
        self.assert_same_on_one_core("--sort", "dso,srcline", "-g")
