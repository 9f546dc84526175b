"""The stacks that prec -g finds, through every kind of frame."""

import math
import os
import re
import struct
import subprocess

import spec_reader
from harness import BUILD, MEMORY_EVENTS, WORKLOADS, needs_kernel, needs_root, needs_sampling
from probe_test import PROBE, ProbeTest, tail
from recording_test import CLOCK

NO_TABLES = ("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
FRAME_POINTERS = ("-O0", "-fno-omit-frame-pointer")
PLAIN = ["main", "plain", "middle", "leaf"]


@needs_sampling
class Unwinding(ProbeTest):
    def shapes(self, *flags):
        return self.build("stacks/shapes.c", *flags)

    def stack_of(self, *words, how=("-g",)):
        self.summary = self.prec(*PROBE, *how, *words).stderr
        return self.only_stack("--no-inline")

    def assert_whole(self, stack, expected):
        self.assertEqual((stack[0], tail(stack)), ("_start", expected))

    def assert_cut(self, stack, expected):
        self.assertEqual(stack, ["[cut]", *expected])
        self.assertRegex(self.summary, r"\b1 stacks? cut")
        self.assertRegex(self.prep("--children").stdout, r"\b1 stacks? cut")
        self.assertEqual(self.report("--children")["cut_stacks"], 1)

    def test_every_way_of_linking(self):
        for flags in ["-pie"], ["-static"], ["-fuse-ld=lld"], ["-fuse-ld=mold", "-no-pie"]:
            with self.subTest(flags):
                self.assert_whole(self.stack_of(self.shapes(*flags), "plain"), PLAIN)
                self.assertNotIn("cut", self.summary)

    def test_a_signal_frame_leads_to_the_interrupted_function(self):
        stack = self.stack_of(self.shapes("-fcf-protection=none"), "signalled")
        del stack[-3]  # the C library's trampoline
        self.assert_whole(stack, ["main", "signalled", "trap", "handler", "leaf"])

    def test_a_handler_on_another_stack_leads_as_far_as_frame_pointers_do(self):
        stack = self.stack_of(self.shapes(), "other_stack")
        self.assertEqual((stack[:2], stack[-2:]), (["[cut]", "trap"], ["handler", "leaf"]))
        stack = self.stack_of(self.shapes(*FRAME_POINTERS), "other_stack")
        self.assertEqual(tail(stack)[:3], ["main", "other_stack", "trap"])

    def test_assembly_with_no_table_keeps_its_callers(self):
        for flags in (), FRAME_POINTERS:
            self.assert_whole(self.stack_of(self.shapes(*flags), "assembly"),
                              ["main", "assembly", "bare_caller", "bare_leaf"])

    def test_musl_has_whole_stacks_even_if_stripped(self):
        for scene in "plain", "threaded", "signalled":
            with self.subTest(scene):
                program = self.build("stacks/shapes.c", "-static", compiler="musl-gcc")
                named = self.stack_of(program, scene)
                self.assertRegex(";".join(named), "^(_start|__clone);.*(middle|handler);leaf$")
                self.run_tool("strip", program)
                self.assertEqual(len(self.stack_of(program, scene)), len(named))
                self.assertNotIn("cut", self.summary)

    def test_a_thread_of_shared_musl_is_whole_and_not_under_the_export_before_it(self):
        stack = self.stack_of(self.build("stacks/shapes.c", compiler="musl-gcc"), "threaded")
        self.assertRegex(";".join(stack), r"^(\[unknown\]|__clone);[^;]*;run_thread;middle;leaf$")

    def test_stripped_code_with_no_table_may_call_a_leaf_unaligned(self):
        program = self.shapes("-g0", *NO_TABLES)
        depth = len(self.stack_of(program, "unaligned"))
        self.run_tool("strip", program)
        stack = self.stack_of(program, "unaligned")
        self.assertEqual((len(stack), "[cut]" in stack), (depth, False))

    def test_rules_from_the_code_agree_with_the_c_librarys_tables(self):
        libc = self.run_tool("gcc", "-print-file-name=libc.so.6").stdout.strip()
        for line in self.run_tool(BUILD / "tests/frames_against_tables", libc).stdout.splitlines():
            same, _, unknown, wrong = map(int, re.findall(r"\d+", line))
            self.assertLess(wrong, same / 200, line)
            self.assertLess(unknown, same / 20, line)

    def test_a_fibers_entry_is_a_root(self):
        self.assertEqual(self.stack_of(self.shapes(), "fiber")[1:], ["plain", "middle", "leaf"])
        self.assertNotIn("cut", self.summary)

    def test_a_planted_return_address_is_not_taken_for_the_call_before_it(self):
        self.assertEqual(self.stack_of(self.shapes(), "planted")[0], "[cut]")

    def test_no_instruction_of_a_switch_between_fibers_has_a_false_stack(self):
        program = self.shapes("-static")
        stacks = self.stacks_at_each_instruction(program, "__swapcontext", "fiber", how=["-g"])
        self.assertEqual({tuple(tail(stack)[:-1]) for stack in stacks if stack[0] != "[cut]"},
                         {("main", "fiber")})

    def test_code_that_was_moved_to_anonymous_memory_keeps_its_names(self):
        self.assert_whole(self.stack_of(self.shapes(), "moved"),
                          ["main", "moved", "middle", "leaf"])

    def narrow(self, *flags):
        program = self.build("stacks/narrow.c", *flags, "-m32", "-nostdlib", "-static", "-fno-pie")
        symbols = map(str.split, self.run_tool("nm", program).stdout.splitlines())
        return program, {name: int(address, 16) for address, _, name in symbols}

    def test_a_32_bit_program_with_frame_pointers_or_without(self):
        for flags, how in ((), ["-g"]), (FRAME_POINTERS, ["--call-graph", "fp"]):
            program, at = self.narrow(*flags)
            for event, last in [(f"{at['probe']}:w:u", "leaf"), (f"{at['thunk']}:x", "thunk"),
                                (f"{at['thunk'] + 3}:x", "thunk")]:
                self.prec(*how, "-e", f"mem:{event}", program, stdin=subprocess.DEVNULL)
                self.assertEqual(self.only_stack(), ["_start", "follow", "middle", last])

    def test_a_32_bit_program_has_a_vdso_of_its_own(self):
        prec = self.start_recording("-qg", *CLOCK, self.narrow()[0], stdin=subprocess.PIPE)
        self.wait_for_samples()
        self.finish(prec)
        self.assertIn(("_start", "follow", "has_input", "__kernel_vsyscall"),
                      {stack[:4] for stack in self.stacks()})

    def test_go_is_followed_from_stack_to_stack(self):
        self.run_tool("go", "build", "-o", "runtime", WORKLOADS / "stacks/runtime.go",
                      env={**os.environ, "GOCACHE": str(self.folder / "cache")})
        self.prec("-g", "-e", "cpu-clock:u", "./runtime")
        stacks = {";".join(stack).replace(".abi0", ""): period
                  for stack, period in self.stacks("--no-inline").items()}

        def share(pattern, among):
            matching = {stack: period for stack, period in stacks.items() if among in stack}
            return sum(period for stack, period in matching.items()
                       if re.search(pattern, stack)) / sum(matching.values())

        self.assertGreater(share(r"^runtime.goexit;runtime.main;main.main;main.viaC;[^;]*;"
                                 r"runtime.cgocall;runtime.asmcgocall;", ";c_leaf"), 0.95)
        self.assertGreater(share(r"^runtime.goexit;.*runtime.gc\w+;runtime.systemstack;",
                                 "runtime.gcDrain"), 0.95)
        self.assertGreater(share(r"^runtime.goexit;runtime.main;main.main;", "time.now"), 0.9)
        self.assertLess(share(r"\[cut\]|runtime.newproc;.*gcDrain", ""), 0.05)

    def test_the_vdso(self):
        self.prec(*PROBE, "-g", self.shapes(), "vdso")
        self.assertEqual(list(self.counts("dso")), ["[vdso]"])
        for stack in self.stacks():
            self.assertEqual((stack[0], tail(stack)[:2]), ("_start", ["main", "vdso"]))

    def test_a_thread_is_whole_at_its_first_function(self):
        stack = self.stack_of(self.shapes(), "threaded")
        self.assertEqual(stack[2:], ["run_thread", "middle", "leaf"])
        self.assertEqual(self.report("--children")["cut_stacks"], 0)

    def test_a_call_that_ends_its_function(self):
        self.assert_whole(self.stack_of(self.shapes(), "doomed"), ["main", "doomed", "leave"])

    def test_debug_frame_in_the_program_or_its_debug_file(self):
        program = self.shapes(*NO_TABLES)
        self.assertIn(".debug_frame", self.run_tool("readelf", "-SW", program).stdout)
        self.assert_whole(self.stack_of(program, "plain"), PLAIN)
        debug_file = self.split(program)
        self.run_tool("objcopy", "--compress-debug-sections", debug_file)
        self.run_tool("objcopy", f"--add-gnu-debuglink={debug_file}", program)
        self.assert_whole(self.stack_of(program, "plain"), PLAIN)

    def test_frame_pointers_serve_where_there_is_no_table(self):
        program = self.shapes("-g0", *NO_TABLES, *FRAME_POINTERS)
        self.assert_whole(self.stack_of(program, "plain"), PLAIN)

    def test_with_neither_the_code_itself_is_followed(self):
        for scene, frames in ("plain", PLAIN), ("doomed", ["main", "doomed", "leave"]):
            self.assert_whole(self.stack_of(self.shapes("-g0", *NO_TABLES), scene), frames)

    def test_a_frame_that_ends_in_leave_gives_back_the_frame_pointer(self):
        program = self.shapes("-g0", *NO_TABLES, *FRAME_POINTERS)
        self.assert_whole(self.stack_of(program, "secret"), ["main", "secret", "middle", "leaf"])

    def test_a_frame_pointer_that_is_not_proven_makes_a_cut(self):
        stack = self.stack_of(self.shapes(*FRAME_POINTERS), "unprovable")
        self.assertEqual((stack[0], stack[-2:]), ("[cut]", ["lost", "leaf"]))

    def test_code_that_lies_just_behind_the_entry_point_is_no_root(self):
        program = self.shapes("-no-pie")
        symbols = self.run_tool("nm", program).stdout
        address = re.search(r"(\w+) t deregister_tm_clones", symbols)[1]
        self.prec("-g", "-e", f"mem:0x{address}:x", program, "none")
        self.assertIn(self.only_stack()[0], ("_start", "[cut]"))

    def test_the_dynamic_linker_is_whole(self):
        self.prec("-g", "-e", "page-faults:u", "-c", 1, self.shapes(), "none")
        report = self.report("--children", "--sort", "dso")
        self.assertRegex(report["rows"][0]["keys"]["dso"], "^ld-")
        self.assertLess(report["cut_stacks"], report["events"][0]["samples"] / 10)

    @needs_kernel
    def test_kernel_frames_are_joined_to_user_frames(self):
        self.prec("-g", "-e", "page-faults:k", "-c", 1, self.shapes(), "kernel")
        (stack,) = [stack for stack in self.stacks("--no-inline") if "kernel" in stack]
        self.assertEqual((stack[0], tail(stack)[:2]), ("_start", ["main", "kernel"]))
        rows = self.report("--sort", "sym", "-S", "kernel", "--children", "--no-inline",
                           "--call-graph=callees,0")["rows"]
        (in_libc,) = rows[0]["callees"]
        self.assertRegex(in_libc["dso"], "^libc")
        binaries = []
        while in_libc.get("callees"):
            (in_libc,) = in_libc["callees"]
            binaries.append(in_libc["dso"])
        self.assertEqual(binaries[-3:], ["[kernel.kallsyms]"] * 3)

    def test_a_stack_that_outgrows_the_window_is_cut_and_counted(self):
        self.assert_cut(self.stack_of(self.shapes(), "wide", 30000),
                        ["main", "wide", "middle", "leaf"])
        self.assertRegex(self.summary, "outgrow the 16384 bytes.*\n.*--call-graph dwarf,65528")

    @needs_root
    def test_the_timer_takes_large_frames_with_no_option(self):
        self.prec("-g", "-e", "cpu-clock:u", self.family("-DBALLAST=50000"), 600)
        stacks = self.stacks()
        self.assertIn("_start", {stack[0] for stack in stacks if "spin_in_main" in stack})

    def test_frame_pointers_lead_on_beyond_the_window(self):
        stack = self.stack_of(self.shapes(*FRAME_POINTERS), "recurse", 100,
                              how=("--call-graph", "dwarf,512"))
        self.assertEqual(tail(stack), ["main", *["recurse"] * 100, "leaf"])

    def test_the_window_can_be_chosen(self):
        program, frames = self.shapes(), ["main", "wide", "middle", "leaf"]
        for size, how in (2000, "dwarf"), (30000, "dwarf,40000"), (60000, "dwarf,65528"):
            stack = self.stack_of(program, "wide", size, how=("--call-graph", how))
            self.assert_whole(stack, frames)
        stack = self.stack_of(program, "wide", 2000, how=("--call-graph", "dwarf,1021"))
        self.assert_cut(stack, frames)

    def test_deep_recursion_is_whole_up_to_the_limit(self):
        program, how = self.shapes(), ("--call-graph", "dwarf,65528")
        stack = self.stack_of(program, "recurse", 1400, how=how)
        self.assert_whole(stack, ["main", *["recurse"] * 1400, "leaf"])
        stack = self.stack_of(program, "recurse", 1600, how=how)
        self.assert_cut(stack, [*["recurse"] * 1499, "leaf"])
        self.assertGreater(self.prep("-g").stdout.count("recurse"), 1498)

    def test_the_kernel_can_follow_frame_pointers(self):
        program, how = self.shapes(*FRAME_POINTERS), ("--call-graph", "fp")
        self.assertEqual(tail(self.stack_of(program, "plain", how=how)), PLAIN)
        stack = self.stack_of(program, "recurse", 1400, how=how)
        self.assertEqual((stack[0], set(stack[1:])), ("[cut]", {"recurse", "leaf"}))

    def test_bad_ways_to_unwind_are_refused(self):
        for how in "lbr", "dwarf,many", "dwarf,0", "fp,100":
            with self.subTest(how):
                self.prec("--call-graph", how, "true", status=125)

    def test_memory_events_get_stacks_and_keep_their_types(self):
        self.prec("-g", "-e", MEMORY_EVENTS, self.family("-fno-optimize-sibling-calls"))
        self.assertEqual(self.report("--data-type")["types"][0]["name"], "struct counters")
        stacks = {
            stack
            for event in (0, 1)
            for stack in self.stacks("--no-inline", "--group-sort-idx", event)
            if stack[-1] == "spin_in_main"
        }
        self.assertEqual([(s[0], tail(s)) for s in stacks], [("_start", ["main", "spin_in_main"])])

    def test_two_callers_of_the_c_library_show_as_three_to_one(self):
        self.prec(*CLOCK, "-c", 250_000, "-g", self.build("stacks/callers.c", "-fno-builtin"))
        stacks = self.stacks("--no-inline")
        in_libc = self.stacks("--no-inline", "--dsos", "libc*")
        for callee, is_sort in ("qsort", True), ("memcpy", False):
            heavy, light = (
                sum(
                    period // 250_000
                    for stack, period in in_libc.items()
                    if caller in stack and is_sort == any("qsort" in name for name in stack)
                )
                for caller in ("heavy", "light")
            )
            with self.subTest(callee):
                self.assertGreater(heavy + light, 100)
                noise = 5 * math.sqrt(0.75 * 0.25 / (heavy + light))
                self.assertAlmostEqual(heavy / (heavy + light), 0.75, delta=noise + 0.02)
        whole = sum(period for stack, period in stacks.items() if stack[0] == "_start")
        self.assertGreater(whole, 0.95 * sum(stacks.values()))

    def test_nothing_on_the_stack_reaches_the_file(self):
        marker = b"Qz7-stack-marker-Xk2-Wv9"
        self.prec(*PROBE, "-g", self.shapes(), "secret", env={**os.environb, b"MARKER": marker})
        self.assert_whole(self.only_stack(), ["main", "secret", "middle", "leaf"])
        data = (self.folder / "prec.data").read_bytes()
        decoded = b"".join(
            value if isinstance(value, bytes) else struct.pack("<Q", value)
            for _, _, payload in spec_reader.chunks(data)
            for columns in spec_reader.all_columns(payload)
            for values in columns
            for value in values
        )
        self.assertIn(b"middle", decoded)
        for start in range(len(marker) - 7):
            self.assertNotIn(marker[start:start + 8], data + decoded)
