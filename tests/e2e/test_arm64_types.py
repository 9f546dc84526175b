"""Types and annotation of arm64 code, from a made-up perf.data. No emulator is needed."""

import re

import exact_cases as exact
import made_perf_file as made
from harness import WORKLOADS
from perf_file_test import BUILD_ID, PerfFileTest

FAULTS = made.Event("page-faults", config=made.PAGE_FAULTS)


class Arm64Types(PerfFileTest):
    def build(self, *flags):
        return self.compile("arm64_forms.c", "--target=aarch64-linux-gnu", "-fuse-ld=lld",
                            "-nostdlib", "-fPIC", "-shared", "-Wl,-z,separate-code",
                            f"-Wl,--build-id=0x{BUILD_ID}", *flags, compiler="clang")

    def fault_everywhere(self, *flags):
        program = self.build(*flags)
        symbols = re.findall(r"(?m)^(\w+) (\w+) T ", self.run_tool("nm", "-S", program).stdout)
        self.write_run(program, [made.sample(made.BASE + int(start, 16) + offset)
                                 for start, size in symbols
                                 for offset in range(0, int(size, 16), 4)],
                       events=[FAULTS], more={6: made.string("aarch64")})

    def test_each_form_gets_its_member(self):
        for flags in ["-march=armv8-a", "-mno-outline-atomics"], ["-march=armv8.3-a"]:
            self.fault_everywhere(*flags, "-mbranch-protection=standard")
            rows = self.report("--flat", "--sort", "sym,member")["rows"]
            for case in exact.cases_in([WORKLOADS / "arm64_forms.c"]):
                with self.subTest(case.name, flags=flags):
                    labels = {row["keys"]["member"] for row in rows
                              if row["keys"]["sym"] == case.name}
                    self.assertIn(case.expected[0], labels)
                    self.assertNotIn("(unresolved)", labels)

    def test_an_outlined_atomic_is_typed_by_the_caller_in_perfs_stack(self):
        program = self.build("-march=armv8.3-a")
        listing = self.run_tool("llvm-objdump", "-d", program).stdout
        call, routine = re.search(r"(\w+):.*\tbl\t0x(\w+) <add_anywhere>", listing).groups()
        sample = made.sample(made.BASE + int(routine, 16), callers=[made.BASE + int(call, 16) + 4])
        self.write_run(program, [sample], more={6: made.string("aarch64")},
                       events=[made.Event("page-faults", config=made.PAGE_FAULTS, stacks=True)])
        self.assertEqual(self.counts("member"), {"struct order.holds": 1})

    def test_annotation_has_newer_instructions_and_names_stubs(self):
        self.fault_everywhere("-march=armv8.3-a")
        text = self.prep("--annotate", "--no-fold").stdout
        self.assertRegex(text, r"ldaddal w\d+, w\d+, \[x\d+\] +# struct order.holds")
        self.assertRegex(text, r"bl +#0x\w+ <elsewhere>")
        self.assertIn("via jump table of after_jump_table", text)
        done = self.prep("--annotate", "--no-fold", "-M", "intel")
        self.assertEqual(done.stdout, text)
        self.assertIn("only x86-64 has Intel syntax", done.stderr)
