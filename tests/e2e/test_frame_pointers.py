"""A chain of frame pointers skips the caller of code that keeps none. That is mended, or marked."""

import os
import re

import made_perf_file as made
import workload_cache
from harness import WORKLOADS, needs_sampling
from perf_file_test import KnownFramesTest
from probe_test import PROBE, ProbeTest, tail

FP = ("--call-graph", "fp")
KEPT = "-fno-omit-frame-pointer"


@needs_sampling
class Recorded(ProbeTest):
    def build_go(self, source, **environment):
        cache = workload_cache.built("go", ["cache"], lambda folder: None)
        self.run_tool("go", "build", "-o", "program", WORKLOADS / source,
                      env={**os.environ, "GOCACHE": str(cache), **environment})
        return self.folder / "program"

    def test_leaves_prologues_and_epilogues_keep_their_callers(self):
        for scene, flags in ("wide", []), ("secret", ["-g0", "-fno-asynchronous-unwind-tables"]):
            program = self.build("stacks/shapes.c", KEPT, "-no-pie", *flags)
            for frames in ["middle"], ["middle", "leaf"]:
                stacks = self.stacks_at_each_instruction(program, frames[-1], scene, 2000, how=FP)
                self.assertEqual([tail(stack) for stack in stacks], [["main", scene, *frames]])
                self.assertNotIn("[cut]", stacks.pop())

    def test_code_with_none_in_the_middle_of_the_chain_is_marked(self):
        summary = self.prec(*PROBE, *FP, self.build("stacks/shapes.c"), "recurse", 100).stderr
        self.assertEqual(self.only_stack()[0], "[cut]")
        self.assertIn("-g needs no frame pointers", summary)

    def test_go_at_each_instruction(self):
        program = self.build_go("stacks/frames.go")
        truth = ["main.main", "main.wide", "main.middle", "main.leaf"]
        for depth in 3, 4:
            stacks = self.stacks_at_each_instruction(program, truth[depth - 1], how=FP)
            self.assertEqual([tail(stack, truth[0]) for stack in stacks if "[cut]" not in stack],
                             [truth[:depth]])

    def test_gos_block_copy(self):
        program = self.build_go("stacks/frames.go")
        code = self.run_tool("objdump", "-d", "--disassemble=main.leaf", program).stdout
        if not (call := re.search(r"call +(\w+) <runtime.duffcopy", code)):
            self.skipTest("this Go copies inline")
        self.prec(*FP, "-e", f"mem:0x{call[1]}:x", program)
        (stack,) = [stack for stack in self.stacks() if "main.leaf" in stack]
        self.assertEqual(stack[1:], ("runtime.main", "main.main", "main.wide", "main.middle",
                                     "main.leaf", "runtime.duffcopy"))

    def test_a_call_from_c_into_go_keeps_its_callers_in_go(self):
        for flags, root, between in [("-O2", r"\[cut\];", ""),
                                     (f"-O2 {KEPT}", "", "c_outer;c_inner;called;crosscall2;")]:
            self.prec("-g", "-e", "cpu-clock:u", self.build_go("stacks/callback.go",
                                                               CGO_CFLAGS=flags))
            stacks = self.stacks("--no-inline", "-S", "main.spin")
            self.assertRegex(";".join(max(stacks, key=stacks.get)),
                             f"^{root}runtime.goexit.*;main.main;.*;{between}runtime.cgocallback")


class FromPerf(KnownFramesTest):
    def stack(self, ip, *callers):
        sample = made.sample(self.at[ip], callers=[self.at[name] for name in callers])
        self.write_run(self.program, [sample], events=[made.Event(stacks=True)])
        return " ".join(self.prep("--format", "folded").stdout.split()[0].split(";")[1:])

    def test_a_chain_is_whole_if_each_function_has_set_up_its_link(self):
        self.assertEqual(self.stack("in_linked", "after_linked", "after_outer"),
                         "_start linked linked")

    def test_a_leaf_a_prologue_and_an_epilogue_are_marked(self):
        for ip, name in ("in_first", "first"), ("linked", "linked"), ("in_epilogue", "linked"):
            self.assertEqual(self.stack(ip, "after_outer"), f"[cut] _start {name}")

    def test_a_caller_with_no_link_is_marked(self):
        self.assertEqual(self.stack("in_linked", "after_first", "after_outer"),
                         "[cut] _start outer linked")

    def test_a_chain_that_ends_early_is_marked(self):
        self.assertEqual(self.stack("in_linked", "after_linked"), "[cut] linked linked")
        self.assertIn("prec -g needs no frame pointers", self.prep("--children").stderr)

    def test_with_no_binary_nothing_is_known_against_it(self):
        self.stack("in_first", "after_outer")
        self.program.unlink()
        self.assertEqual(self.report("--children")["cut_stacks"], 0)
