"""Stacks in made-up recordings from arm64, which any machine can unwind."""

import made_perf_file as made
from made_perf_file import USER, USER_REGISTERS, USER_STACK, Event, sample, words
from perf_file_test import BUILD_ID, PerfFileTest

FP, LR, SP, PC = range(29, 33)
STACK = 0x7FFF_0000_0000
SIGNATURE = 0x35 << 48
COPIES = Event(stacks=True, fields=USER_REGISTERS | USER_STACK, registers=2**33 - 1)
CHAINS = Event(stacks=True, fields=USER_REGISTERS, registers=1 << LR)
SAVED_BY_SIGNAL = 39  # words before the registers


class FramesTest(PerfFileTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("stacks/arm64_frames.s", "--target=aarch64-linux-gnu",
                                    "-nostdlib", "-static-pie", "-fuse-ld=lld", "-g0",
                                    "-Wl,-z,max-page-size=4096,-z,separate-code",
                                    f"-Wl,--build-id=0x{BUILD_ID}", compiler="clang")
        symbols = map(str.split, self.run_tool("llvm-nm", self.program).stdout.splitlines())
        self.at = {name: made.BASE + int(address, 16) for address, _, name in symbols}
        self.run_tool("llvm-strip", "-w", "-N", "after_*", "-N", "in_*", self.program)
        self.outer_frame = [0, self.at["after_outer"] | SIGNATURE, 0, 0, 0, 0]

    def stack_of(self, event, ip, callers, more):
        self.write_run(self.program, [sample(self.at[ip], callers=callers, misc=USER, more=more)],
                       events=[event], more={6: made.string("aarch64")})
        return self.prep("--format", "folded").stdout.split()[0].removeprefix("pair;")


class Copies(FramesTest):
    def registers(self, ip, link, frames):
        """Outer's frame lies above `frames`, and the frame pointer points to it."""
        return [*[0] * FP, STACK + 8 * len(frames), link, STACK, self.at[ip]]

    def unwound(self, ip, link=0, frames=(), **changes):
        registers = self.registers(ip, link, frames)
        registers[FP] = changes.get("fp", registers[FP])
        stack = words(*frames, *self.outer_frame)
        return self.stack_of(COPIES, ip, [],
                             words(2, *registers, len(stack)) + stack + words(len(stack)))

    def test_a_leafs_caller_is_in_the_link_register_and_the_next_is_signed(self):
        self.assertEqual(self.unwound("leaf", self.at["after_leaf"]), "_start;outer;leaf")

    def test_the_code_corrects_a_table_that_lags(self):
        link = self.at["after_lagging"]
        self.assertEqual(self.unwound("in_lagging_prologue", link, [STACK + 16, link]),
                         "_start;outer;lagging")
        self.assertEqual(self.unwound("in_lagging_epilogue", link), "_start;outer;lagging")

    def test_code_with_no_table(self):
        self.assertEqual(
            self.unwound("leaf", self.at["after_bares_leaf"], [self.at["after_bare"], 0]),
            "_start;outer;bare;leaf")

    def test_a_record_at_the_bottom_of_a_frame_does_not_give_the_stack_pointer(self):
        frames = [STACK + 32, self.at["after_lost"], 0, self.at["after_bare"]]
        self.assertEqual(self.unwound("in_lost", 0, frames, fp=STACK), "[cut];_start;outer;lost")

    def test_a_signal_frame_restores_the_link_register(self):
        frames = [0] * (SAVED_BY_SIGNAL + PC + 1)
        frames[SAVED_BY_SIGNAL:] = self.registers("leaf", self.at["after_leaf"], frames)
        frames[SAVED_BY_SIGNAL + SP] = STACK + 8 * len(frames)
        self.assertEqual(self.unwound("lagging", self.at["restore"], frames),
                         "_start;outer;leaf;restore;lagging")


class Chains(FramesTest):
    def chained(self, ip, link, *callers):
        return self.stack_of(CHAINS, ip, [self.at[name] for name in callers],
                             words(2, self.at[link]))

    def test_a_leafs_caller_is_put_back(self):
        self.assertEqual(self.chained("leaf", "after_leaf", "after_outer"), "_start;outer;leaf")

    def test_a_stale_link_register_is_ignored(self):
        self.assertEqual(self.chained("after_leaf", "after_leaf", "after_outer"), "_start;outer")

    def test_a_record_that_is_saved_but_not_linked_is_a_gap(self):
        self.assertEqual(self.chained("leaf", "after_unlinkeds_leaf", "after_outer"),
                         "[cut];_start;unlinked;leaf")
