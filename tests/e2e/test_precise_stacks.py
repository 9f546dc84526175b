"""A precise sample's IP is older than its stack. Its callers are right, or the stack is cut."""

import made_perf_file as made
from perf_file_test import KnownFramesTest

STACK_POINTER = 0x7FFF_0000_0000
CONTEXT_KERNEL = 2**64 - 128
IN_KERNEL = 0xFFFFFFFF_81000000
PEBS = made.Event("cycles:pp", made.RAW, 0x3C, precise=2)
IBS = made.Event("ibs_op//", 11, 0)
# The stack of a thread that is in each function.
IN_OUTER = ("after_pointer", "after_outer")  # the first is what a saved register happens to hold
IN_FIRST = ("after_first", *IN_OUTER)
IN_SECOND = ("after_second", *IN_OUTER)
BY_POINTER = ("after_pointer", *IN_OUTER)


class PreciseStacks(KnownFramesTest):
    def stack_of(self, event, sample, **description):
        self.write_run(self.program, [sample], events=[event], **description)
        (line,) = self.prep("perf.data", "--format", "folded").stdout.splitlines()
        return " ".join(line.rsplit(" ", 1)[0].split(";")[1:])

    def unwound(self, event, ip, stack, interrupt=None, **description):
        chain = [made.CONTEXT_USER, self.at[interrupt]] if interrupt else []
        copy = made.words(*(self.at[name] if name else 0 for name in stack))
        return self.stack_of(event._replace(full=True),
                             made.full_sample(self.at[ip], STACK_POINTER, copy, chain),
                             **description)

    def walked(self, event, ip, *frames, before=(), **description):
        chain = [*before, made.CONTEXT_USER, *(self.at[name] for name in frames)]
        return self.stack_of(event._replace(stacks=True), made.sample(self.at[ip], chain=chain),
                             **description)

    def test_ibs_is_unwound_from_the_interrupt(self):
        self.assertEqual(self.unwound(IBS, "in_outer", IN_FIRST, "first"), "_start outer")
        self.assertEqual(self.unwound(IBS, "first", BY_POINTER, "in_first"), "_start outer first")
        self.assertEqual(self.unwound(IBS, "first", IN_SECOND, "second"), "[cut] first")
        self.assertEqual(self.unwound(IBS, "first", IN_OUTER, "in_outer"), "[cut] first")

    def test_pebs_is_believed_if_the_interrupt_found_the_same_frame(self):
        self.assertEqual(self.unwound(PEBS, "first", BY_POINTER, "in_first"), "_start outer first")
        self.assertEqual(self.unwound(PEBS, "first", IN_SECOND, "second"), "[cut] first")
        self.assertEqual(self.unwound(PEBS, "outer", IN_FIRST, "in_outer"), "[cut] outer")

    def test_without_the_interrupt_s_ip_the_call_must_match(self):
        for event in PEBS, IBS:
            with self.subTest(event.name):
                self.assertEqual(self.unwound(event, "first", IN_FIRST), "_start outer first")
                self.assertEqual(self.unwound(event, "first", IN_SECOND), "[cut] first")
                self.assertEqual(self.unwound(event, "first", ("in_outer", *IN_OUTER)),
                                 "[cut] first")
                self.assertEqual(self.unwound(event, "first", (None, *IN_OUTER)), "[cut] first")
                self.assertEqual(self.unwound(event, "first", BY_POINTER),
                                 "[cut] _start outer first")

    def test_the_kernel_s_walk_is_taken_from_the_sampled_function_on(self):
        for event in PEBS, IBS:
            with self.subTest(event.name):
                frames = "in_linked", "after_linked", "after_outer"
                self.assertEqual(self.walked(event, "linked", *frames), "_start linked linked")
                self.assertEqual(self.walked(event, "linked", "first", *frames[1:]),
                                 "[cut] _start linked")
                self.assertEqual(self.walked(event, "_start", *frames), "_start")
                self.assertEqual(self.walked(event, "second", *frames), "[cut] second")
                self.assertEqual(self.walked(event, "linked", *frames,
                                             before=(CONTEXT_KERNEL, IN_KERNEL, IN_KERNEL + 9)),
                                 "_start linked linked")

    def test_an_old_kernel_starts_the_walk_of_ibs_at_the_precise_ip(self):
        self.assertEqual(self.walked(IBS, "first", "first", "after_second", "after_outer",
                                     release="5.4.0"), "[cut] first")
        self.assertEqual(self.unwound(IBS, "first", IN_SECOND, "first", release="5.4.0"),
                         "[cut] first")

    def test_a_timer_that_claims_precision_is_not_doubted(self):
        self.assertEqual(self.unwound(made.Event(precise=3), "first", BY_POINTER),
                         "_start outer first")
