"""--contention and --advise, on programs whose sharing and layout are known."""

from harness import MEMORY_EVENTS, ToolTest, needs_sampling, needs_two_cpus, samples_by

FAULTS = ("-e", "page-faults:u", "-c", "1", "-d")


@needs_sampling
@needs_two_cpus
class Contention(ToolTest):
    def lines(self, way):
        # Workers on different structs have the same code, which gcc would fold into one.
        self.prec("-e", MEMORY_EVENTS, self.compile("layout/sharing.c", "-fno-ipa-icf"), way)
        return self.report("--contention", "--percent-limit", "10")["contention"]["lines"]

    def writers(self, line):
        return {(member["offset"], member["member"]): member["writers"]
                for member in line["members"] if member["percent"] > 1}

    def assert_false_sharing(self, line, *places):
        self.assertEqual(line["sharing"], "false")
        writers = self.writers(line)
        self.assertEqual(sorted(writers), list(places))
        self.assertNotEqual(*writers.values())

    def test_members_of_a_global(self):
        [line] = self.lines("global")
        self.assert_false_sharing(line, (0, "struct counters.hits"), (8, "struct counters.misses"))
        self.assertEqual(line["object"], "counters")
        self.assertIn("at count_misses sharing.c:", self.prep("--contention").stdout)
        by_line = samples_by(self.report("--sort", "cacheline"), "cacheline")
        self.assertGreaterEqual(by_line[f"sharing+{line['address']}"], line["samples"])
        [advice] = self.report("--advise=counters")["advice"]
        self.assertIn("misses __attribute__((aligned(64)));", advice["declaration"])

    def test_a_filter_does_not_hide_the_rival(self):
        [whole] = self.lines("global")
        hits = next(each for each in whole["members"] if each["member"].endswith("hits"))
        cpus = samples_by(self.report("-S", "count_hits", "--sort", "cpu"), "cpu")
        for words in (["-S", "count_hits"], ["-S", "count_hits", "--percentage", "relative"],
                      ["--tid", max(hits["writers"])], ["-C", max(cpus, key=cpus.get)]):
            with self.subTest(words):
                line = self.report("--contention", *words)["contention"]["lines"][0]
                self.assertEqual((line["sharing"], line["threads"]), ("false", whole["threads"]))
                self.assertLess(line["samples"], whole["samples"])
        self.assertEqual(self.report("--contention", "-C", "4000")["contention"]["lines"], [])

    def test_members_that_must_keep_their_order_are_still_parted(self):
        self.prec("-e", MEMORY_EVENTS, self.compile("layout/sharing.c"), "limited")
        [advice] = self.report("--advise=limited")["advice"]
        self.assertEqual(advice["order"], ["sent", "received", "limit"])
        self.assertIn("sent to limit", advice["checks"][-1])
        self.assertIn("received __attribute__((aligned(64)));", advice["declaration"])

    def test_members_of_a_heap_object(self):
        [line] = self.lines("heap")
        self.assert_false_sharing(line, (0, "struct counters.hits"), (8, "struct counters.misses"))
        self.assertIsNone(line["object"])

    def test_slots_of_an_array(self):
        [line] = self.lines("slots")
        self.assert_false_sharing(line, (0, "struct slot.count"), (16, "struct slot.count"))
        [advice] = self.report("--advise")["advice"]
        self.assertEqual((advice["before"]["size"], advice["after"]["size"]), (16, 64))

    def test_a_mutex_is_true_sharing_and_gets_no_advice(self):
        [line] = self.lines("mutex")
        self.assertEqual((line["sharing"], line["object"]), ("true", "lock"))
        self.assertEqual(self.report("--advise")["advice"], [])

    def test_what_is_not_contention(self):
        for way in "padded", "reading", "turns":
            with self.subTest(way):
                self.assertEqual(self.lines(way), [])
                self.assertGreater(self.report("--contention")["contention"]["with_address"], 0)


@needs_sampling
class Advice(ToolTest):
    def test_the_declaration_compiles_to_the_promised_layout(self):
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                self.prec(*FAULTS, self.compile("layout/awkward.c", compiler=compiler))
                [advice] = self.report("--advise")["advice"]
                printed = self.prep("--advise").stdout
                (self.folder / "advised.h").write_text(printed)
                self.prep("prec.data", "--pack", "packed.data")
                better = self.compile("layout/awkward.c", f'-DADVISED="{self.folder}/advised.h"',
                                      "-Werror", compiler=compiler)
                size, first, last = map(int, self.run_tool(better).stdout.split())
                self.assertEqual((advice["before"]["hot_lines"], advice["after"]),
                                 (2, {"size": size, "hot_lines": 1}))
                self.assertLess(max(first, last), 64)
                self.assertEqual(self.prep("--advise", "packed.data").stdout, printed)
                self.prec(*FAULTS, better)
                self.assertEqual(self.report("--advise")["advice"], [])

    def test_a_class_gets_an_order_and_no_declaration(self):
        self.prec(*FAULTS, self.compile("layout/derived.cpp"))
        [advice] = self.report("--advise")["advice"]
        self.assertTrue(advice["by_hand"])
        self.assertIn("constructors", " ".join(advice["checks"]))
        printed = self.prep("--advise").stdout
        self.assertEqual([it for it in printed.splitlines() if it and it[:2] != "//"], [])
        self.assertIn("//     first\n//     last\n", printed)
        self.prep("prec.data", "--pack", "packed.data")
        self.assertEqual(self.prep("--advise", "packed.data").stdout, printed)
        members = " ".join(f"MEMBER_{name}" for name in advice["order"])
        better = self.compile("layout/derived.cpp", f"-DMEMBERS={members}")
        self.assertEqual(self.run_tool(better).stdout, f"{advice['after']['size']} 1\n")

    def test_too_few_samples_get_no_advice(self):
        self.prec("-e", "page-faults:u", "-c", "11", "-d", self.compile("layout/awkward.c"))
        self.assertEqual(self.report("--data-type=awkward")["types"][0]["name"], "struct awkward")
        done = self.prep("--advise")
        self.assertEqual(done.stdout, "")
        self.assertIn("too few samples", done.stderr)

    def test_a_packed_struct_gets_no_advice(self):
        program = self.compile("layout/awkward.c", "-fpack-struct=2", "-D_Static_assert(...)=")
        self.prec(*FAULTS, program)
        self.assertTrue(self.report("--data-type=awkward")["types"])
        self.assertEqual(self.report("--advise")["advice"], [])

    def test_members_pair_by_name_after_a_reordering(self):
        self.prec(*FAULTS, "-o", "base.data", self.compile("layout/awkward.c"))
        (self.folder / "advised.h").write_text(self.prep("--advise", "base.data").stdout)
        self.prep("base.data", "--pack", "packed.data")
        self.prec(*FAULTS, self.compile("layout/awkward.c", f'-DADVISED="{self.folder}/advised.h"'))
        self.prep("--fail-if", "member=awkward.first>20", status=1)
        [row] = self.report("--data-type=awkward", "--diff", "packed.data")["diff"]["rows"]
        self.assertEqual(
            {it["name"]: (it["state"], it["base_period"], it["period"]) for it in row["rows"]},
            {"first": ("both", [200], [200]), "last": ("both", [200], [0])})
