"""Kernel struct members are named from /proc/kcore and BTF alone."""

import collections
import re
import sys

from guest_test import KERNEL, GuestTest
from harness import MEMORY_EVENTS, samples_by

KERNEL_NAME = "[kernel.kallsyms]"
TIMER_RUN = f"prec -F 999 -e '{MEMORY_EVENTS}' system_calls 1500"


def instructions_of(report, dso=KERNEL_NAME):
    return [instruction for function in report["functions"] if function["dso"] == dso
            for instruction in function["instructions"]]


class KnownMembers(GuestTest):
    """A breakpoint is set on a member. The BTF has no such globals, so only the code can tell."""

    def setUp(self):
        super().setUp()
        (self.folder / "vmlinux").write_bytes(KERNEL.elf())

    def address_of(self, variable, struct, member):
        start = self.shell(f"grep -w {variable} /proc/kallsyms").stdout.split()[0]
        layout = self.run_tool("pahole", "-F", "btf", "-C", struct, "vmlinux").stdout
        offset = re.search(rf"^\t\S.*\b{member}\b.*;\s*/\*\s*(\d+)", layout, re.M)
        return int(start, 16) + int(offset[1])

    def check(self, variable, struct, member):
        address = self.address_of(variable, struct, member)
        self.shell(f"prec -e mem:{address:#x}/4:rw system_calls 100")
        counts = samples_by(self.guest_report("--sort member"), "member")
        typed = {label: count for label, count in counts.items() if not label.startswith("(")}
        self.assertEqual(set(typed), {f"struct {struct}.{member}"}, counts)
        self.assertGreaterEqual(sum(typed.values()), 5, counts)

    def test_a_member_of_an_argument(self):
        self.check("init_pid_ns", "pid_namespace", "pid_allocated")

    def test_a_member_that_is_reached_from_the_current_task(self):
        self.check("init_ipc_ns", "ipc_namespace", "shm_tot")

    def test_a_member_that_is_only_read(self):
        self.check("init_ipc_ns", "ipc_namespace", "shm_ctlmni")


class SampledCode(GuestTest):
    def setUp(self):
        super().setUp()
        self.pose_as_known_cpu()

    def test_each_file_of_a_series_has_the_code_that_it_needs(self):
        self.shell(TIMER_RUN.replace("prec", "prec --switch-output=500ms"))
        parts = self.shell("ls prec.data.*").stdout.split()
        self.shell(f"cp {parts[-2]} prec.data")
        self.assertGreater(len(parts), 2)
        functions = [function for function in self.guest_report("--annotate")["functions"]
                     if function["dso"] == KERNEL_NAME]
        with_code = [function for function in functions if function["instructions"]]
        self.assertGreater(len(with_code), 0.9 * len(functions))

    def test_the_timer_steps_back_and_most_memory_instructions_get_a_type(self):
        self.shell(TIMER_RUN)
        table = self.guest_report("--sort dso")
        loads, stores, _ = next(row["samples"] for row in table["rows"]
                                if row["keys"]["dso"] == KERNEL_NAME)
        self.assertTrue(loads and stores)
        report = self.guest_report("--annotate")
        outcomes = collections.Counter(
            "member" if "." in each.get("member", "").split(", via")[0]
            else "type" if "type" in each else each["untyped"]
            for each in instructions_of(report) if "type" in each or "untyped" in each)
        total = sum(outcomes.values()) - outcomes["stack"]
        typed = outcomes["member"] + outcomes["type"]
        functions = sum(function["dso"] == KERNEL_NAME for function in report["functions"])
        print(f"\n{KERNEL.image.name}: {functions} functions have {total} memory instructions, "
              f"besides {outcomes['stack']} on the stack: {typed / total:.1%} typed, "
              f"{outcomes['member'] / total:.1%} with a member", file=sys.stderr)
        self.assertGreater(typed / total, 0.5, outcomes)

    def test_a_tick_that_waited_for_interrupts_to_be_turned_on_blames_no_access(self):
        self.shell(TIMER_RUN)
        function, = self.guest_report("--annotate=_raw_spin_unlock_irqrestore")["functions"]
        self.assertGreater(function["samples"][2], 10)
        # Now and then, one truly falls in the few instructions that follow.
        blamed = sum(max(each["samples"]) for each in function["instructions"])
        self.assertLess(blamed, function["samples"][2] / 3)

    def test_a_page_fault_in_the_kernel_is_on_the_instruction_that_copies(self):
        self.shell("prec -e page-faults:k -c 1 system_calls 200")
        busiest = max(instructions_of(self.guest_report("--annotate")),
                      key=lambda instruction: instruction["samples"][0])
        self.assertGreaterEqual(busiest["samples"][0], 200)
        self.assertIn("(%rdi)", busiest["text"])


class Carrying(GuestTest):
    def members(self, report):
        return {each["member"] for each in instructions_of(report) if "member" in each}

    def setUp(self):
        super().setUp()
        address = self.shell("grep -w vfs_write /proc/kallsyms").stdout.split()[0]
        self.record = f"prec -e mem:0x{address}:x"

    def test_only_the_owner_can_read_the_recording_and_needs_no_privilege(self):
        self.shell(f"umask 0; {self.record} system_calls 10; prep --pack packed")
        self.assertEqual(self.shell("stat -c %a prec.data packed").stdout.split(), ["600"] * 2)
        self.shell("chown 65534 prec.data")
        self.assertIn("struct file.f_mode",
                      self.members(self.guest_report("--annotate", as_user=True)))

    def test_a_killed_recording_has_its_code(self):
        self.shell(f"""{self.record} system_calls 1000000 & recorder=$!
            until prep --stdio 2>&1 | grep -q vfs_write; do sleep 0.2; done
            kill -9 $recorder $(cat /proc/$recorder/task/*/children)""")
        self.assertIn("# struct file.f_mode",
                      self.shell("prep --annotate --no-fold", status=3).stdout)

    def test_another_machine_needs_a_pack_for_the_types_but_not_for_the_code(self):
        self.shell(f"{self.record} system_calls 10; prep --pack packed")
        inside = self.guest_report("--annotate")
        self.assertIn("struct file.f_mode", self.members(inside))
        self.assertEqual(self.report(self.fetch("packed"), "--annotate")["functions"],
                         inside["functions"])
        outside = self.report(self.fetch("prec.data"), "--annotate")
        self.assertEqual([each["text"] for each in instructions_of(outside)],
                         [each["text"] for each in instructions_of(inside)])
        self.assertEqual(self.members(outside), set())
