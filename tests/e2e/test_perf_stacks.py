"""The stacks that perf keeps outside a sample's callchain: deferred, off-CPU and LBR."""

import made_perf_file as made
from made_perf_file import CONTEXT_DEFERRED, CONTEXT_KERNEL, KERNEL, PID, Event, sample
from perf_file_test import BUILD_ID, PerfFileTest

SECOND = 10**9
IN_KERNEL = 0xFFFFFFFF81000000
PAST_PROLOGUE = 5
MADE_UP_TIME = 2**64 - 2**32


class StacksTest(PerfFileTest):
    def setUp(self):
        super().setUp()
        self.program = self.build(flags=["-O0"])
        self.left, self.right, self.main, self.root = (
            self.at[name] + PAST_PROLOGUE for name in ("read_left", "read_right", "main", "_start"))

    def stacks(self, records, *events):
        self.write_run(self.program, records, events=events)
        return self.folded()

    def chain(self, count):
        return [*[self.left] * count, self.main][1:]

    def folded(self):
        """Each stack's period. The kernel's frames have no names, and are given as K."""
        lines = self.prep("--format", "folded").stdout.replace("[unknown]", "K").splitlines()
        return {stack: int(period) for stack, period in map(str.split, lines)}


class Deferred(StacksTest):
    def user(self, cookie, **fields):
        return sample(self.left, chain=[CONTEXT_DEFERRED, cookie], **fields)

    def kernel(self, cookie, **fields):
        return sample(IN_KERNEL, chain=[CONTEXT_KERNEL, IN_KERNEL, CONTEXT_DEFERRED, cookie],
                      misc=KERNEL, **fields)

    def test_frames_come_earlier_or_much_later_and_serve_several_samples(self):
        later = [made.END_OF_ROUND, made.comm("other", pid=7, time=5 * SECOND)] * 4
        records = [made.deferred_frames(1, [self.left, self.main]), self.user(1, period=1),
                   self.kernel(2, period=2), self.kernel(2, period=4), *later,
                   made.deferred_frames(2, [self.left], pid=7),
                   made.deferred_frames(2, [self.right, self.main], time=9 * SECOND)]
        for form in records, made.compressed(records):
            self.assertEqual(self.stacks(form, made.DEFERRING),
                             {"pair;main;read_left": 1, "pair;main;read_right;K": 6})

    def test_the_files_of_a_directory_share_their_frames(self):
        made.write_directory_form(
            self.folder / "perf.data", [made.comm("pair"), made.mapping(self.program, BUILD_ID)],
            [self.user(1)], [made.deferred_frames(1, [self.left, self.main])],
            events=[made.DEFERRING])
        self.assertEqual(self.folded(), {"pair;main;read_left": 1})

    def test_frames_that_are_lost_or_in_doubt_leave_a_cut(self):
        frames = made.deferred_frames(1, [self.left, self.main])
        for rest in ([], [made.deferred_frames(1, [])],
                     [frames, made.deferred_frames(1, [self.left, self.right])],
                     [made.comm("next", time=SECOND + 1, misc=made.EXEC), frames]):
            stacks = self.stacks([self.user(1), self.kernel(1, period=2), *rest], made.DEFERRING)
            self.assertEqual(stacks, {"pair;[cut];read_left": 1, "pair;[cut];K": 2})

    def test_as_many_frames_as_the_kernel_keeps_are_cut(self):
        for count in 509, 510:
            [stack] = self.stacks([self.user(1), made.deferred_frames(1, self.chain(count))],
                                  made.DEFERRING)
            self.assertEqual((stack.count("read_left") + 1, "[cut]" in stack),
                             (count, count == 510))


class OffCpu(StacksTest):
    def wait(self, period, frames, **fields):
        return sample(IN_KERNEL, misc=KERNEL, pid=7, more=made.wait_payload(period, frames),
                      **fields)

    def test_the_payload_says_who_waited_and_where_and_for_how_long(self):
        records = [made.comm("bystander", pid=7), self.wait(900, [self.left, self.main])]
        self.assertEqual(self.stacks(records, made.OFF_CPU), {"pair;main;read_left": 900})
        self.assertEqual(self.counts("tid"), {PID: 1})
        self.assertEqual(self.counts("sym"), {"read_left": 1})

    def test_no_frames_or_as_many_as_perf_keeps_are_cut(self):
        for count, is_cut in (0, True), (31, False), (32, True):
            [stack] = self.stacks([self.wait(1, self.chain(count))], made.OFF_CPU)
            self.assertEqual("[cut]" in stack, is_cut)

    def test_sums_are_named_long_after_their_thread_ended(self):
        # Enough to fill a batch, which is when ended threads are forgotten.
        busy = [sample(event=1, pid=7, time=9 * SECOND)] * 140_000
        old_form = made.OFF_CPU._replace(fields=0, stacks=True)
        for event, wait in [
            (made.OFF_CPU, self.wait(900, [self.left, self.main], time=MADE_UP_TIME)),
            (old_form, sample(self.left, period=900, callers=[self.main], time=MADE_UP_TIME)),
        ]:
            self.write_run(self.program, [made.thread_exit(2 * SECOND), *busy, wait],
                           events=[event, Event()])
            script = self.prep("--format", "script", "--comms", "pair").stdout
            self.assertRegex(script, r" 2\.000000: +900 offcpu-time: \n.* read_left.*\n.* main")

    def test_a_short_payload_is_damage(self):
        self.write_run(self.program, [sample(more=made.words(4))], events=[made.OFF_CPU])
        self.assertIn("make no sense", self.prep(status=3).stderr)


class Lbr(StacksTest):
    def stack(self, *calls, event=made.LBR, **fields):
        """The frame pointers lead astray, as they do in code that has none."""
        fields = fields or {"ip": self.left, "callers": [self.right]}
        [stack] = self.stacks([sample(more=made.call_stack(*calls), **fields)], event)
        return stack

    def test_calls_that_reach_the_first_function_are_whole(self):
        calls = (self.at["main"], self.left), (self.root, self.main)
        for event in made.LBR, made.LBR._replace(precise=2):
            self.assertEqual(self.stack(*calls, event=event), "pair;_start;main;read_left")
        chain = [CONTEXT_KERNEL, IN_KERNEL, made.CONTEXT_USER, self.left]
        for length in 2, 4:
            self.assertEqual(self.stack(*calls, ip=IN_KERNEL, misc=KERNEL, chain=chain[:length]),
                             "pair;_start;main;read_left;K")

    def test_any_others_are_cut(self):
        self.assertEqual(self.stack((self.main, self.left)), "pair;[cut];main;read_left")
        self.assertEqual(self.stack(), "pair;[cut];read_left")

    def test_a_tail_call_is_no_fault(self):
        self.assertEqual(self.stack((self.main, self.right), (self.root, self.main)),
                         "pair;_start;main;read_left")

    def test_calls_that_a_longjmp_left_behind_are_no_callers(self):
        stale = (self.right, self.at["set_first"]), (self.main, self.right)
        self.assertEqual(self.stack((self.main, self.left), *stale, (self.root, self.main)),
                         "pair;[cut];main;read_left")

    def test_plain_branches_are_no_stack(self):
        branches = made.LBR._replace(branch_type=8 | 1 << 17)
        self.assertEqual(self.stack((self.main, self.left), event=branches),
                         "pair;[cut];read_right;read_left")
