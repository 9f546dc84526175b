"""Exact counts for members, from callgrind itself; and binaries that have changed since."""

import json
import os
import shutil

from ci_recipes import manual_example
from harness import BUILD, WORKLOADS, ToolTest
from terminal_test import TerminalTest

ITEMS, CALLS, DEPTH = 4096, 1000, 10  # as in counted.c
DATA_EVENTS = ["Dr", "Dw", "D1mr", "D1mw", "DLmr", "DLmw"]
CACHES = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=131072,8,64"]


class CallgrindTest(ToolTest):
    def build(self, *flags, **options):
        return self.compile("counted.c", *flags, **options)

    def count(self, *options, name="counts", passes=2, caches=CACHES):
        self.run_tool("valgrind", "--tool=callgrind", "--dump-instr=yes", *caches, *options,
                      f"--callgrind-out-file={name}", "./counted", passes)

    def members(self, *words):
        report = self.report(*words, "--data-type=item,tally")
        return {member["name"]: member["period"] for found in report["types"]
                for member in found["members"] if any(member["period"])}

    def assert_known_counts(self, *words):
        members = self.members(*words)
        self.assertEqual(members["key"][:6], [2 * ITEMS, 0] * 3)
        self.assertEqual(members["visits"][:6], [0, ITEMS] * 3)
        self.assertEqual({name: members[name][:2] for name in ("spare", "sum", "step", "measure")},
                         {"spare": [DEPTH, 0], "sum": [0, 2 * ITEMS + 1],
                          "step": [CALLS, 1], "measure": [CALLS, 1]})


class Members(CallgrindTest):
    def test_counts_are_exact_however_the_program_is_linked(self):
        for flags in ["-pie"], ["-fno-pie", "-no-pie"], ["-static"]:
            with self.subTest(flags):
                self.build(*flags)
                self.count()
                self.assert_known_counts("counts")

    def test_a_library_is_found_too(self):
        library = self.build("-shared", "-fPIC", name="libcounted.so")
        self.run_tool("gcc", library, "-o", "counted")
        self.count()
        self.assert_known_counts("counts")

    def test_callgrinds_options_change_no_count(self):
        self.build("-fno-pie", "-no-pie")
        for options in ("--collect-jumps=yes --branch-sim=yes --collect-bus=yes --dump-bb=yes",
                        "--separate-callers=3 --separate-recs=4 --skip-plt=no --simulate-wb=yes",
                        "--compress-pos=no --compress-strings=no --dump-line=no --fn-skip=twice",
                        "--combine-dumps=yes --dump-every-bb=999 --separate-threads=yes"):
            with self.subTest(options):
                self.count(*options.split())
                self.assert_known_counts("counts")
                self.assertIn("descend", self.prep("counts", "--sort", "sym").stdout.split())

    def test_each_thread_may_have_a_file(self):
        self.build()
        self.count("--separate-threads=yes")
        self.assertIn("name those: counts-*", self.prep("counts", status=2).stderr)
        self.assert_known_counts(*sorted(self.folder.glob("counts*")))
        self.assertEqual(list(self.members("counts-01", "counts-02", "--tid", "2")), ["visits"])

    def test_types_have_the_data_events_and_rank_by_misses(self):
        self.build()
        self.count("--branch-sim=yes")
        report = self.report("counts", "--data-type=item,tally")
        self.assertEqual([event["name"] for event in report["events"]], DATA_EVENTS)
        self.assertEqual([found["name"] for found in report["types"]],
                         ["struct item", "struct tally"])
        self.assertFalse({"time_percent", "miss_percent", "reach"} & set(report["types"][0]))
        names = [row["keys"]["member"] for row in self.report("counts", "--sort=member")["rows"]]
        self.assertEqual([name for name in names if "item" in name or "tally" in name][:2],
                         ["struct item.key", "struct item.visits"])
        by_writes = self.report("counts", "--data-type=item,tally", "--group-sort-idx", "2")
        self.assertEqual(by_writes["types"][0]["name"], "struct tally")

    def test_without_the_simulator_instructions_stand_for_accesses(self):
        self.build()
        self.count(caches=[])
        self.assertEqual(self.members("counts")["key"], [2 * ITEMS])

    def test_a_copy_prints_the_same_and_a_pack_needs_no_binary(self):
        program = self.build("-fno-pie", "-no-pie")
        self.count()
        views = (["--data-type", "-n"], ["--annotate=call_through"], ["--sort", "srcline"],
                 ["--format", "csv"])
        originals = [self.prep("counts", *view).stdout for view in views]
        self.assertRegex(originals[1], r"call.*# struct tally\.step")
        self.assertNotRegex("".join(originals[:3]), "(?i)sampl")
        self.prep("counts", "--convert", "converted")
        self.prep("counts", "--pack", "packed")
        self.assertEqual([self.prep("converted", *view).stdout for view in views], originals)
        program.unlink()
        self.assertEqual([self.prep("packed", *view).stdout for view in views], originals)


