"""Cache levels and latencies, on made-up PEBS samples."""

import struct

import made_recording
from data_sources import (CXL, FORWARD, HIT, HITM, HOPS_0, L0, L1, L2, L2_MISS_BUFFER, L3, LFB,
                          LOAD, MISS, NO_LEVEL, NOT_MEMORY, PEER, RAM, REMOTE, STORE, TLB_L1_MISS,
                          TLB_L2_HIT, TLB_L2_MISS)
from harness import all_members
from made_perf_file import RAW, Event, file_form, sample, string
from perf_file_test import IBS, LOADS, STORES, PerfFileTest


class Levels(PerfFileTest):
    def levels(self, *sources):
        self.write(file_form([sample(source=source) for source in sources], [LOADS]))
        return self.counts("mem")

    def test_the_old_encoding_has_a_bit_for_each_level(self):
        l1, lfb, l2, l3, ram = (1 << bit for bit in range(8, 13))
        self.assertEqual(
            self.levels(l1 | HIT, l1 | HIT, l1 | MISS, lfb | HIT, l2 | HIT, l3 | HIT, ram | HIT, 0),
            {"L1 hit": 2, "L1 miss": 1, "LFB hit": 1, "L2 hit": 1, "L3 hit": 1, "RAM hit": 1,
             "N/A": 1})

    def test_the_new_encoding_has_a_number(self):
        self.assertEqual(
            self.levels(L0 | HIT, L3 | MISS, LFB | HIT, RAM | HIT, RAM | HIT | REMOTE, NO_LEVEL),
            {"L0 hit": 1, "L3 miss": 1, "LFB hit": 1, "RAM hit": 1, "remote RAM hit": 1, "N/A": 1})

    def test_the_encodings_share_their_rows(self):
        self.assertEqual(self.levels(1 << 10 | HIT, 2 << 33 | HIT, 15 << 33 | 1 << 10 | HIT),
                         {"L2 hit": 3})


class Latencies(PerfFileTest):
    def setUp(self):
        super().setUp()
        program = self.build()
        often = [sample(self.at["read_left"], weight=weight) for weight in (10, 20, 45)]
        self.write_run(program, [*often, sample(self.at["read_right"], weight=425)], events=[LOADS])

    def test_members_have_their_average(self):
        text = self.prep("--data-type").stdout
        self.assertRegex(text, r"75\.00 +25 .* 0 +8 +long int +left;")
        self.assertRegex(text, r"25\.00 +425 .* 8 +8 +long int +right;")

    def test_instructions_have_their_average(self):
        self.assertRegex(self.prep("--annotate=read_left").stdout, r"100\.00 +25 .*mov")

    def test_weight_ranks_by_latency(self):
        def ranking(*words):
            return [(row["keys"]["sym"], row["percent"])
                    for row in self.report("--sort=sym", *words)["rows"]]

        self.assertEqual(ranking(), [("read_left", [75]), ("read_right", [25])])
        self.assertEqual(ranking("--weight"), [("read_right", [85]), ("read_left", [15])])

    def test_a_converted_copy_keeps_them(self):
        self.prep("--convert", "copy.data")
        self.assertEqual(self.report("--weight", "copy.data")["rows"][0]["period"], [425])


