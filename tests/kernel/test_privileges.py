"""What an ordinary user is told, at Debian's own kernel.perf_event_paranoid and below it."""

from guest_test import GuestTest
from harness import MEMORY_EVENTS

PARANOID = "kernel.perf_event_paranoid"


class Privileges(GuestTest):
    def test_at_level_3_all_cpus_are_refused_and_the_message_has_the_remedy(self):
        self.set_sysctl(PARANOID, 3)
        refusal = self.shell("prec -a true", status=125, as_user=True).stderr
        self.assertIn(f"prec: cannot record: {PARANOID} is 3\n", refusal)
        self.assertIn(f"sudo sysctl {PARANOID}=2", refusal)
        self.assertIn("CAP_PERFMON may not be enough", refusal)
        self.assertEqual(self.shell("ls").stdout, "")
        self.assertIn(f"no: {PARANOID} is 3", self.shell("prec --check", as_user=True).stdout)
        self.shell("prec -o root.data true")

    def test_at_level_3_a_command_is_sampled_by_ptrace_and_does_not_notice(self):
        self.set_sysctl(PARANOID, 3)
        self.assertEqual(self.shell("prec waits 500", as_user=True).stdout, "ready\nwhole\n")
        self.shell("prec -g family 500", as_user=True)
        stacks = self.shell("prep --format folded", as_user=True).stdout
        for function in "spin_in_main", "spin_in_thread", "spin_in_child":
            self.assertIn(function, stacks)

    def test_the_remedy_works(self):
        self.set_sysctl(PARANOID, 2)
        self.assertIn("recording user space only", self.shell("prec true", as_user=True).stderr)

    def test_at_level_1_the_kernel_has_names_but_no_code(self):
        self.pose_as_known_cpu()
        self.set_sysctl(PARANOID, 1)
        reason = "/proc/kcore is for root only"
        self.assertRegex(self.shell("prec --check", as_user=True).stdout,
                         f"Kernel code +no: {reason}")
        self.shell(f"prec -F 999 -e '{MEMORY_EVENTS}' system_calls 300", as_user=True)
        for view in "--stdio", "--data-type", "--annotate":
            with self.subTest(view):
                self.assertIn(reason, self.shell(f"prep {view}", as_user=True).stdout)
        rows = self.guest_report("--flat --sort dso,sym", as_user=True)["rows"]
        kernel = [row for row in rows if row["keys"]["dso"] == "[kernel.kallsyms]"]
        self.assertGreater(len(kernel), 10)
        self.assertEqual({tuple(row["samples"][:2]) for row in kernel}, {(0, 0)})