class Recipe(ToolTest):
    def run_recipe(self, new_member):
        for side, member in ("base", "key"), ("new", new_member):
            (self.folder / side).mkdir(exist_ok=True)
            (self.folder / side / "Makefile").write_text(
                f".PHONY: benchmark\nbenchmark:\n"
                f"\tgcc -O2 -g -pthread -DITEMS=65536 -DWANTED={member} "
                f"{WORKLOADS}/counted.c -o $@\n")
        environment = {**os.environ, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"}
        return self.run_tool("bash", "-ec", manual_example("EXACT COUNTS"), env=environment,
                             status=None).returncode

    def test_the_manuals_steps_pass_and_fail(self):
        self.assertEqual(self.run_recipe("key"), 0)
        self.assertEqual(self.run_recipe("spare"), 1)


class Browser(CallgrindTest, TerminalTest):
    def test_members_and_instructions_have_their_counts(self):
        self.build()
        self.count()
        self.open("counts", "--tui", "--data-type=item", size=(160, 30))
        self.see(r"sorted by DLmr\+DLmw")
        self.press("n")
        self.see(rf"({2 * ITEMS} +0 +){{3}}0 +8 +long int +key")
        self.open("counts", "--tui", "--annotate=visit", "-n", size=(200, 30))
        self.see(rf"{ITEMS}( +0 +{ITEMS}){{3}} .* incq .*# struct item\.visits")


class ChangedBinaries(CallgrindTest):
    def setUp(self):
        super().setUp()
        self.program = self.build()
        self.count(name="base")

    def assert_left_out(self, reason, *words, **options):
        done = self.prep(*words, "--data-type", "--format", "json", **options)
        self.assertRegex(done.stderr, f"counted is gone or changed since .*: {reason}")
        self.assertNotIn("struct item", done.stdout)
        self.assertNotRegex(self.prep(*words, "--sort", "srcline", **options).stdout, r"counted\.c")
        self.assertIn("can't be read", self.prep(*words, "--annotate=look_up", **options).stdout)

    def test_the_counts_themselves_show_most_changes(self):
        """A pipe has no time to go by."""
        text = (self.folder / "base").read_text()
        self.assertIn("struct item", self.prep("-", "--data-type", input=text).stdout)
        for flag, reason in (("-O1", "no instruction starts at"), ("-no-pie", "it has no code at"),
                             ("-DLOOK_UP=seek", "the function at .* is seek, and was look_up"),
                             ("-DSHIFTED", r"the code at .* is from line 5\d\d")):
            with self.subTest(flag):
                self.build(flag)
                self.assert_left_out(reason, "-", input=text)

    def test_an_instruction_must_access_memory_as_counted(self):
        increment = bytes.fromhex("48ff")
        [listed] = self.report("base", "--annotate=visit")["functions"]
        [address] = [int(it["address"], 16) for it in listed["instructions"] if "inc" in it["text"]]
        code = bytearray(self.program.read_bytes())
        self.assertEqual(code[address:address + 2], increment)
        code[address + 1] = 0x8D  # lea
        self.program.write_bytes(code)
        self.assert_left_out("the instruction at .* doesn't write memory", "base")

    def test_only_the_time_shows_that_another_member_is_read(self):
        self.build("-DWANTED=spare")
        self.count(name="base")
        self.build("-DWANTED=visits")
        self.assert_left_out("it is newer", "base")
        with open(self.folder / "base") as counts:
            self.assertIn("it is newer", self.prep("-", stdin=counts).stderr)
        os.utime(self.program, (1, 1))
        self.assert_left_out("it is newer", "base")

    def test_the_user_can_vouch_for_a_newer_file(self):
        self.build()
        self.assertIn("--symfs /", self.prep("base").stderr)
        self.assert_known_counts("base", "--symfs", "/")
        self.program.unlink()
        self.assert_left_out("it can't be opened", "base", "--symfs", "/")

    def test_functions_still_compare_but_types_are_not_judged(self):
        self.build("-DSHIFTED")
        self.count(name="new")
        compare = "new", "--diff", "base", "--fail-on-growth", "5"
        rows = self.report(*compare, "--sort", "sym")["diff"]["rows"]
        self.assertEqual({row["state"] for row in rows if row["period"][0] >= CALLS}, {"both"})
        for view in "--data-type", "--sort=srcline":
            told = self.prep(*compare, view, status=3).stderr
            self.assertIn("not the one that was counted", told)
        self.prep("base", "--fail-if", "member=item.key>99", status=3)

    def test_a_pack_or_a_copy_keeps_the_base_comparable(self):
        self.build("-DWANTED=spare")
        self.count(name="base")
        self.prep("base", "--pack", "packed")
        kept = self.folder / "kept" / self.program.relative_to("/")
        kept.parent.mkdir(parents=True)
        shutil.copy(self.program, kept)
        self.build("-DWANTED=visits")
        self.count(name="new")
        for base in ["packed"], ["base", "--symfs", "kept"]:
            done = self.prep("new", "--diff", *base, "--data-type", "--fail-on-growth", "5",
                             "--format", "json", status=1)
            [gate] = json.loads(done.stdout)["gates"]
            self.assertEqual([row["name"].split(" (")[0] for row in gate["rows"]],
                             ["struct item.visits"])
            self.assertNotIn("changed", done.stderr)

    def test_a_slowdown_names_members_only_if_both_sides_have_theirs(self):
        self.prep("base", "--pack", "packed")
        self.build("-DWANTED=visits", "-O0")
        self.count(name="new")
        for base, has_members in ("packed", True), ("base", False):
            [gate] = self.report("new", "--diff", base, "--fail-on-slowdown", "1",
                                 status=1)["gates"]
            names = [row["name"].split(" (")[0] for row in gate["rows"]]
            self.assertEqual("member struct item.visits" in names, has_members, names)

    def test_a_gate_on_a_member_is_judged_though_memset_has_most_writes(self):
        self.prep("base", "--fail-if", "member=item.spare>5")
        self.prep("base", "--fail-if", "member=item.key>50", status=1)
