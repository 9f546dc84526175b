"""Which of the timer's samples are taken for misses: on made recordings, and on a real program."""

import platform
import unittest

from harness import MEMORY_EVENTS, ToolTest, needs_sampling
from ticks import AFTER_BRANCH, ALSO_STORES, BLAME_RETRIED, KIB, MIB, OTHER, PAGE, STORE, Ticks


class ModelTest(ToolTest):
    def assert_shares(self, nodes, hits=(), misses=()):
        shares = {name: round(100 * node["miss_percent"] / node["time_percent"])
                  for name, node in nodes.items()}
        self.assertEqual([name for name in hits if shares[name] >= 15], [], shares)
        self.assertEqual([name for name in misses if shares[name] <= 75], [], shares)

    def check(self, ticks, hits=(), misses=(), **description):
        (self.folder / "prec.data").write_bytes(ticks.recording(**description))
        rows = self.report("--sort", "sym")["rows"]
        self.assert_shares({row["keys"]["sym"]: row for row in rows}, hits, misses)


class Reuse(ModelTest):
    def test_tables_that_are_read_in_phases(self):
        ticks = Ticks()
        for _ in range(10):
            ticks.add_random("tiny", 16 * KIB, 130).add_random("small", 256 * KIB, 200)
            ticks.add_random("large", 8 * MIB, 300).add_random("huge", 256 * MIB, 660)
        self.check(ticks, ["tiny", "small"], ["large", "huge"])

    def test_the_recorded_size_of_l2_counts(self):
        ticks = Ticks().add_random("table", 1 * MIB, 3000)
        self.check(ticks, misses=["table"], properties={"l2-size": str(128 * KIB)})
        self.check(ticks, hits=["table"], properties={"l2-size": str(4 * MIB)})

    def test_a_few_hot_lines_do_not_hide_the_cold_ones(self):
        ticks = Ticks()
        for _ in range(400):
            ticks.add_random("skewed", 128, 1).add_random("skewed", 512 * MIB, 9)
        self.check(ticks, misses=["skewed"])

    def test_one_routine_for_a_small_table_and_a_large_one(self):
        ticks = Ticks()
        phases = ("large", MIB, 16 * MIB, 2000), ("small", 0, 256 * KIB, 6000)
        for comm, start, size, count in phases:
            for _ in range(count):
                ticks.add("lookup", start + ticks.anywhere_in(size), comm=comm)
        self.check(ticks)
        rows = self.report("--sort", "comm")["rows"]
        self.assert_shares({row["keys"]["comm"]: row for row in rows}, ["small"], ["large"])

    def test_many_instructions_that_share_a_small_table(self):
        ticks = Ticks()
        for _ in range(4000):
            ticks.add_random("spread", 256 * KIB, 1, offset=4 * ticks.random.randrange(50))
        self.check(ticks, ["spread"])

    def test_a_few_samples_of_a_tiny_table(self):
        self.check(Ticks().add_random("tiny", 16 * KIB, 30), ["tiny"])

    def test_lines_that_crowd_into_few_cache_sets(self):
        ticks = Ticks()
        for _ in range(3000):
            ticks.add("strided", ticks.anywhere_in(2000 * PAGE, PAGE))
        self.check(ticks, misses=["strided"])

    def test_a_small_working_set_that_moves_on(self):
        ticks = Ticks()
        for tick in range(3000):
            ticks.add("drifting", tick // 20 * 16 * KIB + ticks.anywhere_in(16 * KIB))
        self.check(ticks, ["drifting"])

    def test_a_fast_stream(self):
        ticks = Ticks()
        for tick in range(1000):
            ticks.add("stream", tick * 2_000_064)
        self.check(ticks, misses=["stream"])

    def test_a_thread_that_is_held_up_between_ticks(self):
        ticks = Ticks()
        for _ in range(40):
            ticks.add_random("huge", 256 * MIB, 30)
            ticks.add("huge", address=ticks.samples[-1].address)
        self.check(ticks, misses=["huge"])

    def test_processes_with_the_same_addresses_share_no_lines(self):
        ticks = Ticks()
        for line in range(200):
            for pid in range(1, 21):
                ticks.add_update("forked", line * 1_000_000, pid=pid, tid=pid, cpu=pid % 2)
        self.check(ticks, misses=["forked"])
        levels = {row["keys"]["mem"] for row in self.report("--sort", "mem")["rows"]}
        self.assertEqual([level for level in levels if "another core" in level], [])


class Threads(ModelTest):
    def in_parallel(self, add, threads=2, count=2000):
        ticks = Ticks()
        for _ in range(count):
            for cpu in range(threads):
                add(ticks, tid=cpu + 1, cpu=cpu)
        return ticks

    def test_each_has_a_cache_of_its_own(self):
        def add(ticks, cpu, tid):
            ticks.add_update("own", cpu * MIB + ticks.anywhere_in(256 * KIB), cpu=cpu, tid=tid)
        self.check(self.in_parallel(add, threads=8, count=1000), ["own"])

    def test_a_line_that_both_write(self):
        self.check(self.in_parallel(lambda ticks, **thread: ticks.add_update(
            "shared", 8 * thread["cpu"], **thread)), misses=["shared"])

    def test_a_writer_that_seldom_stalls(self):
        ticks = Ticks()
        for tick in range(3000):
            ticks.add("reader", address=PAGE, tid=1)
            if tick % 40:
                ticks.add("work", event=OTHER, tid=2, cpu=1)
            else:
                ticks.add("writer", address=PAGE + 8, event=STORE, tid=2, cpu=1)
        self.check(ticks, misses=["reader"])

    def test_a_fight_that_ends(self):
        ticks = self.in_parallel(lambda ticks, **thread: ticks.add_update(
            "fought", address=PAGE, at=0, **thread), count=500)
        for _ in range(3000):
            ticks.add_update("alone", address=PAGE, at=0)
        self.check(ticks, ["alone"], ["fought"])

    def test_a_write_that_only_the_loads_show(self):
        self.check(self.in_parallel(lambda ticks, **thread: ticks.add(
            "shared", 0, flags=ALSO_STORES, **thread)), misses=["shared"])

    def test_many_brief_threads(self):
        ticks = Ticks()
        for tid in range(400):
            ticks.add_random("small", 256 * KIB, 10, tid=tid)
        self.check(ticks, ["small"])

    def test_many_lines_that_both_write(self):
        self.check(self.in_parallel(lambda ticks, **thread: ticks.add_update(
            "counters", ticks.anywhere_in(64 * KIB), **thread)), misses=["counters"])

    def test_lines_that_both_only_read(self):
        self.check(self.in_parallel(lambda ticks, **thread: ticks.add_random(
            "constant", 4 * KIB, 1, **thread)), ["constant"])

    def test_threads_that_take_turns(self):
        ticks = Ticks()
        for tick in range(4000):
            turn = tick // 20 % 2
            ticks.add_update("big lock", ticks.anywhere_in(4 * KIB), tid=1 + turn, cpu=turn,
                             time=tick * 250_000)
            ticks.add_update("one cpu", 0, tid=3 + tick % 2, cpu=2)
        self.check(ticks, ["big lock", "one cpu"])

    def test_a_long_recording_is_modelled_in_part(self):
        def add(ticks, cpu, tid):
            ticks.add_update("shared", 0, cpu=cpu, tid=tid)
            ticks.add_random("either", (4 * KIB, 1024 * MIB)[cpu], 1, cpu=cpu, tid=tid)
        self.check(self.in_parallel(add, count=12000), misses=["shared"])
        rows = self.report("--sort", "tid", "--symbols", "either")["rows"]
        self.assert_shares({row["keys"]["tid"]: row for row in rows}, hits=[1], misses=[2])
        self.assertEqual([round(row["time_percent"]) for row in rows], [25, 25])


class OtherEvidence(ModelTest):
    def test_a_page_fault_is_a_miss_even_on_one_line(self):
        self.check(Ticks().add_random("touch", 64, 300, blame=BLAME_RETRIED), misses=["touch"])

    def test_a_lone_store_after_a_branch_has_its_penalty(self):
        ticks = Ticks()
        for _ in range(500):
            ticks.add_random("merge", 64 * MIB, 1, event=STORE, flags=AFTER_BRANCH)
            ticks.add_random("compare", 64 * MIB, 4, flags=AFTER_BRANCH)
        ticks.add_random("scatter", 64 * MIB, 1000, event=STORE, flags=AFTER_BRANCH)
        self.check(ticks, ["merge"], ["compare", "scatter"])

    def test_a_stand_in_serves_for_an_address(self):
        ticks = Ticks()
        for sym, size in ("near", 16 * KIB), ("far", 64 * MIB):
            for _ in range(1000):
                ticks.add(sym, stand_in=ticks.anywhere_in(size))
        self.check(ticks, ["near"], ["far"])

    def stalls(self, flags):
        ticks = Ticks()
        for tick in range(2000):
            for sym, ratio in ("chained", 10), ("long", 60):
                ticks.add(sym, flags=flags)
                if tick % ratio == 0:
                    ticks.add(sym, event=OTHER, offset=8)
        return ticks

    def test_with_no_address_only_a_very_long_stall_is_a_miss(self):
        self.check(self.stalls(AFTER_BRANCH), ["chained"], ["long"])
        text = self.prep("--sort", "sym", "--order", "miss").stdout
        self.assertIn("# For 47% of the run it is unknown", text)
        self.assertRegex(text, r"Unknown +Symbol\n(.*\n)+.* 0\.00% +47\.24% +chained\n")

    def test_without_the_recorders_hints_it_may_be_a_chase_of_hits(self):
        ticks = self.stalls(0).add_random("slight", 1024 * MIB, 200)
        self.check(ticks, ["chained", "long"])
        rows = self.report("--sort", "sym", "--order", "miss")["rows"]
        self.assertEqual([(row["keys"]["sym"], round(row["unknown_percent"])) for row in rows],
                         [("chained", 45), ("long", 45), ("slight", 0)])


@needs_sampling
@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
class Sampled(ModelTest):
    def record(self, source, *flags):
        self.prec("--memory-source", "timer", "-F", "10000", "-e", f"{MEMORY_EVENTS}:u",
                  self.compile(source, *flags))
        return {found["name"]: found for found in self.report("--data-type")["types"]}

    def test_hits_misses_and_reach(self):
        types = self.record("hits_and_misses.c")
        self.assertEqual(set(list(types)[:2]), {"struct far", "struct far_link"})
        self.assert_shares(types, ["struct near_link"], ["struct far", "struct far_link"])
        self.assertLess(types.get("struct flag", {"miss_percent": 0})["miss_percent"], 0.5)
        for name, size in ("near_link", 16 * KIB), ("far", 8 * MIB), ("far_link", 8 * MIB):
            self.assertTrue(size / 3 < types[f"struct {name}"]["reach"] < size * 3, name)
        rows = self.report("--sort", "member")["rows"]
        self.assertRegex(rows[0]["keys"]["member"], r"^struct far")
        self.assertIn("reach", rows[0])
        # Runs don't share a cache.
        (self.folder / "prec.data").rename(self.folder / "first.data")
        self.record("hits_and_misses.c")
        runs = ["first.data", "prec.data"] * 4
        [far] = self.report("--data-type=far", *runs)["types"]
        self.assertTrue(8 * MIB / 3 < far["reach"] < 8 * MIB * 3, far["reach"])

    def test_first_touches(self):
        self.assert_shares(self.record("first_touch.c", "-O1"), misses=["struct page"])
