"""Kernel samples, as far as a host can show. tests/kernel has the tests in a real kernel."""

import struct
import subprocess
from pathlib import Path

import made_perf_file as made
from harness import MEMORY_EVENTS, ToolTest, needs_kernel, needs_root, samples_by
from perf_file_test import BUILD_ID, OTHER_BUILD_ID, PerfFileTest

KERNEL_NAME = "[kernel.kallsyms]"
LINKED_AT = 0xFFFFFFFF81000000
SLIDE = 0x1A00000
PROGRAM_AT = 0xFFFFFFFFC0001000


def kernel_symbol(name, start, size, time, removed=False):
    body = made.words(start) + struct.pack("<IHH", size, 1, removed) + made.padded(name)
    return made.record(17, body + made.task(0) + made.words(time, 0, 1), made.KERNEL)


class WithVmlinux(PerfFileTest):
    def setUp(self):
        super().setUp()
        self.vmlinux = self.build_kernel(BUILD_ID, "vmlinux")

    def build_kernel(self, build_id, name):
        path = self.compile(
            "kernel/tiny_kernel.c", "-mcmodel=kernel", "-fno-pie", "-no-pie", "-nostdlib",
            "-static", "-pg", "-mfentry", "-fcf-protection=none", "-fno-toplevel-reorder",
            f"-Wl,--build-id=0x{build_id},-Ttext={LINKED_AT:#x},-e,_text",
            "-Wl,-u,__start___jump_table,-u,__stop___jump_table", name=name)
        symbols = map(str.split, self.run_tool("nm", "--defined-only", path).stdout.splitlines())
        self.at = {symbol: int(address, 16) + SLIDE for address, _, symbol in symbols}
        return path

    def sample_at(self, label, offset=0, exact=False):
        event = made.Event("loads", made.RAW, 1, precise=2) if exact else made.Event()
        sample = made.sample(self.at[f"at_{label}"] + offset,
                             misc=made.KERNEL | exact * made.EXACT_IP)
        self.write(made.file_form([made.kernel_mapping(LINKED_AT + SLIDE), sample], events=[event],
                                  build_ids=[made.build_id_entry(KERNEL_NAME, BUILD_ID)]))

    def member_at(self, *place, **options):
        self.sample_at(*place, **options)
        member, = self.counts("member", "--vmlinux", self.vmlinux)
        return member

    def test_a_sample_gets_its_function_line_and_member_wherever_kaslr_put_it(self):
        self.assertEqual(self.member_at("plain"), "struct file.count")
        self.assertEqual(self.counts("sym", "--vmlinux", self.vmlinux), {"plain": 1})
        self.assertRegex(*self.counts("srcline", "--vmlinux", self.vmlinux), "^tiny_kernel.c:")

    def test_nothing_is_said_of_code_that_may_have_been_patched(self):
        self.assertEqual(self.member_at("after_patch"), "(ambiguous)")
        self.assertEqual(self.member_at("patch", offset=1), "(ambiguous)")
        self.assertEqual(self.member_at("patch", exact=True), "(ambiguous)")
        self.assertEqual(self.member_at("after_thunk"), "(ambiguous)")
        self.assertEqual(self.member_at("beyond_patch"), "struct file.next")
        self.assertIn("(patched at boot)",
                      self.prep("--annotate", "--vmlinux", self.vmlinux).stdout)

    def test_a_tick_just_after_interrupts_are_turned_on_blames_nothing(self):
        self.assertEqual(self.member_at("after_sti"), "(ambiguous)")
        self.assertEqual(self.member_at("after_sti", offset=-4, exact=True), "struct file.count")

    def test_the_tables_tell_how_code_is_reached(self):
        self.assertEqual(self.member_at("fixup"), "(ambiguous)")
        self.assertEqual(self.member_at("after_warning"), "struct file.next")
        self.assertEqual(self.member_at("switched"), "struct file.count")

    def test_it_is_found_where_distributions_put_it_and_only_if_it_is_the_one(self):
        self.sample_at("plain")
        folder = self.folder / "root/usr/lib/debug/boot"
        folder.mkdir(parents=True)
        self.build_kernel(OTHER_BUILD_ID, folder / "vmlinux-6.1.0")
        self.assertEqual(self.counts("member", "--symfs", "root"), {"(no-code)": 1})
        self.assertIn("--vmlinux", self.prep("--data-type", "--symfs", "root").stdout)
        self.vmlinux.rename(folder / "vmlinux-6.1.0")
        self.assertEqual(self.counts("member", "--symfs", "root"), {"struct file.count": 1})

    def test_a_pack_needs_no_vmlinux(self):
        self.sample_at("plain")
        expected = self.report("--annotate", "--vmlinux", self.vmlinux)
        self.prep("--pack", "pack.data", "--vmlinux", self.vmlinux)
        self.assertEqual(self.report("--annotate", "pack.data"), expected)

    def test_a_file_that_is_not_the_kernel_is_refused(self):
        self.sample_at("plain")
        other = self.build_kernel(OTHER_BUILD_ID, "other")
        self.assertIn(f"is not the recorded kernel: its build-id is {OTHER_BUILD_ID}, "
                      f"not {BUILD_ID}",
                      self.prep("--sort", "cpu", "--vmlinux", other, status=2).stderr)
        self.assertIn("is not the running kernel",
                      self.prec("--vmlinux", other, "touch", "ran", status=125).stderr)
        self.assertFalse((self.folder / "ran").exists())
        self.run_tool("strip", self.vmlinux)
        for path, message in [("missing", "cannot open"), ("perf.data", "not an ELF file"),
                              ("/bin/sh", "not hold the code"), (self.vmlinux, "stripped")]:
            self.assertIn(message, self.prep("--vmlinux", path, status=2).stderr)


