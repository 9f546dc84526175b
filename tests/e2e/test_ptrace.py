"""Sampling by ptrace, as nobody, with perf_event_open refused as a container does."""

import os
import platform
import re
import shutil
import signal
import subprocess
import unittest

import test_known_answers
from harness import MEMORY_EVENTS, TIMEOUT, needs_root, state_of
from recording_test import CPUS, SPINNERS, NobodyTest, read_family

OFTEN = ("-F", "10000")


@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
class LockedDownTest(NobodyTest):
    def setUp(self):
        super().setUp()
        self.locked_prec = [*self.as_user, self.traced("locked_down"), "./prec"]

    def traced(self, stem, *flags, **options):
        return self.compile(f"traced/{stem}.c", *flags, **options)

    def prec(self, *words, **options):
        return self.run_tool(*self.locked_prec, *words, **options)

    def seconds(self, key, *words):
        return {row["keys"][key]: row["period"][0] / 1e9
                for row in self.report("--sort", key, *words)["rows"]}


class Samples(LockedDownTest):
    def test_threads_and_children_get_their_time_and_names(self):
        done = self.prec(self.family(), 300)
        self.assertRegex(done.stderr, "^prec: perf_event_open is refused, so .* by ptrace")
        seconds = self.seconds("sym")
        for name in SPINNERS:
            self.assertTrue(0.15 < seconds[name] < 0.35, seconds)
        self.assertEqual(set(self.counts("comm")), {"family", "worker", "child"})
        self.assertEqual({int(tid) for tid in self.counts("tid")}, set(read_family(done.stdout)))
        self.assertIn("user space only", self.prep().stdout)

    def test_stacks_are_whole(self):
        for how in ["-g"], ["--call-graph", "fp"]:
            with self.subTest(how):
                self.prec(*how, self.family(), 100)
                stacks = self.prep("--format", "folded").stdout
                self.assertRegex(stacks, r"_start;.*;main;spin_in_main")
                # A stray sample in the loader or the vDSO may be cut.
                self.assertNotRegex(stacks, r"\[cut\].*;spin_in_\w+(;spin\S*)? \d+\n")

    def test_samples_have_members_and_addresses(self):
        self.prec("-e", MEMORY_EVENTS, self.family(), 200)
        self.assertEqual(self.report("--data-type")["types"][0]["name"], "struct counters")
        self.assertIn("family+0x", self.prep("--sort", "cacheline").stdout)

    def test_page_faults_and_system_calls_are_not_user_time(self):
        script = ("import mmap, time\n"
                  "while time.process_time() < 0.6:\n"
                  "    with mmap.mmap(-1, 1 << 24) as fresh: fresh[::4096] = bytes(4096)")
        self.prec("/usr/bin/python3", "-c", script)
        self.assertLess(sum(self.seconds("pid").values()), 0.4)

    def prec_beside_a_rival(self, *command):
        self.start("taskset", "-c", CPUS[-1], "sh", "-c", "while :; do :; done")
        self.run_tool("taskset", "-c", CPUS[0], *self.locked_prec, "taskset", "-c", CPUS[-1],
                      *command)

    def test_a_long_call_is_not_charged_to_what_follows_it(self):
        self.prec_beside_a_rival(self.traced("shares"), "calls")
        self.assertLess(self.seconds("sym")["first"], 0.15)

    def test_nor_is_the_rest_of_a_call_that_a_stop_cut_short(self):
        self.prec(self.traced("shares"), "reads")
        self.assertLess(self.seconds("sym")["first"], 0.15)

    def test_a_thread_that_loses_its_cpu_in_system_calls_keeps_its_time(self):
        self.prec_beside_a_rival(self.family(), 300)
        seconds = self.seconds("sym")
        self.assertGreater(sum(seconds[name] for name in SPINNERS), 0.6, seconds)

    def test_a_loop_in_step_with_the_rate_is_seen_whole(self):
        self.prec("-F", 1000, self.traced("shares"), "beat")
        seconds = self.seconds("sym")
        for name in "briefly", "off_the_beat":
            self.assertGreater(seconds[name], 0.15, seconds)

    def test_code_between_frequent_calls_is_seen(self):
        usage = self.prec(self.traced("shares"), "often").stderr
        cpu_time = float(re.search(r"with ([\d.]+) s of CPU time", usage)[1])
        self.assertGreater(self.seconds("sym")["briefly"], cpu_time / 5)

    def test_a_thread_that_execs_does_not_bring_its_time_along(self):
        self.prec(self.traced("shares"), "exec")
        self.assertLess(self.seconds("sym").get("second", 0), 0.1)

    def test_an_orphan_and_what_it_execs_are_followed(self):
        self.prec("sh", "-c", f"( (sleep 0.05; {self.family()} 100) & ) | cat")
        self.assertEqual(self.spinners(), SPINNERS)

    def test_a_library_that_replaces_another_has_its_own_names(self):
        for name in "first", "later":
            self.traced("plugins", "-shared", "-fPIC", f"-DNAME={name}", name=f"{name}.so")
        done = self.prec(self.traced("plugins"), "./first.so", "./later.so")
        change = int(done.stdout.split()[1]) / 1000
        self.assertIn("first", self.counts("sym"))
        later = self.counts("sym", "--time", f"{change + 0.001},")
        self.assertEqual({"first", "later"} & set(later), {"later"})

    def test_one_of_two_thousand_threads_is_found_with_few_descriptors(self):
        self.run_tool("prlimit", "--nofile=256:256", *self.locked_prec, self.traced("threads"),
                      2000)
        self.assertGreater(self.counts("sym")["work_alone"], 10)

    def test_a_filter_applies(self):
        self.prec("--filter", "comm == worker", self.family(), 100)
        self.assertEqual(self.spinners(), {"spin_in_thread"})


