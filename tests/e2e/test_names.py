"""A name means the same in a filter, a view and a gate, and a miss is pointed out."""

import subprocess

from harness import WORKLOADS, ToolTest, needs_sampling
from made_recording import Sample, recording

SOURCE = WORKLOADS / "symbols" / "spellings.cpp"


@needs_sampling
class Spellings(ToolTest):
    """Each of five functions has 100 page faults, and start-up has fewer than that."""

    def setUp(self):
        super().setUp()
        self.program = self.compile(SOURCE, "-O3", name="a_program_with_a_long_name")
        self.record()

    def record(self):
        self.prec("-e", "page-faults:u", "-c", "1", self.program)

    def assert_guards(self, key, *names):
        for name in names:
            with self.subTest(name):
                self.prep("--fail-if", f"{key}={name}>10", status=1)

    def assert_status(self, status, *gates):
        for gate in gates:
            with self.subTest(gate):
                self.prep("--fail-if", f"{gate}>10", status=status)

    def test_functions(self):
        self.assertIn("cloned.constprop.0", self.prep().stdout)
        method = "store::box<int>::fill"
        for name, shown in [("cloned", "cloned.constprop.0"), ("only_inlined", "outer"),
                            ("aliased_at_length", "aliased"), ("fill", method),
                            ("box::fill", method), ("fil?", method),
                            ("_ZN5store3boxIiE4fillEv", method),
                            ("never_called, outer", "outer")]:
            with self.subTest(name):
                [row] = self.report("-S", name)["rows"]
                self.assertEqual(row["keys"]["sym"], shown)
                self.assertAlmostEqual(row["samples"][0], 100, delta=5)
                [function] = self.report(f"--annotate={name}")["functions"]
                self.assertEqual(function["name"], shown)
                self.assert_guards("sym", name)

    def test_an_inlined_function_with_no_mangled_name_has_its_namespace(self):
        self.assert_guards("sym", "app::touch", "app::*")
        self.assert_status(3, "sym=store::touch")

    def test_a_function_that_only_chooses_its_implementation_does_not_pass(self):
        self.assertIn(self.prep("--fail-if", "sym=memset>10", status=None).returncode, (1, 3))

    def test_types_and_members(self):
        for name in "node_s", "struct node_s", "Node", "Item", "item", "unused, node*":
            with self.subTest(name):
                [found] = self.report(f"--data-type={name}")["types"]
                self.assertEqual(found["name"], "struct node_s")
                self.assert_guards("type", name)
        self.assertIn("node_s.{low+high}", self.prep("--sort", "member").stdout)
        self.assert_guards("member", "Item.run", "Node.run.prev", "node_s.high", "*.next",
                           "struct link.prev")

    def test_paths_and_commands(self):
        for name in self.program, f"./{self.program.name}", self.program.name:
            self.assertTrue(self.report("--dsos", name)["rows"])
            self.assert_guards("dso", name)
        self.assertTrue(self.report("--comms", self.program.name)["rows"])
        self.assert_guards("comm", self.program.name)
        self.assert_guards("srcfile", SOURCE, "symbols/spellings.cpp", "./spellings.cpp", "*.cpp")
        line = SOURCE.read_text().split("item->rest[8]")[0].count("\n") + 1
        self.assert_guards("srcline", f"{SOURCE}:{line}", f"spellings.cpp:{line}")

    def test_what_the_binary_has_passes_without_samples(self):
        line = SOURCE.read_text().split("given->member")[0].count("\n") + 1
        self.assert_status(0, "sym=never_called", "sym=abort", "type=unused", "member=Item.cold",
                           "member=unused.member", f"srcline=spellings.cpp:{line}")

    def test_what_it_lacks_fails(self):
        self.assert_status(3, "sym=never_caled", "type=absent", "member=Item.absent", "dso=libq.so",
                           "srcfile=absent.c", "srcline=spellings.cpp:1")

    def test_a_stripped_binary_is_judged_only_by_what_it_exports(self):
        self.program = self.compile(SOURCE, "-s", "-Wl,--export-dynamic-symbol=outer")
        self.record()
        self.assert_status(3, "sym=aliased", "sym=read", "type=node_s")
        self.assert_guards("sym", "outer")
        self.prep("--fail-if", "sym=outer>30")
        self.prep("--fail-if", "sym=o*>30", status=3)


class EmptyFilters(ToolTest):
    def setUp(self):
        super().setUp()
        (self.folder / "prec.data").write_bytes(recording(
            [Sample("parse", time=10**9), Sample("emit", pid=2, tid=2, comm="other", time=10**9)]))

    def test_every_view_and_format_names_the_term(self):
        views = [[], ["--data-type"], ["--annotate"], ["--contention"], ["--advise"],
                 ["--children"], ["--diff", "prec.data"], ["--top", "-i", "prec.data"],
                 *(["--format", form] for form in ("json", "csv", "folded", "script", "html"))]
        for view in views:
            with self.subTest(view):
                told = self.prep(*view, "-S", "prase", stdin=subprocess.DEVNULL).stderr
                self.assertIn("--symbols 'prase' matches no samples; did you mean parse?", told)

    def test_every_kind_of_filter(self):
        for words, told in [(["-c", "app,ratio"], "--comms 'ratio'"), (["-d", "1"], "--dsos '1'"),
                            (["--pid", "7"], "--pid 7"), (["--tid", "7"], "--tid 7"),
                            (["-C", "3"], "--cpu"), (["--time", "5,6"], "--time"),
                            (["-c", "other", "-S", "parse"], "the filters leave no samples")]:
            with self.subTest(words):
                self.assertIn(told, self.prep(*words).stderr)
        self.assertEqual(self.prep("-c", "other", "-S", "emit").stderr, "")
