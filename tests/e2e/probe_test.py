"""What the tests of stacks and symbols share: workloads that take an exact number of samples."""

import re
import subprocess

from harness import TIMEOUT
from recording_test import RecordingTest

PROBE = ("-e", "mem:0x100000000/8:w:u")  # as in workloads/probe.h
BREAKPOINTS = 4  # that a CPU has
AS_WRITTEN = ("-fno-optimize-sibling-calls", "-fno-ipa-icf", "-fomit-frame-pointer")


def tail(stack, first="main"):
    """Leaves out the C library's start-up, whose names depend on its debug info."""
    return list(stack[stack.index(first):] if first in stack else stack)


class ProbeTest(RecordingTest):
    def setUp(self):
        super().setUp()
        self.skip_without_breakpoints()

    def build(self, source, *flags, **options):
        return self.compile(source, *AS_WRITTEN, *flags, **options)

    def named(self, function, *flags, name="app"):
        return self.build("symbols/named.c", f"-DNAME={function}", *flags, name=name)

    def split(self, program):
        """Strips a program, and returns its debug file, which nothing leads to."""
        debug_file = self.folder / f"{program.name}.split"
        self.run_tool("objcopy", "--only-keep-debug", program, debug_file)
        self.run_tool("strip", program)
        return debug_file

    def place(self, file, path, root="root"):
        """Moves a file to where --symfs finds it as `path`."""
        target = self.folder / root / str(path).lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        return file.rename(target)

    def stacks(self, *words, **options):
        """Maps each stack, outermost frame first and without the command, to its period."""
        found = {}
        for line in self.prep("--format", "folded", *words, **options).stdout.splitlines():
            frames, period = line.rsplit(" ", 1)
            stack = tuple(frames.split(";")[1:])
            found[stack] = found.get(stack, 0) + int(period)
        return found

    def only_stack(self, *words):
        stacks = self.stacks(*words)
        self.assertEqual(list(stacks.values()), [1], stacks)
        return list(*stacks)

    def stacks_at_each_instruction(self, program, function, *words, how):
        code = self.run_tool("objdump", "-d", f"--disassemble={function}", program).stdout
        addresses = re.findall(r"^ +(\w+):\t.*\t", code, re.MULTILINE)
        stacks = set()
        for first in range(0, len(addresses), BREAKPOINTS):
            events = [f"mem:0x{address}:x" for address in addresses[first:first + BREAKPOINTS]]
            self.prec(*how, "-e", ",".join(events), program, *words)
            for event in range(len(events)):
                stacks |= set(self.stacks("--no-inline", "--group-sort-idx", event))
        return stacks

    def start_paused(self, *words):
        """Records a workload that prints a line and waits. Returns prec and that line."""
        prec = self.start_recording(
            "-q", *PROBE, *words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return prec, prec.stdout.readline()

    def resume(self, prec):
        """Lets the workload hit the probe, and keeps it alive until prec has dealt with that."""
        prec.stdin.write("\n")
        prec.stdin.flush()
        self.wait_for_samples()

    def finish(self, prec):
        prec.stdin.close()
        self.assertEqual(prec.wait(TIMEOUT), 0)
