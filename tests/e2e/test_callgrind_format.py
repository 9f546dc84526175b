"""How prep reads, shows and compares callgrind's files, on ones that are written out here."""

import re

from harness import ToolTest
from made_counts import COUNTS, EVENTS, HEADER, TEXT, simple
from terminal_test import TerminalTest


class CountsTest(ToolTest):
    def write(self, text, name="counts"):
        (self.folder / name).write_bytes(text.encode())
        return name

    def counts(self, *words, key="sym", **options):
        report = self.report(*words, "--sort", key, **options)
        return {row["keys"][key]: row["period"] for row in report["rows"]}


class Format(CountsTest):
    def test_each_count_is_an_event_and_calls_add_nothing(self):
        report = self.report(self.write(TEXT), "--header")
        self.assertEqual([(event["name"], event["source"]) for event in report["events"]],
                         [(name, "callgrind") for name in EVENTS])
        self.assertEqual([(row["keys"], row["period"], row["samples"]) for row in report["rows"]], [
            ({"comm": "app", "dso": dso, "sym": name}, COUNTS[name], COUNTS[name])
            for dso, name in (("lib.so", "parse"), ("app", "main"))])
        self.assertTrue(report["complete"])
        self.assertEqual(report["header"][0]["command"], "./app --fast")
        self.assertFalse({"time_percent", "miss_percent"} & {*report, *report["rows"][0]})

    def test_other_spellings_mean_the_same(self):
        bare = re.sub(r"(?m)^(#|version|creator|totals|summary).*\n", "", TEXT)
        for form, text in {"CRLF": TEXT.replace("\n", "\r\n"), "mark": "\ufeff" + TEXT,
                           "blanks": TEXT.replace("\n", " \n").replace(" 0 ", "\t0  "),
                           "no last newline": TEXT[:-1], "only what is required": bare}.items():
            with self.subTest(form):
                self.assertEqual(self.counts(self.write(text)), COUNTS)
        self.assertEqual(self.counts("-", input=TEXT), COUNTS)

    def addresses(self, text):
        script = self.prep(self.write(text), "--format", "script").stdout
        return re.findall(r"Ir:\s+(\w+) ", script)

    def test_callgrind_does_not_count_on_from_a_call_though_its_manual_does(self):
        text = HEADER + "fn=f\n0x10 0 1\ncfn=g\ncalls=1 0x90 0\n+8 * 5\n+9 * 1\ntotals: 2\n"
        self.assertEqual(self.addresses(text), ["10", "19"])
        self.assertEqual(self.addresses(text.replace("callgrind-3.19.0", "other")), ["10", "21"])

    def test_positions_may_have_blocks_or_lack_lines(self):
        for positions, lines in (("instr", "0x10 3\n+2 4"),
                                 ("instr bb line", "16 16 1 3\n+2 * -1 4")):
            text = f"positions: {positions}\nevents: Ticks\nfn=f\n{lines}\n"
            self.assertEqual(self.counts(self.write(text)), {"f": [7]})

    def test_parts_and_files_add_up_by_the_names_of_events(self):
        part = "part: 2\nthread: 2\nevents: Odd Ir\nob=(1)\nfn=(1)\n0x1000 10 6 1\ntotals: 6 1\n"
        self.assertEqual(self.counts(self.write(TEXT + part))["main"],
                         [251, *COUNTS["main"][1:], 6])
        threads = self.counts("counts", key="tid")
        self.assertEqual({tid: counts[0] for tid, counts in threads.items()}, {70: 1000, 2: 1})
        self.assertEqual(self.counts("counts", self.write(TEXT, "more"))["parse"][:2], [1500, 100])

    def test_counts_are_exact_up_to_64_bits(self):
        self.write(simple(a=[2**64 - 4], b=[3]))
        self.assertEqual(self.counts("counts")["a"][0], 2**64 - 4)
        self.assertIn(f" {2**64 - 4} ", self.prep("counts", "-n").stdout.splitlines()[-2])
        self.assertIn("64 bits", self.prep("counts", "counts", status=2).stderr)
        self.write(simple(a=[2**63], b=[2**63]))
        self.assertIn("64 bits", self.prep("counts", status=3).stderr)
        self.prep(self.write(simple(a=[2**64])), status=3)

    def test_a_file_that_is_cut_anywhere_gives_no_more_than_it_had(self):
        for end in range(len(HEADER), len(TEXT) - 1, 7):
            with self.subTest(end):
                for name, counts in self.counts("-", input=TEXT[:end], status=3).items():
                    self.assertTrue(all(map(int.__le__, counts, COUNTS[name])))
        told = self.prep(self.write(TEXT[:TEXT.index("ob=(2)\n")]), status=3).stderr
        self.assertRegex(told, r"counts is unfinished.*24\.9% of Ir")
        self.assertIn("unfinished", self.prep(self.write(TEXT + "part: 2\n"), status=3).stderr)

    def test_damage_costs_only_the_rest_of_its_function(self):
        self.write(TEXT.replace("+4 * 0x64", "+4 * 0y64"))
        self.assertIn("at line 20, the text is not", self.prep("counts", status=3).stderr)
        self.assertEqual(self.counts("counts", status=3),
                         {"parse": COUNTS["parse"], "main": [100, 10] + [0] * 9})
        self.write(TEXT.replace("ob=(2)\n", "o\0\0(2)\n"))
        self.assertEqual(self.counts("counts", key="dso", status=3),
                         {"[unknown]": COUNTS["parse"], "app": COUNTS["main"]})

    def test_totals_and_names_are_checked(self):
        for old, new, complaint in (("450 20\n\ntot", "450 21\n\ntot", "Dr is 60, but .* 61"),
                                    ("\nfn=(3)", "\nfn=(9)", r"\(9\) was never defined"),
                                    ("* * 800 50\n", "", "not in callgrind's format")):
            told = self.prep(self.write(TEXT.replace(old, new)), status=3).stderr
            self.assertRegex(told, complaint)

    def test_a_copy_of_a_damaged_file_is_not_whole(self):
        self.prep(self.write(TEXT[:-20]), "--convert", "copy", status=3)
        self.assertEqual(self.counts("copy", status=3), COUNTS)

    def test_what_is_of_no_use_says_what_to_do(self):
        lines = "events: Ir\nfl=a.c\nfn=f\n12 3\n"
        for text, complaint in (
                ("creator: callgrind-3.19.0\npositions: line\n" + lines, "--dump-instr=yes"),
                ("desc: I1 cache: 1 B\ncmd: a\n" + lines, r"(?s)cachegrind.*--tool=callgrind"),
                (TEXT.replace("version: 1", "version: 2"), "version 2"),
                ("events: " + " ".join(f"e{n}" for n in range(257)), "limit of 256 events"),
                ("# callgrind format\nversion: 1\n", "names no events")):
            self.assertRegex(self.prep(self.write(text), status=2).stderr, complaint)
        for option in "--weight", "--cpu=0", "--time=1,2", "--order=time":
            self.assertIn("callgrind's counts have no",
                          self.prep(self.write(TEXT), option, status=2).stderr)

    def test_the_file_is_never_overwritten(self):
        self.write(TEXT, "other")
        self.prep(self.write(TEXT), "-o", "other", status=2)
        self.prep("counts", "--pack", "other", status=2)
        self.assertEqual((self.folder / "other").read_text(), TEXT)


