"""The page's structs and advice, and the links between members, functions and their code."""

import shutil
import unittest

from harness import MEMORY_EVENTS, WORKLOADS, needs_sampling, needs_two_cpus
from made_recording import Sample
from page_test import SAMPLES, PageTest


class LinkTest(PageTest):
    def follow(self, selector, text, title):
        clicks = self.page.each(selector, f"e.textContent === {text!r} && !e.click()")
        self.assertIn(True, clicks)
        self.wait_for_panel(title)

    def wait_for_panel(self, *title):
        self.wait_until(lambda: self.page.each("dialog[open] h2") == list(title), f"panel {title}")

    def lists(self):
        return dict(self.page.each("dialog .lists table", """[e.rows[0].cells[0].textContent,
            [...e.tBodies[0].rows].map(row => [...row.cells].map(cell => cell.textContent))]"""))

    def target(self):
        return self.page.each(".listing .target td")


class MadeUp(LinkTest):
    def test_a_function_leads_to_its_callers_and_callees_and_back(self):
        self.write([Sample("malloc", period=30, callers=("main", "parse", "parse", "parse")),
                    Sample("malloc", period=20, callers=("main", "print")),
                    Sample("parse", period=50, callers=("main",))], events=["cycles"])
        self.show()
        self.follow("#table a", "malloc", "malloc")
        self.assertEqual(self.lists(), {"Called by": [["parse", "30.00%"], ["print", "20.00%"]]})
        self.follow("dialog a", "parse", "parse")
        self.assertEqual(self.lists()["Called by"], [["main", "80.00%"], ["parse", "30.00%"]])
        self.assertEqual(self.lists()["Calls"], [["malloc", "30.00%"], ["parse", "30.00%"]])
        self.assertIn("With all that it calls: cycles 80.00%", self.text("dialog"))
        self.page.click("dialog button", "Back")
        self.wait_for_panel("malloc")
        self.page.press("Escape")
        self.wait_for_panel()

    def test_a_panel_says_what_its_figures_leave_out(self):
        self.write([Sample("print", period=20, callers=("main",))], "base.data", ["cycles"])
        self.write([Sample("malloc", period=30, callers=("main", "parse")),
                    Sample("parse", period=70, callers=("main",))], events=["cycles"])
        self.show("-S", "parse")
        self.follow("#table a", "parse", "parse")
        self.assertRegex(self.text("dialog"),
                         "(?s)as far as the filters keep that: cycles 70.00%.*--symbols parse")
        self.show("--diff", "base.data")
        self.page.evaluate("location.hash = 'function=print'")
        self.wait_for_panel("print")
        self.assertIn("only in the base", self.text("dialog"))

    def test_an_address_opens_its_panel(self):
        self.write(SAMPLES)
        self.prep("--format", "html", "-o", "page.html")
        self.page.open(self.folder / "page.html", "#function=print")
        self.wait_for_panel("print")

    def test_a_huge_struct_keeps_its_hot_line(self):
        sums = {"sums": [1, 1, 0, 0]}
        members = [{"name": f"m{i}", "type": "char[4096]", "offset": 4096 * i, "size": 4096,
                    "members": [], **(sums if i == 900 else {})} for i in range(1000)]
        huge = {"name": "struct huge", "dso": "app", "size": 4096000, "members": members, **sums}
        self.write(SAMPLES)
        self.show()
        self.edit_data(lambda data: data["types"].update(types=[huge]))
        self.follow("#structs h3 a", "struct huge", "struct huge")
        self.assertEqual(len(self.page.each("dialog .bytes")), 24)
        self.assertEqual(self.page.each("dialog .costly"), ["100% m900", "… m900"])


