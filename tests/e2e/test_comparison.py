"""--diff, on recordings whose every figure is known."""

from made_recording import BINARY_ANONYMOUS, EVENT_NO_KERNEL, SOURCE_PEBS, Sample, recording
from made_recording_test import Made


class Diff(Made):
    def setUp(self):
        super().setUp()
        self.write("base.data", {"parse": 300, "render": 500, "old": 200}, build_id="aa")
        self.write("prec.data", {"parse": 900, "render": 1000, "=fresh|": 100},
                   pid=7, tid=7, build_id="bb", start=0x5000)

    def test_rows_pair_by_name_across_a_rebuild(self):
        [process] = self.report("--sort", "pid,sym", "--diff", "base.data")["diff"]["rows"]
        self.assertEqual((process["name"], process["state"]), ("app", "both"))
        self.assertEqual(
            [(row["name"], row["state"], *row["base_percent"], *row["percent"], *row["change"],
              *row["base_period"], *row["period"], *row["within_error"])
             for row in process["rows"]],
            [("old", "gone", 20, 0, -20, 200, 0, False),
             ("parse", "both", 30, 45, 15, 300, 900, False),
             ("=fresh|", "new", 0, 5, 5, 0, 100, False),
             ("render", "both", 50, 50, 0, 500, 1000, True)])

    def test_clones_pair_with_their_function(self):
        self.write("base.data", {"parse.isra.0": 6, "parse.part.0.cold": 2, "main.init.0": 2})
        self.write("prec.data", {"parse.constprop.1.lto_priv.0": 7, "parse.llvm.42": 1,
                                 "main.init.1": 2})
        rows = self.report("-s", "sym", "--diff", "base.data")["diff"]["rows"]
        self.assertCountEqual([(row["name"], *row["base_period"], *row["period"]) for row in rows],
                              [("parse", 8, 8), ("main.init.0", 2, 0), ("main.init.1", 0, 2)])

    def test_jit_code_pairs_whatever_its_pid_but_is_not_merged_by_its_id(self):
        for name, pid in ("base.data", 7), ("prec.data", 8):
            self.write(name, {"parse": 300, "print": 100}, dso=f"[jit:{pid}]", pid=pid,
                       build_id="0.1", kind=BINARY_ANONYMOUS)
        [binary] = self.report("-s", "dso,sym", "--diff", "base.data",
                               "--fail-on-growth", "5")["diff"]["rows"]
        self.assertEqual([(row["name"], row["state"]) for row in [binary, *binary["rows"]]],
                         [("[jit]", "both"), ("parse", "both"), ("print", "both")])
        rows = self.report("-s", "dso", "base.data", "prec.data")["rows"]
        self.assertEqual([row["keys"]["dso"] for row in rows], ["[jit:7]", "[jit:8]"])

    def test_a_pid_that_recurs_in_another_recording_has_other_jit_code(self):
        for name, function in ("base.data", "parse"), ("prec.data", "print"):
            self.write(name, {function: 1}, dso="[jit:2]", build_id="0.1", kind=BINARY_ANONYMOUS)
        rows = self.report("-s", "dso", "base.data", "prec.data")["rows"]
        self.assertEqual([row["keys"]["dso"] for row in rows], ["[jit:2]", "[jit:2]"])

    def test_a_function_with_no_name_pairs_by_address_only_in_one_build(self):
        for build_id, names in ("aa", ["app+0x1000"]), ("bb", ["[unknown]"]):
            self.write("base.data", {"": 5}, build_id="aa")
            self.write("prec.data", {"": 5}, build_id=build_id)
            rows = self.report("-s", "sym", "--diff", "base.data")["diff"]["rows"]
            self.assertEqual([row["name"] for row in rows], names)

    def test_text_and_sheets(self):
        text = self.prep("--diff", "base.data").stdout
        self.assertRegex(text, r"30\.00% +45\.00% +\+15\.00 +\+200\.0%  app / app / parse\n")
        self.assertRegex(text, r"\+0\.00~ +\+100\.0%  app / app / render\n")
        self.assertIn("old  (gone)", text)
        words = ("--sort", "sym", "--diff", "base.data", "--format")
        self.assertIn("\n'=fresh|,new,0.00,5.00,5.00,,no\n", self.prep(*words, "csv").stdout)
        self.assertIn("| =fresh\\| | new |", self.prep(*words, "markdown").stdout)

    def test_a_row_under_the_limit_on_one_side_is_not_new(self):
        rows = self.report("-s", "sym", "--diff", "base.data", "--percent-limit", "40")
        self.assertEqual([(row["name"], row["state"]) for row in rows["diff"]["rows"]],
                         [("parse", "both"), ("render", "both")])

    def test_events_must_pair(self):
        self.write("base.data", {"parse": 1}, events=("cpu-clock:pppH",))
        self.prep("--diff", "base.data")
        self.write("base.data", {"parse": 1}, events=("cycles",))
        self.assertIn("has no event cpu-clock", self.prep("--diff", "base.data", status=2).stderr)
        for other in ({"events": ("cpu-clock:u",), "event_flags": EVENT_NO_KERNEL},
                      {"source": SOURCE_PEBS}):
            (self.folder / "base.data").write_bytes(recording([Sample()], **other))
            self.assertIn("has no event", self.prep("--diff", "base.data", status=2).stderr)

    def test_a_side_that_could_not_sample_the_kernel_is_pointed_out(self):
        (self.folder / "base.data").write_bytes(recording([Sample()], event_flags=EVENT_NO_KERNEL))
        self.assertIn("only one side sampled the kernel", self.prep("--diff", "base.data").stderr)

    def test_namesakes_in_one_stack_count_it_once(self):
        self.write("prec.data", {"parse": 10}, callers=("parse",), start=0x5000)
        rows = self.report("-s", "sym", "--children", "--diff", "prec.data")["diff"]["rows"]
        self.assertEqual([(row["name"], row["percent"]) for row in rows], [("parse", [100])])

    def test_what_the_base_lacks_is_said(self):
        (self.folder / "base.data").write_bytes(recording([Sample()] * 30, [], lost=10)[:-1])
        diff = self.report("--diff", "base.data", status=3)["diff"]
        self.assertEqual((diff["base_complete"], diff["base_lost"]), (False, 10))
        self.assertIn("base.data: 25% of the samples were lost",
                      self.prep("--diff", "base.data", status=3).stderr)