class Text(CountsTest):
    def titles(self, *words):
        text = self.prep(self.write(TEXT), *words).stdout
        return re.search(r"(?m)^# (\w.*)\n# \.\.\.", text)[1].split()

    def test_only_the_main_events_have_columns(self):
        data = ["Dr", "Dw", "D1mr", "D1mw", "DLmr", "DLmw"]
        self.assertEqual(self.titles("--sort=sym"), ["Ir", *data, "Symbol"])
        self.assertEqual(self.titles("--sort=type"), [*data, "Type"])
        self.assertEqual(self.titles("--sort=sym", "--group-sort-idx=10"),
                         ["Ir", *data, "Bcm", "Symbol"])
        self.assertIn("[10] Bcm 7", self.prep("counts").stdout)

    def test_nothing_is_called_a_sample(self):
        self.write(TEXT)
        for words in ("--header -n", "--data-type -n", "--annotate", "--diff counts",
                      "--contention", "--format markdown -n", "--symbols none", "--data-type=none",
                      "--diff counts --data-type --fail-on-growth 1 --fail-if sym=none>1"):
            done = self.prep("counts", *words.split(), status=None)
            self.assertNotRegex(done.stdout + done.stderr, "(?i)sampl", words)

    def test_misses_of_reads_and_writes_rank_together(self):
        def order(**counts):
            return list(self.counts(self.write(simple(**counts)), "--order", "miss"))

        self.assertEqual(order(a=[9, 9, 0, 0, 9, 0, 0, 4], b=[1, 3, 2, 0, 3, 2, 0, 3, 2]),
                         ["b", "a"])
        self.assertEqual(order(a=[9, 9, 0, 0, 1], b=[1, 0, 2, 0, 0, 2]), ["b", "a"])
        self.assertEqual(order(a=[9, 1], b=[1, 1, 1]), ["b", "a"])