class KnownAnswers(LockedDownTest, test_known_answers.KnownAnswersTest):
    def test_a_load_and_a_store(self):
        for case in test_known_answers.CASES[:2]:
            with self.subTest(case["source"]):
                self.check(case)


class Behaviour(LockedDownTest):
    """Each workload fails if it notices a stop. At this rate, stops fall everywhere."""

    def test_no_wait_fails_with_eintr(self):
        self.prec(*OFTEN, self.traced("waits"), 300)

    def test_no_transfer_is_cut_short(self):
        self.prec(*OFTEN, self.traced("transfers"), 10)

    def test_signals_and_stops_arrive_as_sent(self):
        self.prec(*OFTEN, self.traced("signals"))

    def test_a_thread_can_exec_while_others_are_stopped(self):
        self.prec(*OFTEN, self.traced("threads"), "exec", 50)

    def test_the_command_starts_as_it_would_alone(self):
        for command in (["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"],
                        ["cat", "/proc/self/limits"], ["ls", "/proc/self/fd"]):
            self.assertEqual(self.prec(*command).stdout,
                             self.run_tool(*self.as_user, *command).stdout)

    def test_its_status_is_passed_on(self):
        self.prec("sh", "-c", "exit 7", status=7)
        self.prec("sh", "-c", "kill -ABRT $$", status=128 + signal.SIGABRT)
        self.prec("./missing", status=127)

    def test_a_signal_to_its_parent_reaches_prec(self):
        done = self.prec("sh", "-c", "kill $PPID; exec sleep 100", status=128 + signal.SIGTERM)
        self.assertIn("wrote", done.stderr)

    def test_a_signal_to_its_whole_group_counts_once(self):
        self.prec("sh", "-c", "trap '' TERM; kill 0; sleep 0.3; exit 5", status=5,
                  start_new_session=True)

    def test_job_control_stops_and_continues_it(self):
        prec, family = self.start_family(*self.locked_prec, "-q", *OFTEN, process_group=0)
        for _ in range(10):
            os.killpg(prec.pid, signal.SIGTSTP)
            self.wait_until(lambda: all(state_of(tid) == "T" for tid in family), "all to stop")
            os.killpg(prec.pid, signal.SIGCONT)
            self.wait_until(lambda: all(state_of(tid) != "T" for tid in family), "all to go on")
        prec.terminate()
        self.assertEqual(prec.wait(TIMEOUT), 128 + signal.SIGTERM)

    def test_it_ends_while_prec_is_stopped(self):
        prec, family = self.start_family(*self.locked_prec, "-q", *OFTEN, milliseconds=200)
        prec.send_signal(signal.SIGSTOP)
        self.wait_until(lambda: not os.path.exists(f"/proc/{family.pid}"), "the command's end")
        prec.send_signal(signal.SIGCONT)
        self.assertEqual(prec.wait(TIMEOUT), 0)

    def test_it_goes_on_unharmed_if_prec_is_killed(self):
        for name, length in ("transfers", 5), ("waits", 100):
            prec = self.start(*self.locked_prec, "-q", *OFTEN, self.traced(name), length,
                              stdout=subprocess.PIPE)
            self.assertEqual(prec.stdout.readline(), "ready\n")
            prec.kill()
            self.assertEqual(prec.stdout.read(), "whole\n")

    def test_it_goes_on_if_the_sampling_process_is_killed(self):
        done = self.prec("sh", "-c", "kill -KILL $PPID; echo alive", status=128 + signal.SIGKILL)
        self.assertEqual(done.stdout, "alive\n")
        self.prep()

    @needs_root
    def test_a_setuid_program_keeps_its_privileges(self):
        program = self.traced("setuid")
        os.chmod(shutil.copy(program, self.folder / "as_root"), 0o4755)
        if self.run_tool(*self.as_user, program, "./as_root", 1, status=None).returncode:
            self.skipTest("needs a folder for setuid programs")
        # A seccomp filter would take them away by itself.
        self.run_tool(*self.as_user, "./prec", "--sampler", "ptrace", *OFTEN, program, "./as_root",
                      50)

    def test_a_debugger_has_its_children_to_itself(self):
        self.prec(*OFTEN, self.traced("debugger"))

    def test_leak_checks_work(self):
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                leaks = self.traced("leaks", "-fsanitize=address", compiler=compiler)
                self.assertIn("a leak check may trace", self.prec(*OFTEN, leaks, 40).stderr)
        self.prec(self.traced("shares", "-fsanitize=address"), "calls")
        self.assertIn("first", self.counts("sym"))


