"""The page's flame graph."""

import unittest

from made_recording import Sample
from page_test import FRAME_NAME, SAMPLES, PageTest

STACKS = [
    Sample("malloc", period=30, callers=("main", "parse")),
    Sample("malloc", period=20, callers=("main", "print")),
    Sample("parse", period=50, callers=("main",)),
]


class FlameGraph(PageTest):
    def test_zooms_in_on_a_click_and_out_on_escape(self):
        self.write(SAMPLES)
        self.show()
        whole = {"all": 100, "app": 90, "parse": 60, "print": 30, "daemon": 10, "serve": 10}
        self.assertEqual(self.frames(), whole)
        self.click_frame("app")
        self.click_frame("print")
        self.assertEqual(self.frames(), {"all": 100, "app": 100, "print": 100})
        self.assertEqual(self.frame_shares()["print"], "30.00%")
        self.page.press("Escape")
        self.assertCountEqual(self.frames(), ["all", "app", "parse", "print"])
        self.page.press("Escape")
        self.assertEqual(self.frames(), whole)

    def test_is_weighed_by_the_chosen_event(self):
        self.write(SAMPLES)
        self.show()
        self.page.enter("#flame select", "faults")
        self.assertEqual(self.frames(), {"all": 100, "app": 100, "parse": 25, "print": 75})

    def test_under_a_filter_shares_are_still_of_the_whole(self):
        self.write(SAMPLES)
        self.show("-S", "serve")
        self.assertEqual(self.frame_shares(), dict.fromkeys(["all", "daemon", "serve"], "10.00%"))
        self.show("-S", "serve", "--percentage", "relative")
        self.assertEqual(self.frame_shares()["serve"], "100.00%")

    def test_with_children_a_filter_keeps_the_callees(self):
        self.write(STACKS)
        self.show("-S", "print", "--children")
        self.assertEqual(self.frame_shares()["malloc"], "20.00%")

    def test_inverted_it_begins_with_the_sampled_functions(self):
        self.write(STACKS)
        self.show()
        self.page.click("#flame button", "Inverted")
        levels = self.page.each(".frame", f"[e.offsetTop / 20, {FRAME_NAME}, e.style.width]")
        self.assertEqual(sorted(level for level in levels if level[0] in (1, 2)), [
            [1, "malloc", "50%"], [1, "parse", "50%"],
            [2, "main", "50%"], [2, "parse", "30%"], [2, "print", "20%"]])

    def test_is_one_tab_stop_and_arrows_move_inside_it(self):
        self.write(STACKS)
        self.show()
        self.assertEqual(self.page.each(".frames *", "e.tabIndex").count(0), 1)
        self.page.each(".frame[tabindex='0']", "e.focus()")
        for key in "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight":
            self.page.press(key)
        self.assertEqual(self.focused(FRAME_NAME), "print")
        self.assertRegex(self.text("#flame .status"), "^print 20.00% of cycles")
        self.page.press("Enter")
        self.assertEqual((self.frames()["print"], self.focused(FRAME_NAME)), (100, "print"))
        self.page.press("Tab")
        self.assertFalse(self.focused("e.matches('.frame')"))

    def test_search_counts_its_matches_and_scrolls_to_the_largest(self):
        deep = tuple(f"f{depth}" for depth in range(100))
        self.write([Sample("needle", callers=deep), Sample("hay", period=9999, callers=deep[:3])])
        self.show()
        self.page.enter("#flame input", "N*le ")
        self.assertEqual(self.text(".matched"), "0.01% matches")
        in_sight = ("(box => e.contains(document.elementFromPoint(box.x + 5, box.y + 5)))"
                    "(e.getBoundingClientRect())")
        self.assertEqual(self.page.each(".frame.match", f"[{FRAME_NAME}, {in_sight}]"),
                         [["needle", True]])

    def test_frames_that_are_left_out_still_count_in_both_directions(self):
        self.write([Sample("hot", period=240000, callers=("main",))] +
                   [Sample("leaf", callers=("main", f"g{i // 250}", f"f{i % 250}"))
                    for i in range(60000)])
        self.show()
        self.assertIn("Frames under 0.001% are left out", self.text("#flame"))
        self.assertEqual(self.frames(), {"all": 100, "app": 100, "main": 100, "hot": 80})
        self.page.enter("#flame input", "g")
        self.assertEqual(self.text(".matched"), "20.00% matches")
        self.page.click("#flame button", "Inverted")
        self.assertEqual(self.frames()["leaf"], 20)


if __name__ == "__main__":
    unittest.main()