class Gates(CountsTest):
    def gate(self, before, after, *words, status):
        self.write(simple(**before), "base")
        return self.prep(self.write(simple(**after)), "--diff", "base", "--sort", "sym",
                         "--fail-on-growth", "5", *words, status=status)

    def test_a_few_counts_are_enough_and_the_limit_is_exact(self):
        self.gate(dict(a=[10], b=[10]), dict(a=[11], b=[10]), status=0)
        told = self.gate(dict(a=[10], b=[10]), dict(a=[12], b=[10]), status=1).stderr
        self.assertIn("a (12 Ir, was 10)", told)
        self.prep("base", "--fail-if", "sym=a>50")
        self.prep("base", "--fail-if", "sym=a>49.9", status=1)

    def test_growth_counts_though_the_share_stays(self):
        before, after = (dict(a=[9, 9, 0, 0, misses, 0, 0, misses]) for misses in (4, 8))
        told = self.gate(before, after, status=1)
        self.assertRegex(told.stderr, r"1 of 1 rows.*\n.*a \(8 DLmr, was 4\)\n$")
        self.gate(dict(a=[50], b=[50]), dict(a=[50], b=[5]), status=0)

    def test_other_events_are_watched_when_picked(self):
        before, after = (dict(a=[9] + [0] * 8 + [9, wrong]) for wrong in (1, 5))
        self.gate(before, after, status=0)
        self.gate(before, after, "--group-sort-idx", "10", status=1)

    def test_a_comparison_has_no_sampling_error(self):
        text = self.gate(dict(a=[100, 7], b=[3]), dict(a=[101, 7], b=[6]), status=0).stdout
        self.assertEqual([line.split() for line in text.splitlines()[-2:]],
                         [["3", "6", "+100.0%", "b"], ["100", "101", "+1.0%", "=", "a"]])
        for row in self.report("counts", "--diff", "base")["diff"]["rows"]:
            self.assertNotIn(True, row["within_error"])

    def test_other_caches_are_noted(self):
        self.write(TEXT.replace("32768", "49152"), "base")
        self.assertIn("D1-cache was 49152", self.prep(self.write(TEXT), "--diff", "base").stderr)


class Browser(TerminalTest):
    def test_an_event_that_is_picked_gets_a_column(self):
        (self.folder / "counts").write_text(TEXT)
        self.open("counts", "--sort", "sym", size=(120, 30))
        self.see(r"Exact counts, sorted by \[0\] Ir")
        self.see(r"Ir +Dr +Dw +D1mr +D1mw +DLmr +DLmw +Symbol")
        self.press("9")
        self.see(r"DLmw +Bc +Symbol")
        self.press("m")
        self.see(r"sorted by DLmr\+DLmw")

    def test_a_narrow_screen_keeps_room_for_names(self):
        (self.folder / "counts").write_text(TEXT)
        self.open("counts", "--sort", "sym", size=(80, 30))
        self.see(r"Ir +D1mr +D1mw +DLmr +DLmw +Symbol")
