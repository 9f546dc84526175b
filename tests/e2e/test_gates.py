"""The gates, on recordings whose every figure is known."""

from made_recording import BINARY_KERNEL, SOURCE_PEBS, Sample, recording
from made_recording_test import Made

MEMORY = "mem-loads", "mem-stores", "other"


class Gates(Made):
    GROWTH = ("--diff", "base.data", "--fail-on-growth", "5")

    def test_growth_must_be_beyond_sampling_error(self):
        for scale, status in (1, 0), (20, 1):
            self.write("base.data", {"parse": 30 * scale, "render": 70 * scale})
            self.write("prec.data", {"parse": 45 * scale, "render": 55 * scale})
            [gate] = self.report(*self.GROWTH, status=status)["gates"]
            self.assertEqual((gate["failed"], len(gate["rows"])), (bool(status), status))
        self.assertIn("45.00%  app / app / parse", self.prep(*self.GROWTH, status=1).stderr)

    def test_more_rows_need_more_evidence(self):
        for others, status in (1, 1), (600, 0):
            self.write("base.data", {"parse": 340, "render": 1060, **self.rare(others)})
            self.write("prec.data", {"parse": 520, "render": 880, **self.rare(others)})
            self.prep(*self.GROWTH, status=status)

    def rare(self, count):
        return {f"rare_{number}": 600 // count for number in range(count)}

    def test_a_share_is_of_all_that_matches(self):
        self.write("prec.data", {"parse_a": 15, "parse_b": 15, "std::map<a>": 70})
        for gate, status in [("sym=parse_*>20", 1), (" SYM = parse_* > 30% ", 0),
                             ("sym=std::map<a>>69", 1), ("pid=app>99", 1), ("pid=1>99", 1)]:
            self.prep("--fail-if", gate, status=status)
        done = self.prep("--fail-if", "sym=parse_a>20", "--fail-if", "sym=*_b>10", status=1)
        self.assertIn("15.00%  parse_b", done.stderr)
        self.assertNotIn("parse_a", done.stderr)

    def test_a_list_adds_up_and_each_of_its_names_must_exist(self):
        self.write("prec.data", {"parse": 15, "emit": 15, "main": 70})
        for gate, status in [("sym=parse, emit>20", 1), ("sym == 'parse'>10", 1),
                             ("sym=parse,emit>30", 0), ("sym=parse,emti>30", 3),
                             ("comm=nobody>1", 3), ("mem=RAM*>1", 3), ("dso=/bin/app>99", 1)]:
            self.prep("--fail-if", gate, status=status)
        self.assertIn("did you mean emit?", self.prep("--fail-if", "sym=emti>1", status=3).stderr)

    def test_a_row_whose_own_cost_did_not_grow_does_not_trip(self):
        self.write("base.data", {"parse": 2000, "plan": 1500, "emit": 1500})
        for plan, status in (1500, 0), (1650, 0), (2000, 1):
            self.write("prec.data", {"parse": 300, "plan": plan, "emit": 1500})
            [gate] = self.report(*self.GROWTH, status=status)["gates"]
            self.assertEqual(len(gate["rows"]), status)

    def test_merged_recordings_count_as_several_runs(self):
        self.write("base.data", {"parse": 2000, "plan": 1500})
        self.write("prec.data", {"parse": 300, "plan": 1500})
        self.prep("prec.data", "prec.data", *self.GROWTH)

    def test_a_program_pairs_under_a_new_name(self):
        self.write("base.data", {"parse": 500, "plan": 500}, dso="/app-old", comm="app-old")
        for plan, status in (500, 0), (900, 1):
            self.write("prec.data", {"parse": 500, "plan": plan}, dso="/app-new", comm="app-new")
            done = self.prep(*self.GROWTH, status=status)
            self.assertIn("dso app-new is paired with the base's app-old", done.stderr)

    def test_growth_is_not_judged_through_a_mistyped_filter_or_without_stacks(self):
        self.write("base.data", {"parse": 90})
        self.write("prec.data", {"parse": 90}, callers=("main",))
        self.prep(*self.GROWTH, "-S", "parse")
        self.prep(*self.GROWTH, "-S", "parse,mian", status=3)
        self.prep(*self.GROWTH, "--children", status=3)

    def test_a_pattern_does_not_pass_over_a_stripped_library_of_the_users(self):
        for library, status in ("/srv/libown.so", 3), ("/usr/lib/libc.so", 0):
            samples = [Sample()] * 59 + [Sample("parse_a")] + [Sample("", library)] * 40
            (self.folder / "prec.data").write_bytes(recording(samples))
            self.prep("--fail-if", "sym=parse_*>10", status=status)

    def test_the_whole_run_is_watched_unless_an_event_is_picked(self):
        steady = {("walk", 0): 600, ("fill", 1): 100, ("sum", 2): 100}
        self.write("base.data", steady, MEMORY)
        for grown in ("fill", 1), ("sum", 2):
            self.write("prec.data", {**steady, grown: 1000}, MEMORY)
            for gate in self.GROWTH, ("--fail-if", f"sym={grown[0]}>50"):
                self.assertIn(grown[0], self.prep(*gate, status=1).stderr)
                self.prep(*gate, "--group-sort-idx", "0")
        # All of the stores, but an eighth of the run.
        self.prep("base.data", "--fail-if", "sym=fill>20")

    def test_events_that_do_not_add_up_are_each_watched(self):
        for events, description in ((("cpu-clock", "page-faults"), {}),
                                    (MEMORY[:2], {"source": SOURCE_PEBS})):
            self.write("base.data", {"walk": 5000, ("walk", 1): 200}, events, description)
            self.write("prec.data", {"walk": 5000, ("walk", 1): 200, ("fill", 1): 200}, events,
                       description)
            for gate in self.GROWTH, ("--fail-if", "sym=fill>20"):
                self.assertIn(f"of {events[1]}", self.prep(*gate, status=1).stderr)

    def test_a_wait_is_a_share_of_the_time_on_and_off_the_cpu(self):
        events = "cpu-clock", "off-cpu", "preempted"
        self.write("base.data", {"main": 1000, ("read", 1): 1}, events)
        for more, status in ({("nap", 1): 9}, 0), ({("nap", 2): 900}, 0), ({("nap", 1): 900}, 1):
            self.write("prec.data", {"main": 1000, ("read", 1): 1, **more}, events)
            self.prep(*self.GROWTH, status=status)
            self.prep("--fail-if", "sym=nap>20", status=status)

    def test_growth_is_not_judged_among_functions_without_names(self):
        self.write("base.data", {"": 90}, build_id="aa")
        self.write("prec.data", {"": 90}, build_id="bb")
        self.assertIn("no function name", self.prep(*self.GROWTH, status=3).stderr)

    def test_losses_do_not_count_against_a_recording_that_covers_the_command(self):
        for sampled, status in (99, 0), (60, 3):
            self.write("prec.data", {"main": 90}, description={"lost": 30, "times": (100, sampled)})
            self.prep("--fail-if", "sym=main>100", status=status)

    def test_no_gate_passes_on_an_empty_or_damaged_recording(self):
        for bad in "prec.data", "base.data":
            for counts, cut in ({}, None), ({"main": 90}, -1):
                self.write("prec.data", {"main": 90})
                self.write("base.data", {"main": 90})
                self.write(bad, counts)
                (self.folder / bad).write_bytes((self.folder / bad).read_bytes()[:cut])
                self.assertIn(self.prep(*self.GROWTH, status=None).returncode, (2, 3))
        self.write("prec.data", {})
        self.assertTrue(self.report("--fail-if", "sym=*>100", status=3)["gates"][0]["failed"])

    def test_no_gate_passes_when_it_cannot_be_judged(self):
        self.write("base.data", {"main": 90})
        self.write("prec.data", {"main": 90}, blame=1)
        self.prep(*self.GROWTH, "--fail-if", "sym=main>100")
        for words, reason in [((*self.GROWTH, "-c", "typo"), "no samples are left"),
                              (("--fail-if", "sym=other>1", "-c", "typo"), "no samples are left"),
                              ((*self.GROWTH, "--data-type"), "have no type"),
                              (("--fail-if", "member=node.key>9"), "have no type")]:
            self.assertIn(reason, self.prep(*words, status=3).stderr)
        self.write("prec.data", {"main": 2})
        for gate in self.GROWTH, ("--fail-if", "sym=main>100"):
            self.assertIn("too few samples", self.prep(*gate, status=3).stderr)
        (self.folder / "prec.data").write_bytes(recording([Sample()] * 90, lost=30))
        self.assertIn("has lost", self.prep(*self.GROWTH, status=3).stderr)

    def test_a_gate_on_lines_does_not_pass_because_the_binary_is_gone(self):
        self.write("prec.data", {"parse": 100}, build_id="aabbcc")
        self.assertIn("gone or changed", self.prep("--fail-if", "srcfile=*.c>10", status=3).stderr)
        self.prep("--sort", "srcfile", "--diff", "prec.data", "--fail-on-growth", "5", status=3)
        self.prep("--fail-if", "sym=parse>100")
        mostly_gone = [Sample(build_id="aabbcc")] * 90 + [Sample(dso="[k]", kind=BINARY_KERNEL)]
        (self.folder / "prec.data").write_bytes(recording(mostly_gone))
        self.prep("--fail-if", "srcfile=*>10", "--dsos", "[k]")

    def test_with_children_a_caller_counts(self):
        self.write("prec.data", {"parse": 90}, callers=("main",))
        self.prep("--fail-if", "sym=main>20")
        self.prep("--fail-if", "sym=main>20", "--children", status=1)
        self.write("prec.data", {"parse": 40, "emit": 40, "lex": 20}, callers=("main",))
        self.prep("--fail-if", "sym=parse,emit>60", "--children", status=1)
        self.write("prec.data", {"parse": 89, "main": 1})
        done = self.prep("--fail-if", "sym=main>20", "--children", status=3)
        self.assertIn("needs call stacks", done.stderr)

    def test_bad_usage(self):
        for words, message in [(("--fail-if", "sym=main"), "quote it"),
                               (("--fail-if", "symb=x>1"), "did you mean"),
                               (("--fail-if", "sym=x>many"), "not a percentage"),
                               (("--fail-on-growth", "5"), "needs --diff")]:
            self.assertIn(message, self.prep(*words, status=2).stderr)
