"""Records in an emulated arm64 machine, and reports here. `./dev arm64` runs it.

PREC_CROSS_BUILD names the folder that has the guest's kernel and root.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from arm64_machine import run_in_guest
from harness import WORKLOADS, ToolTest, all_members, samples_by

CROSS_BUILD = Path(os.environ["PREC_CROSS_BUILD"]).resolve()
SYSROOT = CROSS_BUILD / "sysroot"
COMMON = f"-o $0 -O2 -g -pthread -D_GNU_SOURCE -fno-optimize-sibling-calls -I{WORKLOADS}"
GCC = f"aarch64-linux-gnu-gcc --sysroot={SYSROOT} {COMMON}"
CLANG = f"clang --target=aarch64-linux-gnu {COMMON}"
MUSL = SYSROOT / "usr/lib/aarch64-linux-musl"
C, GO = WORKLOADS / "stacks/lineage.c", WORKLOADS / "stacks/lineage.go"
OMIT, SIGN = "-fomit-frame-pointer", "-mbranch-protection=standard"
NO_TABLES = "-fno-asynchronous-unwind-tables -fno-unwind-tables"
# Shell commands, whose $0 is the name.
PROGRAMS = {
    "gcc": f"{GCC} {OMIT} {C}",
    "gcc_signed": f"{GCC} {OMIT} {SIGN} {C}",
    "gcc_linked": f"{GCC} {SIGN} {C}",
    "clang": f"{CLANG} {OMIT} {SIGN} {C}",
    "clang_linked": f"{CLANG} {C}",
    "debug_frame": f"{GCC} {OMIT} {NO_TABLES} {C}",
    "no_tables": f"{GCC} {OMIT} {NO_TABLES} -g0 {C}",
    "musl": f"{GCC} {OMIT} -static -nostdlib -nostdinc -I{SYSROOT}/usr/include/aarch64-linux-musl "
            f"{MUSL}/crt1.o {MUSL}/crti.o {C} {MUSL}/libc.a -lgcc {MUSL}/crtn.o",
    "go": f"go build -o $0 {GO}",
    "go_stripped": f"go build -ldflags=-s -o $0 {GO}",
    "fresh_pages": f"{GCC} -fno-builtin {WORKLOADS}/stacks/fresh_pages.c",
}
UNWOUND = [name for name in PROGRAMS if name != "fresh_pages"]
CHAINED = ["gcc_linked", "clang_linked", "go", "gcc"]
TIMER = "-e cpu-clock:u -F 7919"
SCRIPT = f"""
exec 2>errors.txt
for name in {' '.join(UNWOUND)}; do prec -g {TIMER} -o $name.data ./$name 200; done
for name in {' '.join(CHAINED)}; do prec --call-graph fp {TIMER} -o $name.fp.data ./$name 100; done
prec -g --sampler ptrace -F 500 -o traced.data ./gcc_signed 1500
prec -g -e cpu-clock:u --off-cpu -o waits.data ./gcc_signed 20
prec -e page-faults:u -c 1 -o faults.data ./fresh_pages
prec -e mem:0x100000000/8:w:u -o watched.data ./fresh_pages
prec -e '{{mem-loads,mem-stores}}' -o memory.data ./gcc 100
perf record -q {TIMER} --call-graph dwarf,8192 -o perf.data ./gcc_signed 100
perf record -q {TIMER} -g -o perf.fp.data ./gcc_linked 100
perf record -q -e page-faults:u -c 1 -d -o perf.faults.data ./fresh_pages
prep faults.data --pack packed.data
prep gcc.data --format folded >folded.txt
prep faults.data --data-type >types.txt
"""
# With a clock that counts instructions, a tick may land on any, however busy this machine is.
MACHINE = "-cpu max,pauth-impdef=on,sve=off -icount shift=3,sleep=off".split()
OWN = re.compile(r"(main\.)?(main|(nest|sort|ask|interrupt|thread|allocate)(_\w+)?)(\.\w+\.\d+)?")

folder = Path(tempfile.mkdtemp(prefix="prec-arm64-"))


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, folder)
    for name, command in PROGRAMS.items():
        subprocess.run(["sh", "-c", command, name], check=True, cwd=folder,
                       env={**os.environ, "GOARCH": "arm64"})
    run_in_guest(CROSS_BUILD, folder, SCRIPT, *MACHINE)
    print((folder / "errors.txt").read_text())


def has_true_lineage(stack):
    """The workload's own functions must be just those that the innermost one's name gives."""
    names = [match[2] for match in map(OWN.fullmatch, stack)
             if match and match[2] != "thread_start"]
    if not names:
        return True
    parts = [] if names[-1] == "main" else names[-1].split("_")
    way = ["_".join(parts[:count + 1]) for count in range(len(parts))]
    return names == (way if parts[:1] == ["thread"] else ["main", *way])


class GuestTest(ToolTest):
    def setUp(self):
        super().setUp()
        (self.folder / "lib").symlink_to(CROSS_BUILD / "guest/lib")
        (self.folder / folder.relative_to("/")).parent.mkdir(parents=True)
        (self.folder / folder.relative_to("/")).symlink_to(folder)

    def prep(self, *words, **options):
        return super().prep("--symfs", self.folder, *words, cwd=folder, **options)


class Stacks(GuestTest):
    def check(self, name, least_whole):
        lines = self.prep(f"{name}.data", "--format", "folded", "--no-inline").stdout.splitlines()
        periods = {tuple(frames.split(";")[1:]): int(period)
                   for frames, period in (line.rsplit(" ", 1) for line in lines)}
        whole = [stack for stack in periods if stack[0] != "[cut]"]
        share = sum(map(periods.get, whole)) / sum(periods.values())
        print(f"{name}: {share:.2%} whole, in {len(whole)} different stacks")
        with self.subTest(name):
            self.assertEqual([stack for stack in whole if not has_true_lineage(stack)], [])
            self.assertGreaterEqual(share, least_whole, set(periods) - set(whole))
        return whole

    def test_unwinding_needs_no_frame_pointers(self):
        for name in *UNWOUND, "traced":
            whole = self.check(name, 0.97 if name.startswith("go") else 0.99)
            self.assertIn("nest_large_leaf", {stack[-1].split(".")[-1] for stack in whole})

    def test_a_wait_has_its_stack(self):
        waits = self.prep("waits.data", "--format", "folded", "--group-sort-idx", 1).stdout
        self.assertRegex(waits, r"(?m)^gcc_signed;_start;.*;main;")

    def test_frame_pointers(self):
        """Signal frames are too large for the copy, and old Go doesn't move its links."""
        for name, least_whole in ("gcc_linked", 0.8), ("clang_linked", 0.8), ("go", 0.3):
            self.check(f"{name}.fp", least_whole)

    def test_a_chain_through_code_with_no_frame_pointers_is_marked(self):
        self.check("gcc.fp", 0)

    def test_perfs_stacks(self):
        """Its vDSO stays behind, and with that the way through signal frames."""
        self.check("perf", 0.8)
        self.check("perf.fp", 0.7)

    def test_both_machines_report_the_same(self):
        self.assertEqual(self.prep("gcc.data", "--format", "folded").stdout,
                         (folder / "folded.txt").read_text())
        self.assertEqual(self.prep("faults.data", "--data-type").stdout,
                         (folder / "types.txt").read_text())


class Members(GuestTest):
    def members(self, name):
        return {path for type in self.report(name, "--data-type")["types"]
                if type["name"] == "struct pages"
                for path, member in all_members(type) if sum(member["samples"])}

    def test_faults_have_members_even_inside_memcpy(self):
        for name in "faults.data", "packed.data":
            self.assertEqual(self.members(name), {"stored", "copied"}, name)

    def test_a_watchpoint_names_its_own_instruction(self):
        self.assertEqual(self.members("watched.data"), {"stored"})

    def test_perfs_recording_has_members_and_a_listing(self):
        self.assertIn("stored", self.members("perf.faults.data"))
        self.assertRegex(self.prep("perf.faults.data", "--annotate=store").stdout,
                         r"str\s+x\d+, \[x\d+.*struct pages.*stored")

    def test_the_timer_gives_memory_events_and_tells_why_the_kernel_has_none(self):
        self.assertIn("nest_grow", samples_by(self.report("memory.data", "--sort", "sym"), "sym"))
        self.assertIn("only an x86-64 kernel's code", self.prep("memory.data").stdout)
