"""Modules and BPF programs have their names, whenever they were loaded."""

from guest_test import GuestTest
from harness import MEMORY_EVENTS
from test_members import instructions_of

BUSY_DISK = "for i in $(seq 10); do dd if=/dev/zero of=/dev/ram0 bs=4k count=512 oflag=direct; done"


class LoadedCode(GuestTest):
    def functions(self, dso):
        rows = self.guest_report("--flat --sort dso,sym")["rows"]
        return {row["keys"]["sym"] for row in rows if row["keys"]["dso"] == dso}

    def programs(self):
        return {name.split("_", 3)[-1] for name in self.functions("[bpf]")}

    def test_a_module_that_is_loaded_while_recording_has_names_code_and_types(self):
        self.pose_as_known_cpu()
        self.addCleanup(self.guest.run, "rmmod brd")
        self.shell(f"prec -F 999 -e '{MEMORY_EVENTS}' sh -c "
                   f"'system_calls 200; insmod /modules/brd.ko; {BUSY_DISK}'")
        self.assertTrue(any(name.startswith("brd_") for name in self.functions("[brd]")))
        members = {each.get("member", "").split(".")[0]
                   for each in instructions_of(self.guest_report("--annotate"), "[brd]")}
        self.assertTrue(members & {"struct bio", "struct brd_device"}, members)

    def test_programs_that_come_and_go_while_recording(self):
        self.shell("prec -F 999 sh -c 'bpf_spinner first; bpf_spinner second'")
        self.assertEqual(self.programs(), {"first", "second"})

    def test_a_program_that_was_there_before(self):
        self.shell("""mkfifo in out
            bpf_spinner earlier wait <>in 1<>out & read line <out
            prec -F 999 -a sh -c 'echo >in; read line <out'
            echo >in; wait $!""")
        self.assertEqual(self.programs(), {"earlier"})
