"""The options that perf's users type."""

import shutil

from harness import PREP, ToolTest
from made_recording import Sample, recording


class Options(ToolTest):
    def setUp(self):
        super().setUp()
        samples = ([Sample("parse", callers=("main",), period=10)] * 6 + [Sample(period=10)] * 2
                   + [Sample("copy", "/lib/libc.so", callers=("main", "parse"), period=10)] * 2)
        (self.folder / "prec.data").write_bytes(recording(samples))

    def assert_alike(self, *pairs):
        for theirs, ours in pairs:
            with self.subTest(theirs):
                self.assertEqual(self.prep(*theirs.split()).stdout, self.prep(*ours.split()).stdout)

    def test_those_that_ask_for_what_is_done_anyway(self):
        self.assert_alike(*((words, "") for words in (
            "--no-children", "--children --no-children", "--inline", "--group prec.data", "-f",
            "-g none", "-gnone", "--call-graph NONE", "-g -g none", "-g none,0.5,caller",
            "--demangle -m prec.data", "--percentage absolute", "--stdio2 --stdio-color never",
            "-M att", "-s overhead")))

    def test_call_graphs(self):
        trees = [self.prep(f"--call-graph={kind}").stdout
                 for kind in ("none", "callers", "callees", "both", "both,30")]
        self.assertEqual(len(set(trees)), len(trees))
        self.assert_alike(("-g graph,0.5,caller", "-g"), ("-G prec.data", "-g"),
                          ("-g graph,30,caller,function,percent", "--call-graph=30"),
                          ("-g callee", "--call-graph=callers"),
                          ("-gcallers", "--call-graph=callers"),
                          ("--call-graph callees prec.data", "--call-graph=callees"),
                          ("-g prec.data", "-g"), ("-g count", "-g -n"), ("-gn", "-g -n"),
                          ("prec.data -ngs sym", "-n -g -s sym"))
        self.assertIn("'calers' is not one of", self.prep("-gcalers", status=2).stderr)

    def test_a_file_comes_before_a_word_of_perfs(self):
        for name in "graph", "report":
            shutil.copy(self.folder / "prec.data", self.folder / name)
        self.assert_alike(("-g graph", "-g"), ("report", ""))
        self.assertIn(" graph\n", self.prep("--header", "-g", "graph").stdout)

    def test_fields(self):
        self.assert_alike(("-F overhead,dso,Symbol", "-s dso,sym --flat"),
                          ("-F sample,sym -s dso,sym", "-n -s dso,sym --flat"),
                          ("-F overhead_children,sym", "--children -s sym"),
                          ("-F +period", "--show-total-period"),
                          ("-s +cpu,sym", "-s comm,dso,sym,cpu"),
                          ("--symbol-filter ars", "-S parse"), ("-p 1 -t 1", ""))
        self.assertRegex(self.prep("-F", "period,sym").stdout, r"60\.00% +60  parse\n")

    def test_shares_of_what_the_filters_leave(self):
        for how, shares in ("absolute", [[60], [20]]), ("Relative", [[75], [25]]):
            rows = self.report("-d", "app", "--percentage", how)["rows"]
            self.assertEqual([row["percent"] for row in rows], shares)

    def test_the_header_alone(self):
        header = self.prep("--header-only").stdout
        self.assertIn("# samples    10\n", header)
        self.assertEqual(header + self.prep().stdout, self.prep("--header").stdout)

    def test_what_is_lacking_is_refused(self):
        for words, advice in [("-g fractal", "of the total"), ("-g folded", "--format folded"),
                              ("-g graph,0.5,10", "number of branches"), ("-t ,", "--format csv"),
                              ("--max-stack 5", "not supported"), ("-U", "--hide-unresolved"),
                              ("--no-demangle", "not supported"),
                              ("-e cycles", "add --top"), ("-g dwarf", "add --top"),
                              ("-F pid --format script", "is for tables"),
                              ("--percentage relative --children", "can't go with"),
                              ("--top -i prec.data -e cycles", "not both"),
                              ("-k prec.data", "prec.data")]:
            with self.subTest(words):
                self.assertIn(advice, self.prep(*words.split(), status=2).stderr)

    def test_the_opposite_is_never_suggested(self):
        for typed, meant in [("--nochildren", "--no-children"), ("--no-childern", "--no-children"),
                             ("--inlin3", "--inline"), ("--no-call-graph", None),
                             ("--nocall-graph", None), ("--unzero", "--no-zero"),
                             ("--noshow-total-period", "--no-show-total-period")]:
            told = self.prep(typed, status=2).stderr
            self.assertIn(told.partition("did you mean ")[2].partition("?")[0], (meant, ""), typed)
        self.assertIn("mean --no-children?", self.prep("--nochildren", status=2).stderr)

    def test_subcommands_get_a_hint(self):
        for words, hint in [("report --stdio", "prep [FILE]"), ("annotate walk", "--annotate"),
                            ("top -e cycles", "prep --top"), ("diff a b", "--diff BASE NEW"),
                            ("--stdio Script", "--format script")]:
            self.assertIn(hint, self.prep(*words.split(), status=2).stderr)

    def test_a_delay_that_may_have_been_meant_as_a_binary_is_pointed_out(self):
        self.assertIn("to filter by a binary",
                      self.prep("--top", "--stdio", "-d", "1", "-i", "prec.data").stderr)

    def test_top_passes_on_what_is_for_recording(self):
        """prep starts the prec that is beside it, which here only says how it was started."""
        shutil.copy(PREP, self.folder)
        (self.folder / "prec").write_text('#!/bin/sh\necho "$@" >words\ncat prec.data\n')
        (self.folder / "prec").chmod(0o755)
        for words, passed in [("-p 7,9 --top", "--pid=7 --pid=9"),
                              ("--top -t 7 -F 99 -d 1", "--freq=99 --tid=7"),
                              ("--top -ae cs -c 5 -F sym", "--all-cpus --event=cs --count=5"),
                              ("--top -u me -G web -m 8", "--uid=me --cgroup=web --mmap-pages=8"),
                              ("--top --call-graph dwarf,64,5", "--call-graph=dwarf,64 -g"),
                              ("--top -g -p 1 -c app -- -a", "-g -a")]:
            with self.subTest(words):
                self.run_tool(self.folder / "prep", "--stdio", *words.split())
                self.assertEqual((self.folder / "words").read_text(), f"--live {passed}\n")
