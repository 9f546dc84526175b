"""PLT stubs get their names, and are unwound, whatever the linker and its layout."""

import re

from harness import needs_sampling
from probe_test import ProbeTest, tail

IBT = {"bfd": "-Wl,-z,ibtplt", "lld": "-Wl,-z,force-ibt", "mold": "-Wl,-z,ibt"}


@needs_sampling
class Stubs(ProbeTest):
    def disassembly(self, program, *words):
        return self.run_tool("objdump", "-d", "--no-show-raw-insn", *words, program).stdout

    def record_at(self, program, addresses):
        events = ",".join(f"mem:0x{address}:x" for address in addresses)
        self.prec("-g", "-e", events, program)

    def builds(self):
        for linker, ibt in IBT.items():
            for flags in ["-Wl,-z,lazy"], ["-Wl,-z,now"], ["-fcf-protection", ibt, "-Wl,-z,lazy"]:
                yield (linker, flags), self.build(
                    "symbols/stubs.c", "-no-pie", "-O0", f"-fuse-ld={linker}", *flags)

    def test_each_stub_has_its_name_and_its_caller(self):
        for build, program in self.builds():
            with self.subTest(build):
                code = self.disassembly(program, "--disassemble=call_stubs")
                self.record_at(program, re.findall(r"call +(\w+)", code))
                self.assertEqual(self.counts("sym"), {"getppid@plt": 2, "getuid@plt": 3})
                (stack,) = self.stacks()
                self.assertEqual(stack[0], "_start")
                self.assertEqual(tail(stack), ["main", "call_stubs", "getppid@plt"])

    def test_the_steps_of_lazy_binding_are_unwound(self):
        for linker in IBT:
            program = self.build("symbols/stubs.c", "-no-pie", f"-fuse-ld={linker}", "-Wl,-z,lazy")
            code = self.disassembly(program, "-j", ".plt")
            addresses = re.findall(r"^ +(\w+):\t(?:push|jmp|mov|endbr)", code, re.MULTILINE)
            callers = set()
            for first in range(0, len(addresses), 4):
                self.record_at(program, addresses[first:first + 4])
                for event in range(len(addresses[first:first + 4])):
                    stacks = self.stacks("--group-sort-idx", event)
                    callers |= {(stack[0], stack[-2]) for stack in stacks}
            with self.subTest(linker):
                self.assertEqual(callers - {("_start", "_start")}, {("_start", "call_stubs")})

    def test_with_no_section_headers(self):
        for build, program in self.builds():
            with self.subTest(build):
                code = self.disassembly(program, "--disassemble=call_stubs")
                self.drop_section_headers(program)
                self.record_at(program, re.findall(r"call +(\w+)", code))
                self.assertEqual(self.counts("sym"), {"getppid@plt": 2, "getuid@plt": 3})

    def test_a_stripped_program_keeps_the_names_of_its_stubs(self):
        program = self.build("symbols/stubs.c", "-no-pie", "-O0")
        code = self.disassembly(program, "--disassemble=call_stubs")
        self.split(program)
        self.record_at(program, re.findall(r"call +(\w+)", code))
        self.assertEqual(self.counts("sym"), {"getppid@plt": 2, "getuid@plt": 3})