class Refusals(LockedDownTest):
    def test_what_needs_the_kernel_is_refused_before_the_command_runs(self):
        for words, message in (
            (["-a"], "leave out -a"), (["-p", "1"], "leave out -a, -C, -p"),
            (["-e", "cycles"], "cannot record cycles: ptrace gives only"),
            (["-e", "page-faults"], "cannot record page-faults: ptrace gives only"),
            (["-e", "cpu-clock:k"], "in user space"), (["--off-cpu"], "ptrace gives only"),
            (["--sampler", "perf"], "cannot record"),
        ):
            with self.subTest(words):
                done = self.prec(*words, "echo", "ran", status=125)
                self.assertEqual(done.stdout, "")
                self.assertIn(message, done.stderr)
                self.assertIn("--cap-add PERFMON", done.stderr)
        self.assertIn("the same rate", self.prec("-e", "cpu-clock,mem-loads/freq=99/", "true",
                                                 status=125).stderr)

    def test_check_and_list_know_this_way(self):
        self.assertRegex(self.prec("--check").stdout,
                         r"Your own commands +yes, by ptrace.*\nperf_event_open +no: ")
        self.assertRegex(self.prec("--check").stdout, r"Timer skid +one instruction")
        self.assertEqual(re.findall(r"^  (\S+)", self.prec("--list").stdout, re.M),
                         ["mem-loads", "mem-stores", "cpu-clock", "task-clock"])

    def test_without_ptrace_either_both_causes_are_named(self):
        neither = self.traced("locked_down", "-DSYS_REFUSED=SYS_ptrace", name="neither")
        for words in ["true"], ["--check"]:
            # A sanitized prec's own leak check needs ptrace.
            done = self.run_tool(*self.as_user, neither, "./prec", *words, status=125,
                                 env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
            self.assertRegex(done.stdout + done.stderr,
                             r"(?s)perf_event_open is blocked.*cannot sample by ptrace")
