"""prec --filter: each term keeps some samples and drops others, in the kernel and in prec alike."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import MEMORY_EVENTS, PREC, needs_root, needs_sampling
from recording_test import CLOCK, CPUS, NOBODY, SPINNERS, OrdinaryUserTest, RecordingTest
from recording_test import until_each_has_run

EVERY_FAULT = ("-e", "page-faults", "-c", 1)


def cgroup_mount():
    mounts = (line.split() for line in Path("/proc/self/mounts").read_text().splitlines())
    return next((Path(words[1]) for words in mounts if words[2] == "cgroup2"), None)


class Terms:
    """For anyone who may sample their own processes."""

    options = ()
    as_user = ()

    def filtered(self, expression, *words):
        done = self.prec(*self.options, "--filter", expression, *words)
        self.check_notes(done.stderr)
        report = self.report()
        self.assertGreater(report["dropped"], 0)
        self.assertGreater(self.total(), 0)
        self.assertIn(f"{report['dropped']} dropped", done.stderr)
        return report

    def check_notes(self, notes):
        self.assertNotIn("filtering in prec", notes)

    def extent(self, program, symbol):
        for line in self.run_tool("nm", "-S", program).stdout.splitlines():
            if line.endswith(f" {symbol}"):
                start, size = (int(word, 16) for word in line.split()[:2])
                return start, start + size

    def running(self, expression):
        _, family = self.start_family(*self.as_user)
        self.filtered(expression.format(**family._asdict()), *CLOCK,
                      "-p", f"{family.pid},{family.child}", *until_each_has_run(family))
        return self.spinners()

    def test_pid(self):
        self.assertEqual(self.running("pid == {pid}"), {"spin_in_main", "spin_in_thread"})

    def test_tid(self):
        self.assertEqual(self.running("tid != {thread}"), {"spin_in_main", "spin_in_child"})

    def test_comm_and_the_operators(self):
        program = self.family()
        for expression, kept in (
            ("comm == worker", {"thread"}),
            (' COMM="chi*"\r\n', {"child"}),
            ("comm != 'child' && comm != work", {"main", "thread"}),
            ("comm == child || comm == worker && pid < 0", {"child"}),
            ("(comm == child || comm == worker) && !(comm ~ c*, user)", {"thread"}),
        ):
            with self.subTest(expression):
                self.filtered(expression, *CLOCK, program, 30)
                self.assertEqual(self.spinners(), {f"spin_in_{name}" for name in kept})

    @unittest.skipUnless(len(CPUS) > 1, "needs two CPUs")
    def test_cpu(self):
        script = "; ".join(f"taskset -c {cpu} {self.family()} 20" for cpu in CPUS[:2])
        self.filtered(f"cpu > {CPUS[0]} && cpu <= {CPUS[1]}", *CLOCK, "sh", "-c", script)
        self.assertEqual(list(self.counts("cpu")), [CPUS[1]])

    def test_ip(self):
        program = self.family("-no-pie")
        start, end = self.extent(program, "spin_in_child")
        self.filtered(f"ip >= {start:#x} && ip < {end}", *CLOCK, program)
        self.assertEqual(list(self.counts("sym")), ["spin_in_child"])

    def test_addr_and_the_number_dropped(self):
        program = self.compile("recording/faults.c", "-no-pie")
        start, end = self.extent(program, "ledger")
        report = self.filtered(f"addr >= {start} && addr < {end}", *EVERY_FAULT, program)
        self.assertEqual(self.counts("sym"), {"write_ledger": 8})
        self.prec(*EVERY_FAULT, program)
        self.assertAlmostEqual(report["dropped"] + 8, self.total(), delta=25)

    def test_addr_of_a_timer(self):
        program = self.family("-no-pie")
        start, _ = self.extent(program, "counters")
        self.prec(*self.options, *CLOCK, "--filter", f"addr == {start}", program)
        self.assertEqual(list(self.counts("sym")), ["spin_in_main"])

    def test_period(self):
        events = "cpu-clock/period=300000,name=often/,cpu-clock/period=700000,name=seldom/"
        report = self.filtered("period > 500000", "-e", events, self.family())
        self.assertEqual([event["samples"] > 0 for event in report["events"]], [False, True])

    def test_a_filter_belongs_to_the_events_before_it(self):
        self.prec(*self.options, *CLOCK, "--filter", "comm == child", "-e", "task-clock",
                  "--filter", "comm != child", "--filter", "comm != worker", self.family())
        rows = self.report("--sort", "comm")["rows"]
        # A tick that comes while a thread is being renamed may be judged by either name.
        self.assertEqual({row["keys"]["comm"]: [n > 1 for n in row["samples"]]
                          for row in rows if sum(row["samples"]) > 1},
                         {"child": [True, False], "family": [False, True]})

    def test_the_names_of_dropped_samples_stay_out_of_the_file(self):
        self.filtered("comm == worker", "-e", MEMORY_EVENTS, "-g", self.family())
        self.assertEqual(self.functions_in_file() & SPINNERS, {"spin_in_thread"})


class TermsForRoot(Terms):
    def test_uid(self):
        self.folder.chmod(0o755)
        script = f"{self.family()} 20; setpriv --reuid={NOBODY} {self.family(name='other')} 200"
        self.filtered("uid == nobody", *CLOCK, "sh", "-c", script)
        binaries = self.counts("dso")
        self.assertIn("other", binaries)
        self.assertNotIn("family", binaries)

    def test_kernel_and_user(self):
        script = f"{self.family()} 20; dd if=/dev/zero of=/dev/null bs=1M count=2000"
        for term, is_kernel in ("kernel", True), ("user", False):
            with self.subTest(term):
                self.filtered(term, *CLOCK, "sh", "-c", script)
                self.assertEqual("[kernel.kallsyms]" in self.counts("dso"), is_kernel)
                self.assertEqual("family" in self.counts("dso"), not is_kernel)

    def test_cgroup_takes_in_those_below_it(self):
        if not os.access(cgroup_mount() or "", os.W_OK):
            self.skipTest("needs a cgroup2 mount that can be written")
        outer = cgroup_mount() / self.folder.name
        for folder in outer, outer / "inner":
            folder.mkdir()
            self.addCleanup(folder.rmdir)
        script = (f"{self.family()} 20; echo $$ >{outer}/inner/cgroup.procs;"
                  f"{self.family(name='inside')} 200")
        for expression, kept in (f"== /{outer.name}", "inside"), (f"!= {outer}", "family"):
            with self.subTest(expression):
                self.filtered(f"cgroup {expression}", *CLOCK, "sh", "-c", script)
                self.assertEqual({"family", "inside"} & set(self.counts("dso")), {kept})

    def test_pids_are_those_of_precs_namespace(self):
        in_namespace = "unshare", "--pid", "--fork", "--mount-proc"
        if self.run_tool(*in_namespace, "true", status=None).returncode:
            self.skipTest("needs pid namespaces")
        script = 'exec "$0" "$@" --filter "pid > 2 && pid < 100" ./family'
        self.family()
        self.run_tool(*in_namespace, "sh", "-c", script, PREC, *self.options, *CLOCK)
        self.assertEqual(self.spinners(), {"spin_in_child"})


@needs_root
class InTheKernel(TermsForRoot, RecordingTest):
    def setUp(self):
        super().setUp()
        self.skip_without_bpf()

    def test_the_longest_filter_loads(self):
        self.filtered(" || ".join(f"comm == child && pid > {n}" for n in range(32)),
                      *CLOCK, self.family())
        self.assertEqual(self.spinners(), {"spin_in_child"})


@needs_root
class InPrec(TermsForRoot, RecordingTest):
    options = ("--no-bpf",)


class ForAnOrdinaryUser(Terms, OrdinaryUserTest):
    def check_notes(self, notes):
        self.assertIn("filtering in prec, and not in the kernel: BPF needs root", notes)


@needs_root
class Tracepoints(RecordingTest):
    FORKS = ("-e", "sched:sched_process_fork")

    def record(self, expression, **options):
        return self.run_tool(*self.with_tracefs(), PREC, *self.FORKS, "--filter", expression,
                             self.family(), 1, **options)

    def test_the_kernels_own_filter_sees_the_fields(self):
        self.record('child_comm ~ "ch*"')
        self.assertEqual(self.counts("comm"), {"child": 1})
        self.assertEqual(self.report()["dropped"], 1)

    def test_precs_terms_work_too(self):
        self.record("kernel && comm != child")
        self.assertEqual(self.counts("comm"), {"family": 1})
        self.assertEqual(self.report()["dropped"], 1)

    def test_a_quoted_name_may_end_in_a_star(self):
        self.record('comm == "chi*"')
        self.assertEqual(self.counts("comm"), {"child": 1})

    def test_a_tracepoints_own_comm_is_not_taken_for_the_threads(self):
        done = self.run_tool(*self.with_tracefs(), PREC, "-e", "sched:sched_wakeup", "--filter",
                             'comm == "chi*"', "true", status=125)
        self.assertIn("use ~", done.stderr)

    def test_a_refusal_points_at_the_field(self):
        messages = self.record("child_pid > 1 && chld_pid < 9", status=125).stderr
        self.assertIn("column 18: there is no field 'chld_pid'; did you mean child_pid?", messages)


@needs_sampling
class Mistakes(RecordingTest):
    def test_events_that_share_a_counter_must_share_their_filters(self):
        loads, stores, only_user = ("-e", "mem-loads"), ("-e", "mem-stores"), ("--filter", "user")
        if "(pebs)" in self.prec(*loads, *only_user, *stores, *only_user, "true").stderr:
            self.skipTest("each has a counter of its own here")
        done = self.prec(*loads, *stores, *only_user, "true", status=125)
        self.assertIn("can't have different filters", done.stderr)

    def test_an_error_points_at_the_column(self):
        for expression, column, cause in (
            ("", 1, "expected a term"),
            ("pid == 1 && comn == x", 13, "did you mean comm?"),
            ("pid 5", 5, "expected one of =="),
            ("pid == ", 8, "expected a value"),
            ("cpu == two", 8, "not a whole number"),
            ("(user || kernel", 16, "expected &&, || or )"),
            ("user & kernel", 6, "expected && or ||"),
            ("comm == 'é' || comm < x", 21, "compared with == or !="),
            ("comm == 'abc", 9, "never closed"),
            ("comm == a*b", 9, "wildcard"),
            ("uid == no-such-user", 8, "no user"),
            ("cgroup == /no/such/group", 11, "cgroup"),
            ("!" * 1000 + "user", 65, "too deeply"),
            ("user||" * 64 + "user", 385, "up to 64"),
        ):
            with self.subTest(expression[:40]):
                lines = self.prec("--filter", expression, "touch", "ran", status=125,
                                  stdin=subprocess.DEVNULL).stderr.splitlines()
                self.assertIn(f"bad filter at column {column}: ", lines[0])
                self.assertIn(cause, lines[0])
                self.assertEqual(lines[2], "prec:   " + "^".rjust(column))
                self.assertEqual(list(self.folder.iterdir()), [])
