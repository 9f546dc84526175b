"""A recording of each released format version must always open, whole. Never remake these files."""

from harness import ROOT, ToolTest

GOLDEN = ROOT / "tests" / "golden"


class Version1(ToolTest):
    """workloads/list_walk.c, with prec -g -F 400 -e '{mem-loads,mem-stores}:u', and packed."""

    FILE = GOLDEN / "version-1.data"

    def test_functions(self):
        report = self.report(self.FILE, "--sort", "sym")
        self.assertTrue(report["complete"])
        self.assertEqual([(row["keys"]["sym"], row["samples"]) for row in report["rows"]],
                         [("walk", [583, 0, 1]), ("main", [1, 25, 0])])

    def test_stacks(self):
        self.assertIn("list_walk;_start;__libc_start_main;__libc_start_call_main;main;walk "
                      "1457500000\n", self.prep(self.FILE, "--format", "folded").stdout)

    def test_members(self):
        [node] = self.report(self.FILE, "--data-type=node")["types"]
        self.assertEqual({member["name"]: member["samples"] for member in node["members"]},
                         {"key": [583, 25], "next": [0, 0], "near": [0, 0], "cold": [0, 0]})

    def test_instructions(self):
        [walk] = self.report(self.FILE, "--annotate=walk")["functions"]
        [hottest] = [it for it in walk["instructions"] if it.get("hottest")]
        self.assertEqual(hottest["member"], "struct node.key")
