"""What the tests on made-up perf recordings share: a program to put the samples in."""

import os

import made_perf_file as made
from harness import ToolTest, samples_by

BUILD_ID = "0123456789abcdef0123456789abcdef01234567"
OTHER_BUILD_ID = "fe" * 20
LOADS = made.Event("mem-loads", made.RAW, 0x1CD, precise=2)
STORES = made.Event("mem-stores", made.RAW, 0x82D0, precise=2)
IBS = made.Event("ibs_op//", 11)


class PerfFileTest(ToolTest):
    def run_tool(self, *words, **options):
        options.setdefault("env", {**os.environ, "HOME": str(self.folder)})
        return super().run_tool(*words, **options)

    def build(self, build_id=BUILD_ID, name="pair", flags=()):
        """Also sets `at`, the address of each function in memory."""
        program = self.compile("recording/pair.c", "-fPIE", "-pie", "-fcf-protection=none",
                               f"-Wl,--build-id=0x{build_id}", *flags, name=name)
        symbols = map(str.split, self.run_tool("nm", "--defined-only", program).stdout.splitlines())
        self.at = {symbol: made.BASE + int(address, 16) for address, _, symbol in symbols}
        return program

    def write(self, contents, name="perf.data"):
        (self.folder / name).write_bytes(contents)

    def write_run(self, program, samples, name="perf.data", build_id=BUILD_ID, **description):
        self.write(made.file_form([made.comm("pair"), made.mapping(program), *samples],
                                  build_ids=[made.build_id_entry(program, build_id)],
                                  **description), name)

    def counts(self, key, *words, **options):
        return samples_by(self.report("--sort", key, *words, **options), key)


class KnownFramesTest(PerfFileTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("stacks/frames.s", "-nostdlib", "-static-pie",
                                    f"-Wl,--build-id=0x{BUILD_ID}")
        symbols = map(str.split, self.run_tool("nm", self.program).stdout.splitlines())
        self.at = {name: made.BASE + int(address, 16) for address, _, name in symbols}
        self.run_tool("strip", "-w", "-N", "after_*", "-N", "in_*", self.program)
