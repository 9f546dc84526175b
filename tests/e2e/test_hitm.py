"""--contention on made-up samples of PEBS and IBS, in threads and in processes."""

import made_perf_file as made
import made_recording
from data_sources import HIT, HITM, L1, L3, LOAD, LOCKED, RAM, STORE
from harness import ToolTest
from perf_file_test import IBS, LOADS, STORES, PerfFileTest

HEAP, ELSEWHERE, KERNEL_HEAP = 0x7F00_0000_0000, 0x7E00_0000_0000, 0xFFFF_8880_0000_0000
ONE, OTHER = made.PID, made.PID + 1
TAKEN = LOAD | L3 | HIT | HITM
PEBS = [event._replace(addresses=True) for event in (LOADS, STORES)]
MICROSECOND, SECOND = 10**3, 10**9


class Contended(PerfFileTest):
    def setUp(self):
        super().setUp()
        self.program = self.build()

    def access(self, function, address, source, **fields):
        fields.setdefault("weight", 0 if source & STORE else 100)
        return {"ip": self.at[function], "address": address, "source": source, **fields}

    def lines(self, one, other, apart=SECOND, events=PEBS, before=(), more=()):
        """Ten turns each, on two CPUs. A second apart, only a HITM can tell of a fight."""
        samples = [made.sample(time=SECOND + turn * apart, cpu=turn % 2, **(one, other)[turn % 2])
                   for turn in range(20)]
        self.write_run(self.program, [*before, *samples, *more], events=events)
        return self.report("--contention")["contention"]["lines"]

    def uses(self, line):
        return {it["member"]: (it["readers"], it["writers"]) for it in line["members"]}


class Threads(Contended):
    def test_a_hitm_beside_a_store_is_false_sharing_and_a_miss(self):
        store = self.access("set_first", HEAP, STORE | L1 | HIT, event=1, tid=OTHER)
        elsewhere = made.sample(**self.access("read_left", ELSEWHERE, LOAD | L1 | HIT, weight=250))
        [line] = self.lines(self.access("read_right", HEAP + 8, TAKEN), store, more=[elsewhere])
        self.assertEqual([line[it] for it in ("sharing", "hitm", "time_percent", "miss_percent")],
                         ["false", 10, 80, 80])
        self.assertEqual(self.uses(line),
                         {"struct pair.left": ([], [OTHER]), "struct pair.right": ([ONE], [])})
        self.assertIn(", 10 HITM\nTime 80.00%, miss 80.00%\n", self.prep("--contention").stdout)
        self.prep("--pack", "packed.data")
        self.assertEqual(self.report("--contention", "packed.data")["contention"]["lines"], [line])
        self.assertEqual(self.lines(self.access("read_right", HEAP + 8, TAKEN & ~HITM), store), [])

    def test_a_hitm_on_the_stored_bytes_is_true_sharing(self):
        [line] = self.lines(self.access("read_left", HEAP, TAKEN),
                            self.access("set_first", HEAP, STORE | L1 | HIT, event=1, tid=OTHER))
        self.assertEqual(line["sharing"], "true")

    def test_a_line_that_one_thread_has_to_itself_is_not_contended(self):
        self.assertEqual(self.lines(*[self.access("read_left", HEAP, TAKEN)] * 2), [])

    def test_ibs_reports_an_update_as_a_load_and_may_have_no_hitm(self):
        def lines(function, lock=0):
            return self.lines(self.access("read_left", HEAP, LOAD | L3 | HIT),
                              self.access(function, HEAP + 8, LOAD | L3 | HIT | lock, tid=OTHER),
                              MICROSECOND, [IBS._replace(addresses=True)])

        self.assertEqual(lines("read_right"), [])
        for [line] in lines("bump_second"), lines("read_right", LOCKED):
            self.assertEqual(self.uses(line)["struct pair.right"], ([OTHER], [OTHER]))

    def test_lines_rank_by_their_latency(self):
        def fight(address, count, weight):
            return [made_recording.Sample(tid=1 + turn % 2, time=turn * SECOND, address=address,
                                          weight=weight, data_source=RAM | HIT | HITM)
                    for turn in range(count)]

        self.write(made_recording.recording([*fight(64, 20, 50), *fight(128, 10, 300)],
                                            events=["mem-loads"],
                                            source=made_recording.SOURCE_PEBS), "prec.data")
        self.assertEqual([(line["address"], line["hitm"], line["miss_percent"])
                          for line in self.report("--contention")["contention"]["lines"]],
                         [("0x80", 10, 75), ("0x40", 20, 25)])


