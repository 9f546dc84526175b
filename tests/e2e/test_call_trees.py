"""How prep shows stacks, on a workload whose every sample is known."""

from harness import WORKLOADS, needs_sampling
from probe_test import PROBE, ProbeTest, tail

INNER, OUTER = "inner (inlined)", "outer (inlined)"


def line_of(comment):
    lines = (WORKLOADS / "stacks/tree.c").read_text().splitlines()
    (number,) = [i for i, line in enumerate(lines, 1) if f"/* {comment} */" in line]
    return f"tree.c:{number}"


def tree(node, kind):
    """As {name: (samples, subtree)}, as far up as main."""
    return {
        call["sym"]: (call["samples"][0], {} if call["sym"] == "main" else tree(call, kind))
        for call in node.get(kind, [])
    }


@needs_sampling
class CallTrees(ProbeTest):
    def setUp(self):
        super().setUp()
        self.program = self.build("stacks/tree.c")
        self.prec(*PROBE, "-g", self.program)

    def rows(self, key, *words):
        return {row["keys"][key]: row for row in self.report("--sort", key, *words)["rows"]}

    def costs(self, key, *words):
        """Maps each row to its inclusive samples and its own."""
        return {
            name: (row["children"]["samples"][0], row["samples"][0])
            for name, row in self.rows(key, "--children", *words).items()
        }

    def folded(self, *words):
        return {";".join(tail(stack)): period for stack, period in self.stacks(*words).items()}

    def test_children_counts_recursion_once(self):
        self.assertEqual(self.costs("sym", "--dsos", "tree"), {
            "_start": (10, 0), "main": (10, 0), "shared": (5, 5), "often": (3, 0),
            "recurse": (3, 3), "seldom": (2, 1), "host": (2, 1), "outer": (2, 0), "inner": (2, 0),
        })

    def test_children_counts_a_binary_once_though_it_is_entered_twice(self):
        self.assertEqual(self.costs("dso")["tree"], (10, 10))

    def test_rows_go_by_inclusive_cost_and_show_both(self):
        text = self.prep("--children", "--sort", "sym", "-S", "main,seldom,shared").stdout
        self.assertRegex(text, "Children +Self")
        self.assertRegex(text, r"100.00% +0.00% +main\n +50.00% +50.00% +shared\n"
                               r" +20.00% +10.00% +seldom\n")

    def test_callers(self):
        row = self.rows("sym", "--call-graph=callers", "--no-inline")["shared"]
        self.assertNotIn("callees", row)
        self.assertEqual(tree(row, "callers"), {
            "often": (3, {"main": (3, {})}),
            "seldom": (1, {"main": (1, {})}),
            "host": (1, {"main": (1, {})}),
        })

    def test_callees(self):
        row = self.rows("sym", "--call-graph=callees", "--children")["main"]
        self.assertNotIn("callers", row)
        self.assertEqual(tree(row, "callees"), {
            "often": (3, {"shared": (3, {})}),
            "recurse": (3, {"recurse": (2, {"recurse": (1, {})})}),
            "seldom": (2, {"shared": (1, {})}),
            "host": (2, {"outer": (2, {"inner": (2, {"shared": (1, {})})})}),
        })

    def test_a_tree_under_another_key_starts_at_the_sampled_functions(self):
        row = self.rows("comm", "-g", "--no-inline")["tree"]
        sampled = {name: samples for name, (samples, _) in tree(row, "callers").items()}
        self.assertEqual(sampled, self.counts("sym"))
        self.assertEqual(list(tree(row, "callees")), ["_start"])

    def test_small_branches_are_left_out(self):
        row = self.rows("sym", "--call-graph=callers,25")["shared"]
        self.assertEqual(list(tree(row, "callers")), ["often"])

    def test_trees_as_text(self):
        text = self.prep("--sort", "sym", "-g", "-S", "seldom").stdout
        self.assertRegex(text, r"seldom\n.*<- main\n(.*\n)*.*-> shared\n")

    def test_inlined_functions_are_marked_and_can_be_left_out(self):
        rows = self.rows("sym", "--children", "--dsos", "tree")
        self.assertEqual({name for name in rows if rows[name].get("inlined")}, {"inner", "outer"})
        self.assertIn(INNER, self.prep("--children").stdout)
        self.assertNotIn("inner", self.costs("sym", "--no-inline"))

    def test_source_lines(self):
        lines = self.counts("srcline")
        for comment, samples in ("in shared", 5), ("in seldom", 1), ("in inner", 1):
            self.assertEqual(lines[line_of(comment)], samples, comment)
        self.assertEqual(self.counts("srcfile"), {"tree.c": 10})

    def test_a_caller_is_at_the_line_of_its_call(self):
        costs = self.costs("srcline")
        self.assertEqual(costs[line_of("often calls shared")], (3, 0))
        self.assertEqual(costs[line_of("host calls outer")], (2, 0))
        self.assertEqual(costs[line_of("outer calls inner")], (2, 0))
        self.assertEqual(costs[line_of("in inner")], (1, 1))

    def test_folded(self):
        self.assertEqual(self.folded(), {
            "main;often;shared": 3,
            "main;seldom": 1,
            "main;seldom;shared": 1,
            "main;recurse": 1,
            "main;recurse;recurse": 1,
            "main;recurse;recurse;recurse": 1,
            "main;host;outer;inner": 1,
            "main;host;outer;inner;shared": 1,
        })
        self.assertRegex(self.prep("--format", "folded").stdout, r"\A(tree;_start;.* \d+\n)+\Z")

    def test_folded_is_weighted_by_period(self):
        self.prec(*PROBE, "-c", 5, "-g", self.program)
        self.assertEqual(list(self.stacks().values()), [5, 5])

    def test_a_semicolon_in_a_name_makes_no_frame(self):
        self.run_tool("objcopy", "--redefine-sym", "often=of;ten", self.program)
        self.prec(*PROBE, "-g", self.program)
        self.assertEqual(self.folded()["main;of:ten;shared"], 3)

    def test_stacks_outlast_the_binary(self):
        before = self.stacks("--no-inline")
        self.program.unlink()
        self.assertEqual(self.stacks("--no-inline"), before)
        self.assertEqual(self.folded()["main;host;shared"], 1)
        self.assertEqual(list(self.counts("srcline").values()), [10])

    def test_a_recording_without_stacks_says_how_to_get_them(self):
        self.prec(*PROBE, self.program)
        for words in ["--children"], ["-g"], ["--format", "folded"]:
            self.assertIn("prec -g", self.prep(*words).stderr)