@needs_sampling
class ExactSamples(LinkTest):
    def setUp(self):
        super().setUp()
        shutil.copy(WORKLOADS / "linked.c", self.folder)
        self.prec("-e", "page-faults:u", "-c", "1", "-d", self.compile(self.folder / "linked.c"))
        self.show("-S", "tag_cells,fill_cells", "--percentage", "relative")

    def test_a_member_shows_its_lines_and_an_anonymous_union_its_members(self):
        self.assertEqual(self.page.each("#structs .costly"), ["33% tag", "67% {whole|bits}"])
        self.assertIn(["linked.c:26 in fill_cells", "66.67%"], self.rows("#structs"))

    def test_a_member_leads_to_its_line_and_that_to_its_instruction_and_back(self):
        self.follow("#structs a", "33% tag", "struct cell")
        self.assertEqual(self.page.each("dialog .target b"), ["tag"])
        self.follow("dialog a", "linked.c:14", "tag_cells")
        self.assertEqual(self.target(), ["33.33%", "14", "cell->tag = 1;"])
        self.assertEqual(self.lists(), {"Members that it touches": [["struct cell.tag", "33.33%"]]})
        self.page.click(".listing button", "14")
        self.assertRegex(self.target()[2], r"^(mov|str).*  struct cell.tag$")
        self.follow(".listing .target a", "struct cell.tag", "struct cell")

    def test_a_finding_leads_to_its_line(self):
        self.follow(".findings li:first-child a", "linked.c:26", "fill_cells")
        self.assertEqual(self.target()[1:], ["26", "cells[i].whole = i;"])

    def test_search_finds_an_inlined_function_in_the_one_that_holds_it(self):
        self.page.enter("#table input", "set_tag")
        self.assertEqual(self.names(), ["tag_cells"])
        self.follow("#table .hint a", "set_tag", "set_tag")
        self.assertEqual(self.lists()["Inlined in"], [["tag_cells", "33.33%"]])

    def test_source_can_be_moved_or_left_out(self):
        def has_source(*words):
            return "cells[i].whole" in self.prep("--format", "html", *words).stdout

        self.prep("--no-source", "--pack", "packed.data")
        self.assertEqual((has_source(), has_source("--no-source")), (True, False))
        (self.folder / "moved").mkdir()
        (self.folder / "linked.c").rename(self.folder / "moved/linked.c")
        self.assertFalse(has_source() or has_source("packed.data"))
        self.assertTrue(has_source("--source-map", f"{self.folder}={self.folder}/moved"))

    def test_a_pack_gives_the_same_page(self):
        self.prep("--pack", "packed.data")
        page = self.prep("--format", "html").stdout
        (self.folder / "linked.c").unlink()
        (self.folder / "packed.data").rename(self.folder / "prec.data")
        self.assertEqual(self.prep("--format", "html").stdout, page)


@needs_sampling
class TimerSamples(LinkTest):
    def test_a_struct_is_drawn_as_cache_lines_with_the_figures_of_its_view(self):
        self.prec("-g", "-e", MEMORY_EVENTS, self.compile("list_walk.c"))
        self.show("--data-type=node")
        self.assertLessEqual({"list_walk", "main", "walk"}, set(self.frames()))
        boxes = self.page.each(".bytes .member",
                               "[e.title.split(':')[0], e.style.left, e.style.width]")
        self.assertIn(["next", "12.5%", "12.5%"], boxes)
        self.assertIn(["cold", "37.5%", "62.5%"], boxes)
        self.assertEqual(self.page.each(".skipped"), ["⋮6 more lines"])
        name, *figures = self.rows("#structs")[0]
        [line] = [line for line in self.prep("--data-type").stdout.splitlines()
                  if f" {name};" in line]
        self.assertEqual(figures[-2:], [f"{word}%" for word in line.split()[len(figures) - 2:][:2]])

    @needs_two_cpus
    def test_contention_and_advice_agree_with_their_views_and_advice_is_copied(self):
        self.prec("-e", MEMORY_EVENTS, self.compile("layout/sharing.c", "-fno-ipa-icf"), "global")
        self.show()
        lines = self.report("--contention")["contention"]["lines"]
        self.assertCountEqual(self.page.each("#contention td b"),
                              [member["member"] for line in lines for member in line["members"]])
        [advice] = self.report("--advise")["advice"]
        self.page.call("Browser.grantPermissions",
                       permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self.page.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.page.click("#advice button", "Copy")
        self.wait_until(lambda: self.page.each("#advice button") == ["Copied"], "the copy")
        self.assertEqual(self.page.evaluate("navigator.clipboard.readText()"),
                         advice["declaration"])
        self.follow("#contention a", "count_misses", "count_misses")


if __name__ == "__main__":
    unittest.main()