class Processes(Contended):
    def between(self, address, other_address, *mappings):
        return self.lines(self.access("read_left", address, TAKEN),
                          self.access("bump_second", other_address + 8, TAKEN, pid=OTHER),
                          before=[made.fork(OTHER), *mappings])

    def mapped(self, one, other):
        return self.between(HEAP, HEAP, made.shared_mapping(ONE, HEAP, *one),
                            made.shared_mapping(OTHER, HEAP, *other))

    def test_an_object_is_known_by_its_inode_and_a_line_by_its_offset(self):
        [line] = self.between(
            HEAP + 0x3040, ELSEWHERE + 0x40,
            made.shared_mapping(ONE, HEAP, "/dev/shm/draft (deleted)", 7),
            made.shared_mapping(OTHER, ELSEWHERE, "/dev/shm/linked", 7, generation=99,
                                offset=0x3000, time=3))
        self.assertEqual((line["object"], line["address"], line["sharing"]),
                         ("/dev/shm/draft", "0x3040", "false"))
        self.assertEqual([it["tids"] for it in line["processes"]], [[ONE], [OTHER]])

    def test_what_only_looks_like_one_object(self):
        zero, segment = "/dev/zero (deleted)", "/SYSV00000000 (deleted)"
        self.assertEqual(len(self.mapped((segment, 0, 1), (segment, 0, 1))), 1)
        for one, other in [((zero, 7), (zero, 8)),
                           ((zero, 7), (segment, 7)),
                           ((segment, 0, 1), (segment, 0, 2)),
                           (("/db", 7, 0, 0, 1), ("/db", 7, 0, 0, 2)),
                           (("/db", 7, 0, 0), ("/db", 7, 0, 4096)),
                           (("anon_inode:[io_uring]", 7),) * 2,
                           (("/dev/dri/card0", 7),) * 2]:
            with self.subTest(one=one, other=other):
                self.assertEqual(self.mapped(one, other), [])

    def test_the_kernels_memory_is_common_to_all_and_the_heap_is_not(self):
        [line] = self.between(KERNEL_HEAP, KERNEL_HEAP)
        self.assertEqual((line["memory"], len(line["processes"])), ("kernel", 2))
        self.assertEqual(self.between(HEAP, HEAP), [])

    def test_two_recordings_share_nothing(self):
        self.mapped(("/db", 7), ("/db", 7))
        self.prep("--convert", "copy.data")
        lines = self.report("--contention", "perf.data", "copy.data")["contention"]["lines"]
        self.assertEqual([line["samples"] for line in lines], [20, 20])


class Replays(ToolTest):
    def fight(self, start, turns, address=HEAP):
        """A reader and a writer take turns on one line."""
        return [made_recording.Sample(tid=1 + turn % 2, cpu=turn % 2, event=turn % 2,
                                      address=address, time=start + turn * MICROSECOND)
                for turn in range(turns)]

    def test_a_pipe_gives_what_the_file_does(self):
        data = made_recording.recording(self.fight(SECOND, 20), events=("mem-loads", "mem-stores"))
        (self.folder / "prec.data").write_bytes(data)
        piped = self.report("--contention", "-i", "-", input=data, text=False)
        self.assertEqual([line["samples"] for line in piped["contention"]["lines"]], [20])
        self.assertEqual(piped, self.report("--contention"))

    def test_a_report_of_the_kernels_line_is_private_even_from_user_samples(self):
        (self.folder / "prec.data").write_bytes(made_recording.recording(
            self.fight(SECOND, 20, KERNEL_HEAP), events=("mem-loads", "mem-stores")))
        self.prep("--contention", "-o", "report", umask=0o022)
        self.assertEqual((self.folder / "report").stat().st_mode & 0o777, 0o600)

    def test_a_line_has_all_its_samples_though_it_clashes_only_in_a_later_window(self):
        alone = [made_recording.Sample(address=HEAP)]
        other = [made_recording.Sample(tid=2, address=ELSEWHERE + 64 * n) for n in range(1000)]
        first, filler, last = made_recording.payloads([alone, other, self.fight(SECOND, 20)],
                                                      events=("mem-loads", "mem-stores"))
        parts = enumerate([first, *[filler] * 270, last])
        (self.folder / "prec.data").write_bytes(made_recording.file_header() + b"".join(
            made_recording.chunk(made_recording.END if part is last else made_recording.BATCH,
                                 number, part) for number, part in parts))
        found = self.report("--contention")["contention"]
        self.assertEqual(found["with_address"], 270_021)
        self.assertEqual([line["samples"] for line in found["lines"]], [21])
