"""--advise speaks only where misses can be saved, and says how much, or else why not."""

from harness import BRIEF, MEMORY_EVENTS, ToolTest, needs_sampling

FAULTS = ("-e", "page-faults:u", "-c", "1", "-d")


@needs_sampling
class Counts(ToolTest):
    """Page faults stand for misses, since they are exact."""

    def advise(self, way, *flags):
        self.prec(*FAULTS, self.compile("layout/uses.c", *flags), way)
        return self.report("--advise")

    def test_members_that_are_used_together_share_a_line(self):
        [advice] = self.advise("together")["advice"]
        self.assertEqual(advice["order"][:2], ["first", "fourth"])
        self.assertIn("together_one uses first, fourth (16 bytes)", advice["reasons"][0])
        self.assertIn("2.00 -> 1.00", advice["reasons"][0])

    def test_counts_promise_no_time(self):
        [advice] = self.advise("together")["advice"]
        [item] = self.report("--data-type=item")["types"]
        share = item["samples"][0] / self.report()["events"][0]["samples"]
        self.assertAlmostEqual(advice["saved_percent"], 100 * share / 2, delta=0.1)
        self.assertNotIn("gain_percent", advice)
        self.assertIn("the gain in time is not known", self.prep("--advise").stdout)

    def test_hot_members_that_are_not_used_together_get_no_order(self):
        for way in "apart", "either":
            with self.subTest(way):
                report = self.advise(way)
                self.assertEqual(report["advice"] + report["splits"], [])
                self.assertEqual([it["type"] for it in report["patterns"]], ["struct item"])

    def test_an_array_is_split_into_parallel_ones(self):
        report = self.advise("counts")
        [split] = report["splits"]
        self.assertEqual([(it["name"], it["size"], it["order"]) for it in split["parts"]],
                         [("struct record", 120, ["id", "name", "rest"]),
                          ("struct record_hot", 8, ["count"])])
        self.assertIn("parallel array", split["checks"][0])
        self.assertEqual(report["advice"] + report["patterns"], [])
        (self.folder / "split.h").write_text(split["declaration"])
        self.run_tool("gcc", "-fsyntax-only", "-Werror", "-xc", "split.h")

    def test_a_split_is_only_a_comment_in_the_text(self):
        self.advise("counts")
        printed = self.prep("--advise").stdout
        self.assertIn("// struct record_hot {\n", printed)
        self.assertEqual([it for it in printed.splitlines() if it and it[:2] != "//"], [])
        self.prep("--pack", "packed.data")
        self.assertEqual(self.prep("--advise", "packed.data").stdout, printed)

    def test_a_member_that_has_no_samples_may_be_hot(self):
        [split] = self.advise("names")["splits"]
        self.assertIn({"count", "name"}, [set(it["order"]) - {"id"} for it in split["parts"]])

    def test_a_split_does_not_cut_a_block(self):
        self.assertEqual(self.advise("counts", "-DCLEARS")["splits"], [])
        self.assertRegex(self.prep("--advise").stderr,
                         r"may depend on the order.*\n.* save about \d+% of all counted misses")


class Callgrind(ToolTest):
    def count(self, source, *flags):
        self.run_tool("valgrind", "--tool=callgrind", "--dump-instr=yes", "--cache-sim=yes",
                      "--LL=262144,16,64", "--callgrind-out-file=counts",
                      self.compile(source, BRIEF, *flags))

    def test_each_group_of_members_stays_together(self):
        self.count("advice/phases.c")
        [advice] = self.report("counts", "--advise")["advice"]
        for group in "x y z heading speed", "health armour damage range morale":
            places = sorted(map(advice["order"].index, group.split()))
            self.assertEqual(places[-1] - places[0], 4, advice["order"])

    def test_the_predicted_count_is_saved(self):
        def count(*flags):
            self.count("advice/holes.c", *flags)
            [found] = self.report("counts", "--data-type=reading")["types"]
            events = [it["name"] for it in self.report("counts", "--data-type")["events"]]
            return found["period"][events.index("DLmr")]

        before = count()
        [advice] = self.report("counts", "--advise")["advice"]
        self.assertNotIn("gain_percent", advice)
        self.assertIn("in a stream. Cache lines for each object: 1.00 -> 0.62",
                      advice["reasons"][0])
        (self.folder / "advised.h").write_text(self.prep("counts", "--advise").stdout)
        after = count(f'-DADVISED="{self.folder}/advised.h"')
        self.assertAlmostEqual(100 * (1 - after / before), advice["saved_percent"], delta=5)


