"""prep --format html, as headless Chromium shows it."""

import json
import re
import unittest

from chromium import Chromium
from harness import MEMORY_EVENTS, ToolTest, needs_sampling
from made_counts import TEXT
from made_perf_file import file_form, sample
from made_recording import Sample, recording
from perf_file_test import LOADS
from ticks import a_hit_and_a_miss

EVENTS = ("cycles", "faults")
SAMPLES = [
    Sample("parse", period=60),
    Sample("print", period=30),
    Sample("serve", comm="daemon", dso="/bin/daemon", pid=2, tid=2, period=10),
    Sample("parse", event=1, period=1),
    Sample("print", event=1, period=3),
]
MARKUP = ["</script>", "<!--<script>", "<img src=x onerror=alert(1)>", "&lt;", "{{script}}"]


class PageTest(ToolTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Chromium()
        cls.addClassCleanup(cls.page.close)

    def write(self, samples, name="prec.data", **description):
        (self.folder / name).write_bytes(recording(samples, events=EVENTS, **description))

    def show(self, *words, status=0):
        self.prep("--format", "html", "-o", "page.html", *words, status=status)
        self.open()

    def open(self):
        self.page.open(self.folder / "page.html")
        self.assert_quiet()

    def assert_quiet(self):
        self.assertEqual(self.page.seen("Runtime.exceptionThrown"), [])
        self.assertEqual(self.page.seen("Log.entryAdded"), [])
        urls = {event["request"]["url"] for event in self.page.seen("Network.requestWillBeSent")}
        self.assertLessEqual(urls, {(self.folder / "page.html").as_uri()})

    def edit_data(self, edit):
        """Opens the page again, with its data changed."""
        path = self.folder / "page.html"
        before, text, after = re.split(r'(?<=id="data">)([^<]*)', path.read_text())
        data = json.loads(text)
        edit(data)
        path.write_text(before + json.dumps(data).replace("<", "\\u003c") + after)
        self.open()

    def names(self):
        return self.page.each("#table .name")

    def cells(self, section):
        return self.page.each(f"{section} tbody tr", "[...e.cells].map(cell => cell.textContent)")

    def frames(self):
        return dict(self.page.each(".frame", "[e.textContent, parseFloat(e.style.width)]"))

    def test_time_and_misses_are_columns_and_weigh_the_flame_graph(self):
        (self.folder / "prec.data").write_bytes(a_hit_and_a_miss().recording())
        self.show("--sort", "sym", "--order", "miss")
        self.assertEqual(self.names(), ["missing", "cached", "computing"])
        self.assertEqual(self.cells("#table")[1][-3:], ["60.00%", "0.00%", "cached"])
        self.assertEqual((self.frames()["missing"], "cached" in self.frames()), (100, False))
        self.page.click("#table th button", "Time")
        self.assertEqual(self.names(), ["cached", "missing", "computing"])

    def test_table_folds_sorts_and_searches(self):
        self.write(SAMPLES)
        self.show("--sort", "comm,sym")
        self.assertEqual(self.names(), ["app", "parse", "print", "daemon", "serve"])
        self.assertEqual(self.cells("#table")[1], ["66.67%", "25.00%", "parse"])
        self.page.click("#table th button", "faults")
        self.assertEqual(self.names(), ["app", "print", "parse", "daemon", "serve"])
        self.page.click("#table .name button", "app")
        self.assertEqual(self.names(), ["app", "daemon", "serve"])
        self.page.click("#table button", "Fold all")
        self.assertEqual(self.names(), ["app", "daemon"])
        self.page.enter("#table input", "PARS")
        self.assertEqual(self.names(), ["app", "parse"])
        self.page.enter("#table input", "absent")
        self.assertEqual(self.names(), [])
        self.page.enter("#table input", "")
        self.assertEqual(len(self.names()), 5)
        self.assert_quiet()

    def test_counts_are_shown_as_exact(self):
        (self.folder / "counts").write_text(TEXT)
        self.show("counts", "--diff", "counts", "--sort", "sym", "--order", "miss")
        self.assertEqual(self.names(), ["parse", "main"])
        text = self.page.evaluate("document.querySelector('main').innerText")
        self.assertIn("Ir (callgrind): 1,000", text)
        self.assertIn("The counts are exact.", text)

    def test_slices_of_time_stay_in_order(self):
        self.write([Sample("small", time=0), Sample("large", time=10**9, period=9)])
        self.show("--sort", "time,sym")
        self.assertEqual(self.names()[1::2], ["small", "large"])

    def test_long_table_shows_more_on_request(self):
        self.write([Sample(f"f{number}") for number in range(150)])
        self.show("--sort", "sym")
        self.assertEqual(len(self.names()), 21)
        self.page.click("#table button", "130 more rows")
        self.assertEqual(len(self.names()), 150)

    def test_flame_graph_zooms(self):
        self.write(SAMPLES)
        self.show()
        self.assertEqual(self.names()[:3], ["app", "app", "parse"])
        whole = {"all": 100, "app": 90, "parse": 60, "print": 30, "daemon": 10, "serve": 10}
        self.assertEqual(self.frames(), whole)
        self.page.click(".frame", "daemon")
        self.assertEqual(self.frames(), {"all": 100, "daemon": 100, "serve": 100})
        self.page.click(".frame", "all")
        self.assertEqual(self.frames(), whole)
        self.page.enter("#flame input", "p")
        self.assertEqual(self.page.each("#flame .controls .note"), ["90.00% matches"])
        self.page.enter("#flame select", "faults")
        self.assertEqual(self.frames(), {"all": 100, "app": 100, "parse": 25, "print": 75})
        self.assert_quiet()

    def test_a_large_flame_graph_leaves_out_small_frames_and_says_so(self):
        self.write([Sample("hot", period=240000, callers=("main",))] +
                   [Sample(f"f{i % 250}", period=1, callers=("main", f"g{i // 250}"))
                    for i in range(60000)])
        self.show()
        self.assertIn("Frames under 0.001% of the whole are left out",
                      self.page.each("#flame p.note")[0])
        self.assertEqual(self.frames(), {"all": 100, "app": 100, "main": 100, "hot": 80})
        self.page.enter("#flame input", "g")
        self.assertEqual(self.page.each("#flame .controls .note"), ["20.00% matches"])
        self.page.enter("#flame input", "f")
        self.assertEqual(self.page.each("#flame .controls .note"), ["0.00% matches"])

    def test_names_stay_text(self):
        self.write([Sample(name, comm="</script>") for name in MARKUP])
        self.show("--sort", "sym")
        self.assertCountEqual(self.names(), MARKUP)
        self.assertCountEqual(self.frames(), ["all", *MARKUP])
        self.assertEqual(self.page.each("script, img", "e.tagName"), ["SCRIPT", "SCRIPT"])

    def test_says_what_the_recording_lacks(self):
        self.write(SAMPLES)
        self.show("--symbols", "absent")
        self.assertRegex(" ".join(self.page.each(".warning")), "absent")
        self.assertEqual(self.page.each("#table p"), ["No samples to show."])
        cut = recording(SAMPLES, SAMPLES, events=EVENTS, lost=7)[:-9]
        (self.folder / "prec.data").write_bytes(cut)
        self.show(status=3)
        self.assertRegex(" ".join(self.page.each(".warning")), "7 lost; the .* is incomplete")

    def test_says_what_the_base_lacks(self):
        self.write(SAMPLES)
        cut = recording(SAMPLES, SAMPLES, events=EVENTS, lost=7)[:-9]
        (self.folder / "base.data").write_bytes(cut)
        self.show("--diff", "base.data", status=3)
        self.assertRegex(" ".join(self.page.each(".warning")), "base.data is unfinished.* 58%")

    def test_has_the_figures_of_the_text(self):
        loads = [sample(weight=weight) for weight in (10, 20, 45)]
        (self.folder / "prec.data").write_bytes(file_form(loads, [LOADS]))
        self.show("--sort", "comm", "-n")
        self.assertEqual(self.cells("#table")[0][:3], ["100.00%", "3", "25"])

    def test_follows_the_colour_scheme(self):
        self.write(SAMPLES)
        self.show()
        for scheme in "dark", "light":
            self.page.set_scheme(scheme)
            ink, paper = (
                int(re.search(r"\d+", self.page.each("body", f"getComputedStyle(e).{name}")[0])[0])
                for name in ("color", "backgroundColor")
            )
            self.assertGreater(ink - paper if scheme == "dark" else paper - ink, 150)

    def test_findings(self):
        name = MARKUP[0]
        costs = {"percent": 50, "samples": 5}
        member = {"offset": 8, "size": 4, "member": name, "readers": [1], "writers": [2, 3]}
        line = {"address": "0x40", "object": None, "pid": 1, "sharing": "false", "threads": 3}
        line |= {"hitm": 0, **costs, "members": [{**member, **costs, "sources": ["f a.c:1"]}]}
        line["processes"] = [{"pid": 1, "name": "a", "tids": [1, 2]},
                             {"pid": 3, "name": "b", "tids": [3]}]
        layout = {"size": 128, "hot_lines": 2}
        advice = {"type": name, "dso": "app", "percent": 80, "reasons": [name], "summary": name}
        advice["checks"] = [name]
        row = {"name": name, "state": "both", "base_percent": [20], "percent": [35], "change": [15]}
        row |= {"base_period": [10], "period": [20], "within_error": [False]}
        findings = {
            "contention": {"contention": {"samples": 10, "with_address": 5, "lines": [line]}},
            "advice": {"advice": [
                {**advice, "before": layout, "after": layout, "declaration": name}]},
            "comparison": {"diff": {"base": "old.data", "events": ["cycles"], "rows": [row]}},
            "gates": {"gates": [{"gate": "sym=a>20", "failed": True, "message": name, "rows": []}]},
        }
        self.write(SAMPLES)
        self.show()
        self.edit_data(lambda data: [data[view].update(findings[view]) for view in findings])
        self.assertEqual(self.page.each("#gates h3"), ["Failed: sym=a>20"])
        self.assertEqual(self.page.each("#advice pre"), [name])
        self.assertEqual(self.page.each("#advice .check"), [name])
        self.assertEqual(
            self.cells("#comparison"), [["20.00%", "35.00%", "+15.00", "+100.0%", name]]
        )
        self.assertEqual(
            self.cells("#contention"), [["50.00%", "8", "4", name, "1/2 3", "1", "f a.c:1"]]
        )

    def test_huge_struct_keeps_its_hot_line(self):
        def costs(period):
            return {"samples": [period, 0], "period": [period, 0], "percent": [100 * period, 0]}

        members = [
            {"name": f"m{i}", "type": "char[4096]", "offset": 4096 * i, "size": 4096, "members": []}
            | costs(int(i == 900))
            for i in range(1000)
        ]
        huge = {"name": "struct huge", "dso": "app", "size": 4096000, "members": members}
        self.write(SAMPLES)
        self.show()
        self.edit_data(lambda data: data["types"].update(types=[huge | costs(1)]))
        self.assertEqual(len(self.page.each(".bytes")), 24)
        self.assertEqual(self.page.each(".costly"), ["100% m900", "… m900"])

    @needs_sampling
    def test_recorded_program(self):
        self.prec("-g", "-e", MEMORY_EVENTS, self.compile("list_walk.c"))
        self.show("--data-type=node")
        self.assertLessEqual({"list_walk", "main", "walk"}, set(self.frames()))
        boxes = self.page.each(".member", "[e.title.split(':')[0], e.style.left, e.style.width]")
        self.assertIn(["next", "12.5%", "12.5%"], boxes)
        self.assertIn(["cold", "37.5%", "62.5%"], boxes)
        self.assertEqual(self.page.each(".skipped"), ["⋮6 more lines"])
        self.assertTrue(self.page.each(".costly"))

    @needs_sampling
    def test_findings_agree_with_their_own_views(self):
        self.prec("-e", MEMORY_EVENTS, self.compile("false_sharing.c"))
        self.show()
        lines = self.report("--contention")["contention"]["lines"]
        self.assertCountEqual(
            [cells[3] for cells in self.cells("#contention")],
            [member["member"] for line in lines for member in line["members"]],
        )
        self.assertEqual(
            self.page.each("#advice pre"),
            [proposal["declaration"] for proposal in self.report("--advise")["advice"]],
        )

    def test_comparison_and_gate(self):
        self.write([Sample("parse")] * 500 + [Sample("print")] * 500, "base.data")
        self.write([Sample("parse")] * 800 + [Sample("serve")] * 200)
        self.show("--sort", "sym", "--diff", "base.data", "--fail-on-growth", "5", status=1)
        self.assertEqual(
            self.cells("#comparison"),
            [
                ["50.00%", "0.00%", "-50.00", "-100.0%", "print (gone)"],
                ["50.00%", "80.00%", "+30.00", "+60.0%", "parse"],
                ["0.00%", "20.00%", "+20.00", "", "serve (new)"],
            ],
        )
        self.assertIn("Failed", self.page.each("#gates h3")[0])

    def test_a_comparison_leads_with_the_total_of_a_run(self):
        self.write([Sample("parse")] * 100, "base.data")
        self.write([Sample("parse")] * 120)
        self.show("--sort", "sym", "--diff", "base.data", "prec.data", "prec.data")
        self.assertRegex(self.page.each("main > div")[0],
                         r"^Total: .* \+20.00% .*from 2 runs against 1")
        self.assertEqual(self.cells("#comparison")[0][3], "+20.0%")


class UsageTest(ToolTest):
    def test_refuses_what_a_page_cannot_show(self):
        for option, reason in ("--top", "export"), ("--annotate", "only as"), ("-g", "only as"):
            self.assertIn(reason, self.prep("--format", "html", option, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
