"""--contention, between processes that share memory and those that only seem to."""

import subprocess

from harness import PREC, ToolTest, needs_sampling, needs_two_cpus, samples_by

HITS, MISSES = "struct counters.hits", "struct counters.misses"
TIMER = "--memory-source", "timer"


@needs_sampling
@needs_two_cpus
class Processes(ToolTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("layout/processes.c")

    def lines(self, *words):
        found = self.report("--contention", "--symbols", "count_*", *words)["contention"]
        self.assertGreater(found["with_address"], 20)
        return found["lines"]

    def assert_false_sharing(self, line):
        pids = [process["pid"] for process in line["processes"]]
        self.assertEqual((line["sharing"], line["memory"], line["address"], len(pids)),
                         ("false", "shared", "0x1000", 2))
        writers = {member["member"]: member["writers"] for member in line["members"]}
        self.assertEqual(sorted(writers), [HITS, MISSES])
        self.assertEqual(sorted(writers[HITS] + writers[MISSES]), pids)
        self.assertGreater(line["miss_percent"], line["time_percent"] / 2)

    def test_each_kind_of_shared_memory(self):
        names = {"anonymous": r"^\[shared:\d+]$", "sysv": r"^\[sysv:\d+]$",
                 "posix": r"/shm/prec-test-\d+$", "memfd": "^/memfd:counters$",
                 "file": "/counters.db$"}
        for memory, name in names.items():
            with self.subTest(memory):
                self.prec(*TIMER, self.program, memory)
                [line] = self.lines()
                self.assert_false_sharing(line)
                self.assertRegex(line["object"], name)

    def test_true_sharing_in_text_in_a_pack_and_by_cache_line(self):
        self.prec(*TIMER, self.program, "memfd", "true")
        [line] = self.lines()
        one, other = (process["pid"] for process in line["processes"])
        text = self.prep("--contention").stdout
        self.assertIn("true sharing: line 0x1000 of /memfd:counters, between 2 threads of 2"
                      f" processes\nProcesses: {one} processes, {other} processes\n", text)
        self.assertIn(f"written by {one}, {other}\n", text)
        by_line = samples_by(self.report("--sort", "cacheline"), "cacheline")
        self.assertGreaterEqual(by_line["memfd:counters+0x1000"], line["samples"])
        self.prep("prec.data", "--pack", "packed.data")
        self.program.unlink()
        self.assertEqual(self.lines("packed.data"), [line])

    def test_memory_that_was_mapped_before_the_recording(self):
        for memory in "anonymous", "sysv":
            with self.subTest(memory):
                pair = self.start(self.program, memory, "held", stdin=subprocess.PIPE,
                                  stdout=subprocess.PIPE)
                pids = ",".join(pair.stdout.readline().strip() for _ in range(2))
                output = self.folder / f"{memory}.data"
                prec = self.start(PREC, "-q", *TIMER, "-p", pids, "-o", output)
                self.wait_until(output.exists, "the recording to start")
                pair.stdin.close()
                self.assertEqual(prec.wait(), 0)
                [line] = self.lines(output)
                self.assert_false_sharing(line)

    def test_the_same_address_is_not_the_same_memory(self):
        for memory in "copied", "copied-file", "replaced":
            with self.subTest(memory):
                self.prec(*TIMER, self.program, memory, "true")
                self.assertEqual(self.lines(), [])
