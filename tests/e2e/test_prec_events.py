"""Events and rates on the real kernel. Faults, breakpoints and tracepoints give exact counts."""

import re
import signal
import subprocess
import time

from harness import PREC, TIMEOUT, all_members, needs_root, needs_sampling
from recording_test import CLOCK, RecordingTest

FAULTS = {"write_heads": 100, "read_tails": 37, "write_ledger": 8}
PERF_SAMPLE_ADDR = 8


@needs_sampling
class ExactCounts(RecordingTest):
    def faults(self, *flags):
        return self.compile("recording/faults.c", *flags)

    def members(self, type_name):
        (found,) = self.report(f"--data-type={type_name}")["types"]
        return {name: sum(member["samples"]) for name, member in all_members(found)}

    def address_of(self, symbol, program):
        symbols = self.run_tool("nm", program).stdout
        return int(re.search(rf"(?m)^(\w+) . {symbol}$", symbols)[1], 16)

    def test_page_faults_by_function_and_by_member(self):
        for flags in ["-O2"], ["-O0", "-no-pie"]:
            with self.subTest(flags):
                self.prec("-e", "page-faults", "-c", 1, self.faults(*flags))
                self.assertEqual(self.counts("sym", "--symbols", ",".join(FAULTS)), FAULTS)
                self.assertEqual(
                    self.members("record"),
                    {"head": 100, "unused": 0, "tail": 37, "rest": 0, "never": 0},
                )
                self.assertEqual(self.members("ledger"), {"debits": 5, "credits": 3})
                self.assertEqual(self.counts("type")["struct record"], 137)
                self.assertEqual(self.counts("member")["struct record.tail"], 37)

    def test_each_event_has_its_own_column_and_period(self):
        events = "{page-faults,minor-faults/period=10/},major-faults:u"
        self.prec("-e", events, "-c", 1, self.faults())
        report = self.report("--sort", "sym", "--symbols", "write_heads")
        self.assertEqual(
            [event["name"] for event in report["events"]],
            ["page-faults", "minor-faults/period=10/", "major-faults:u"],
        )
        every, tenth, none = report["rows"][0]["samples"]
        self.assertEqual((every, none), (100, 0))
        self.assertAlmostEqual(tenth, 10, delta=2)
        self.assertEqual(report["rows"][0]["period"], [100, 10 * tenth, 0])

    def test_a_leader_that_reads_its_group(self):
        self.prec("-e", "{page-faults,minor-faults}:S", "-c", 1, self.faults())
        (row,) = self.report("--sort", "sym", "--symbols", "write_heads")["rows"]
        self.assertEqual(row["period"][0], 100)
        self.assertAlmostEqual(row["period"][1], 100, delta=2)

    def test_a_data_breakpoint_blames_the_access_before_it(self):
        self.skip_without_breakpoints()
        program = self.faults("-no-pie")
        credits = self.address_of("ledger", program) + 5 * 4096
        self.prec("-e", f"mem:{credits:#x}/1:w:u", program)
        self.assertEqual(self.counts("sym"), {"write_ledger": 1})
        self.assertEqual(self.members("ledger"), {"debits": 0, "credits": 1})

    def test_a_code_breakpoint(self):
        self.skip_without_breakpoints()
        program = self.faults("-no-pie")
        self.prec("-e", f"mem:{self.address_of('read_tails', program):#x}:x", program)
        self.assertEqual(self.counts("sym"), {"read_tails": 1})

    @needs_root
    def test_a_tracepoint(self):
        self.run_tool(*self.with_tracefs(), PREC, "-e", "sched:sched_process_fork",
                      self.family(), 1)
        self.assertEqual(self.total(), 2)
        self.assertEqual(self.report()["events"][0]["source"], "tracepoint")


@needs_sampling
class Rates(RecordingTest):
    def test_frequency_and_period(self):
        program = self.family()
        for words, period in ([], 10**9 // 3999), (["-F", 500], 2 * 10**6), (["-c", 10**6], 10**6):
            with self.subTest(words):
                self.prec(*CLOCK, *words, program, 60)
                (event,) = self.report()["events"]
                self.assertEqual(event["period"], period * event["samples"])
                self.assertTrue(60e6 < event["period"] < 540e6, f"180 ms ran, but {event}")

    def test_the_default_event_and_the_summary_line(self):
        summary = self.prec(self.family()).stderr.splitlines()[-1]
        (event,) = self.report()["events"]
        self.assertRegex(event["name"], "cycles|cpu-clock")
        self.assertRegex(summary, f"^prec: wrote {event['samples']} samples of .* to prec.data: ")
        self.assertGreater(event["samples"], 0)

    def test_d_asks_for_data_addresses(self):
        def asks_for_addresses(*words):
            described = self.prec("-v", "-e", "context-switches", *words, "true").stderr
            fields = re.search(r"context-switches: .*sample_type (\w+)", described)[1]
            return bool(int(fields, 16) & PERF_SAMPLE_ADDR)

        self.assertTrue(asks_for_addresses("-d"))
        self.assertFalse(asks_for_addresses())

    def test_a_delay_leaves_out_the_start_but_not_its_mappings(self):
        before = time.monotonic()
        prec, _ = self.start_family(PREC, "-q", *CLOCK, "-D", 400)
        self.wait_until((self.folder / "prec.data").exists, "the recording to start")
        self.wait_for_samples()
        prec.terminate()
        prec.wait(TIMEOUT)
        self.assertGreater(min(self.counts("time", "--time-quantum", "1ms")), before + 0.399)
        self.assertTrue(self.spinners())

    def test_a_hardware_event_that_never_fires_is_blamed_and_not_the_program(self):
        env = self.preloading("recording/silent_pmu.c")
        messages = self.prec("-e", "cycles", self.family(), 5, env=env).stderr
        self.assertRegex(messages, r"cycles never fired.*\n.*-e cpu-clock.*\n.*wrote 0 samples")
        self.assertNotIn("never fired", self.prec("-e", "major-faults", "true").stderr)

    def test_buffers_that_had_room_are_not_blamed_for_losses(self):
        self.assertNotIn("overflowed", self.prec(*CLOCK, "-F", "max", self.family(), 5).stderr)

    def test_samples_that_find_the_buffer_full_are_counted_as_lost(self):
        program = self.compile("recording/faults.c")
        script = f"read go; for i in 1 2 3 4 5 6 7 8; do {program}; done; echo done; read go; true"
        prec = self.start_recording(
            "-m", 1, "-e", "page-faults", "-c", 1, "sh", "-c", script,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        )
        prec.send_signal(signal.SIGSTOP)
        print(file=prec.stdin, flush=True)
        prec.stdout.readline()
        prec.send_signal(signal.SIGCONT)
        _, messages = prec.communicate("\n", TIMEOUT)
        lost = self.report()["lost"]
        self.assertGreater(lost, 0)
        self.assertGreaterEqual(lost + self.total(), 8 * sum(FAULTS.values()))
        self.assertIn(f"{lost} lost", messages)
        self.assertIn("enlarge them with -m", messages)
        self.assertIn(f"{lost} lost", self.prep().stdout)