@needs_sampling
class Timer(ToolTest):
    def advise(self, source, *flags, words=()):
        self.prec("--memory-source", "timer", "-e", MEMORY_EVENTS, self.compile(source, *flags),
                  *words)
        return self.report("--advise")

    def test_a_struct_that_never_misses_gets_no_advice(self):
        report = self.advise("layout/cached.c")
        self.assertEqual(self.report("--data-type=settings")["types"][0]["name"], "struct settings")
        self.assertEqual(report["advice"] + report["splits"] + report["patterns"], [])

    def test_the_gain_is_a_part_of_the_miss_time_and_the_rebuilt_program_gets_no_order(self):
        [advice] = self.advise("advice/scattered.c")["advice"]
        self.assertTrue(2 <= advice["gain_percent"] < advice["miss_percent"] <= 100, advice)
        printed = self.prep("--advise").stdout
        self.assertIn(f"// {advice['summary']}\n", printed)
        self.assertRegex(advice["summary"], r"gain about \d+% of the run")
        (self.folder / "advised.h").write_text(printed)
        report = self.advise("advice/scattered.c", f'-DADVISED="{self.folder}/advised.h"')
        self.assertEqual(report["advice"], [])

    def test_objects_on_the_heap_get_a_pointer_to_their_cold_part(self):
        [split] = self.advise("layout/patterns.c", "-DCOLD=200", words=["heap"])["splits"]
        self.assertEqual([set(it["order"]) for it in split["parts"]],
                         [{"next", "value", "cold_part"}, {"cold"}])
        self.assertIn("struct cell_cold *cold_part;", split["declaration"])

    def test_other_recordings_do_not_crowd_a_types_cache(self):
        self.advise("layout/patterns.c", words=["stream"])
        (self.folder / "prec.data").rename(self.folder / "other.data")
        [alone] = self.advise("layout/patterns.c", "-DCOLD=200", words=["heap"])["splits"]
        [joint] = self.report("--advise=cell", "prec.data", "other.data")["splits"]
        self.assertAlmostEqual(joint["gain_percent"] / joint["miss_percent"],
                               alone["gain_percent"] / alone["miss_percent"], delta=0.01)

    def test_a_union_that_may_run_past_the_end_stays_there(self):
        [split] = self.advise("layout/patterns.c", "-DCOLD=200", "-DOPEN_END",
                              words=["heap"])["splits"]
        self.assertEqual(split["parts"][0]["order"][-1], "tail")

    def test_rust_gets_a_split_and_no_order(self):
        report = self.advise("advice/sales.rs", "-O")
        [split] = report["splits"]
        self.assertEqual((report["advice"], split["by_hand"]), ([], True))
        self.assertIn({"price", "count"}, [set(it["order"]) for it in split["parts"]])

    def test_the_pattern_is_named_where_no_layout_helps(self):
        for way in "chase", "stream", "random":
            with self.subTest(way):
                report = self.advise("layout/patterns.c", words=[way])
                [found] = [it for it in report["patterns"] if it["type"] == "struct cell"]
                self.assertEqual((found["pattern"], found["function"]), (way, f"by_{way}"))
                self.assertRegex(self.prep("--advise").stderr, r"struct cell misses .* about .*MiB")
                self.assertEqual(report["advice"] + report["splits"], [])

    def test_a_plain_timer_cannot_tell(self):
        self.prec("-e", "cpu-clock", self.compile("layout/cached.c"))
        self.assertIn("can't tell misses from hits", self.prep("--advise").stderr)
