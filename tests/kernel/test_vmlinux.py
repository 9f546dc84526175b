"""A vmlinux has neither the running kernel's addresses nor its patches, and must agree with it."""

import re
import sys
import unittest

import test_members
from guest_test import VMLINUX, GuestTest
from test_members import TIMER_RUN, instructions_of

needs_vmlinux = unittest.skipUnless(VMLINUX, "needs ./dev test-kernel --vmlinux")
# No access is ever blamed on these, and the kernel swaps them for each other.
FLOW = re.compile(r"(bnd |notrack |cs )*(call|jmp|j[a-z]+ |nop|ret|endbr|xchg +%ax)")


def shape(instruction):
    """KASLR and run-time constants change numbers, and one CPU needs no lock."""
    return re.sub(r"\$?-?\b(0x[0-9a-f]+|\d+)\b|lock |%ds:", "", instruction["text"]).split()


def by_address(report):
    return {each["address"]: each for each in instructions_of(report)}


@needs_vmlinux
class RecordedWithVmlinux(test_members.KnownMembers):
    def shell(self, command, **options):
        return super().shell(command.replace("prec -e", "prec --vmlinux /vmlinux -e"), **options)


@needs_vmlinux
class AgainstKcore(GuestTest):
    def test_what_is_not_known_to_be_patched_is_what_ran_and_has_the_same_member(self):
        self.shell(TIMER_RUN)
        inside = self.guest_report("--annotate")
        running = by_address(inside)
        outside = self.report(self.fetch("prec.data"), "--vmlinux", VMLINUX, "--annotate")
        # To kallsyms, a label in assembly code ends the function.
        ends = {function["instructions"][0]["address"]: function["instructions"][-1]["address"]
                for function in inside["functions"] if function["instructions"]}
        for function in outside["functions"]:
            listed = function["instructions"]
            end = int(ends.get(listed[0]["address"], "0"), 16) if listed else 0
            listed[:] = [each for each in listed if int(each["address"], 16) <= end]
        linked = by_address(outside)
        plain = {address: each for address, each in linked.items()
                 if "patched at boot" not in each["text"] and not FLOW.match(each["text"])}
        self.assertGreater(len(plain), 10000)
        self.assertEqual([(address, each["text"], running.get(address, {}).get("text"))
                          for address, each in plain.items()
                          if address not in running or shape(running[address]) != shape(each)], [])
        both = [(each["member"], running[address]["member"]) for address, each in plain.items()
                if "." in each.get("member", "") and "." in running[address].get("member", "")]
        differing = [pair for pair in both
                     if len({re.findall(r"\w+", label)[-1] for label in pair}) > 1]
        print(f"\nDWARF and BTF both name {len(both)} members, and differ on {len(differing)}",
              file=sys.stderr)
        self.assertLess(len(differing), len(both) / 50, differing)

    def test_the_timer_steps_back(self):
        self.shell(TIMER_RUN.replace("prec", "prec --vmlinux /vmlinux"))
        blamed = [each for each in instructions_of(self.guest_report("--annotate"))
                  if each["samples"][0]]
        self.assertTrue(any("member" in each for each in blamed))
        self.assertEqual([each for each in blamed if "patched" in each["text"]], [])