class Misses(PerfFileTest):
    def figures(self, samples, events, *words, **description):
        """The time and the miss of each CPU, which stands for a case."""
        self.write(file_form(samples, events, **description))
        return self.by_cpu(*words)

    def by_cpu(self, *words):
        return {row["keys"]["cpu"]: (row.get("time_percent"), row.get("miss_percent"))
                for row in self.report("--sort", "cpu", *words)["rows"]}

    def assert_misses(self, event, hits, misses):
        """Each case is a data source and a latency."""
        cases = [*hits, *misses]
        found = self.figures([sample(cpu=cpu, source=source, weight=weight)
                              for cpu, (source, weight) in enumerate(cases)], [event])
        for cpu, (source, weight) in enumerate(cases):
            with self.subTest(source=hex(source), weight=weight):
                time, miss = found[cpu]
                self.assertGreater(time, 0)
                self.assertEqual(miss, time if cpu >= len(hits) else 0)

    def test_the_level_decides_and_not_the_latency(self):
        old_l2, old_l3, old_remote_cache = 1 << 10, 1 << 11, 1 << 15
        near = [L0 | HIT, L1 | HIT, L2 | HIT, old_l2 | HIT]
        far = [L2 | MISS, L2_MISS_BUFFER | HIT, L3 | HIT, L3 | MISS, RAM | HIT, CXL, old_l3 | HIT,
               old_remote_cache | HIT]
        self.assert_misses(LOADS, [(it, 300) for it in near], [(it, 20) for it in far])

    def test_a_line_from_another_core_or_a_page_walk_is_a_miss_at_any_level(self):
        self.assert_misses(
            LOADS, [(L2 | HIT | it, 90) for it in (TLB_L1_MISS, TLB_L2_HIT)],
            [(L2 | HIT | it, 90) for it in (HITM, FORWARD, PEER, REMOTE, HOPS_0, TLB_L2_MISS)])

    def test_the_latency_decides_where_the_level_does_not(self):
        vague = LFB | HIT, L1 | MISS, NO_LEVEL
        self.assert_misses(LOADS, [(it, 18) for it in vague], [(it, 150) for it in vague])

    def test_stores_that_have_no_latency(self):
        self.assert_misses(STORES, [(STORE | L1 | HIT, 0)], [(STORE | L1 | MISS, 0)])
        self.assert_misses(IBS, [(STORE | L1 | HIT, 0), (STORE | L2 | HIT, 0)],
                           [(STORE | NO_LEVEL, 0), (STORE | LFB | HIT, 0)])

    def test_time_is_the_period_times_the_first_of_the_packed_latencies(self):
        others = 999 << 32 | 999 << 48
        samples = [sample(cpu=0, period=10, weight=30 | others, source=L2 | HIT, address=8),
                   sample(cpu=1, period=3, weight=300 | others, source=RAM | HIT, address=8)]
        self.assertEqual(self.figures(samples, [LOADS._replace(addresses=True)]),
                         {0: (25, 0), 1: (75, 75)})

    def test_pebs_stores_do_not_swamp_the_loads_whatever_their_names(self):
        samples = [sample(cpu=0, period=10, weight=200, source=LOAD | RAM | HIT),
                   sample(cpu=1, period=10**5, source=STORE | L1 | MISS, event=1)]
        for names in ("mem-loads", "mem-stores"), ("first", "second"):
            events = [LOADS._replace(name=names[0]), STORES._replace(name=names[1])]
            self.assertEqual(self.figures(samples, events), {0: (100, 100), 1: (0, 0)})
        self.assertIn("total latency of the sampled loads", self.prep().stdout)

    def test_an_event_with_no_levels_has_no_such_figures(self):
        for event in IBS, Event("inst_retired.any", RAW, 0xC0, precise=2):
            self.assertEqual(self.figures([sample(source=NOT_MEMORY)], [event]), {0: (None, None)})

    def test_ibs_behind_precise_cycles_and_in_a_copy(self):
        samples = [*[sample(cpu=0, source=LOAD | L1 | HIT)] * 25,
                   sample(cpu=1, source=LOAD | RAM | HIT, weight=300),
                   *[sample(cpu=2, source=NOT_MEMORY)] * 50]
        expected = {0: (25, 0), 1: (75, 75), 2: (0, 0)}
        pmus = {16: struct.pack("<II", 1, IBS.type) + string("ibs_op")}
        for event in IBS, Event("cycles:p", 0, precise=1):
            self.assertEqual(self.figures(samples, [event], more=pmus), expected)
        self.prep("--convert", "copy.data")
        self.assertEqual(self.by_cpu("copy.data"), expected)

    def test_the_loads_and_stores_of_ibs_add_up(self):
        made = made_recording.Sample
        samples = [made(cpu=0, period=3, weight=100, data_source=LOAD | L3 | HIT),
                   made(cpu=1, period=25, data_source=STORE | L1 | HIT, event=1)]
        self.write(made_recording.recording(samples, events=("mem-loads", "mem-stores"),
                                            source=made_recording.SOURCE_IBS), "prec.data")
        self.assertEqual(self.by_cpu(), {0: (75, 75), 1: (25, 0)})

    def test_with_ibs_a_rare_miss_outranks_many_hits(self):
        program = self.build()
        self.write_run(program, [*[sample(self.at["read_left"], source=LOAD | L1 | HIT)] * 25,
                                 sample(self.at["read_right"], source=LOAD | RAM | HIT,
                                        weight=300)], events=[IBS])
        [pair] = self.report("--data-type")["types"]
        self.assertEqual({name: (it["time_percent"], it["miss_percent"])
                          for name, it in all_members(pair)}, {"left": (25, 0), "right": (75, 75)})
        self.assertEqual([row["keys"]["member"] for row in self.report("--sort=member")["rows"]],
                         ["struct pair.right", "struct pair.left"])
        for view in "--data-type", "--sort=sym", "--contention":
            self.assertIn("of the sampled accesses, and not of the run", self.prep(view).stdout)
            self.assertIn("not of the run", " ".join(self.report(view)["warnings"]))