class ProgramsInPerfData(PerfFileTest):
    def test_an_address_has_the_name_of_the_program_that_was_there_at_the_time(self):
        def sample(time, offset=8):
            return made.sample(PROGRAM_AT + offset, time=time, misc=made.KERNEL)

        self.write(made.file_form([
            kernel_symbol("bpf_prog_1_first", PROGRAM_AT, 64, 1), sample(2), sample(2, 64),
            kernel_symbol("bpf_prog_1_first", PROGRAM_AT, 64, 3, removed=True), sample(4),
            kernel_symbol("bpf_prog_2_second", PROGRAM_AT, 64, 5), sample(6), sample(7)]))
        self.assertEqual(self.counts("sym"),
                         {"bpf_prog_1_first": 1, "bpf_prog_2_second": 2, "[unknown]": 2})
        self.assertEqual(self.counts("dso"), {"[bpf]": 3, KERNEL_NAME: 2})


@needs_kernel
class WithoutCode(ToolTest):
    def test_kernel_samples_stay_in_other_and_every_view_says_why(self):
        self.prec("--no-kernel-code", "-e", MEMORY_EVENTS, "dd", "if=/dev/zero", "of=/dev/null",
                  "bs=1M", "count=5000")
        loads, stores, other = next(row["samples"] for row in self.report("-s", "dso")["rows"]
                                    if row["keys"]["dso"] == KERNEL_NAME)
        self.assertEqual((loads, stores), (0, 0))
        self.assertGreater(other, 0)
        for view in "--stdio", "--sort=cpu", "--data-type", "--annotate":
            self.assertIn("prec had --no-kernel-code", self.prep(view).stdout, view)

    def test_nothing_is_said_when_the_kernel_was_left_out(self):
        self.prec("--no-kernel-code", "-e", MEMORY_EVENTS + ":u", "dd", "if=/dev/zero",
                  "of=/dev/null", "bs=1", "count=100000")
        self.assertNotIn("kernel's code", self.prep().stdout)


@needs_root
class Programs(ToolTest):
    def setUp(self):
        super().setUp()
        self.spinner = self.compile("kernel/bpf_spinner.c")
        listed = Path("/proc/sys/net/core/bpf_jit_kallsyms")
        if not listed.exists() or listed.read_text() != "1\n":
            self.skipTest("needs a kernel that compiles BPF programs and lists them")
        if self.run_tool(self.spinner, "trial", "wait", status=None).returncode == 77:
            self.skipTest("needs the right to load BPF programs")

    def programs(self):
        return {name.split("_", 3)[-1] for name in samples_by(self.report("-s", "sym"), "sym")
                if name.startswith("bpf_prog_")}

    def test_those_that_come_and_go_while_recording(self):
        self.prec("sh", "-c", f"{self.spinner} first; {self.spinner} second")
        self.assertLessEqual({"first", "second"}, self.programs())

    def test_one_that_was_loaded_before(self):
        spinner = self.start(self.spinner, "earlier", "wait", stdin=subprocess.PIPE,
                             stdout=subprocess.PIPE)
        spinner.stdout.readline()
        self.prec("-p", spinner.pid, "sh", "-c",
                  f"echo >/proc/{spinner.pid}/fd/0; read line </proc/{spinner.pid}/fd/1")
        self.assertIn("earlier", self.programs())
