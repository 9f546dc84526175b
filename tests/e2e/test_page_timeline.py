"""The page's timeline, and the ranges that are chosen on it."""

import re
import unittest

from harness import MEMORY_EVENTS, PREP, needs_sampling
from made_recording import Sample
from page_test import PageTest

MS = 10**6


def ticks(name, first, end, **more):
    return [Sample(name, time=(10000 + time) * MS, period=MS, **more) for time in range(first, end)]


PHASES = (ticks("load", 0, 400, callers=("main",)) + ticks("solve", 400, 1000, callers=("main",)) +
          ticks("log", 500, 1000, tid=2, comm="logger", cpu=3))


class Timeline(PageTest):
    def choose(self, first, end):
        self.page.enter("#timeline input[aria-label^=To]", str(end))
        self.page.enter("#timeline input[aria-label^=From]", str(first))

    def time_option(self):
        return re.search(r"(--time) ([\d.,]+\d)", self.text("#timeline")).groups()

    def filled(self, colour):
        """For each lane, from where to where its area of that colour goes, in tenths."""
        return self.page.each(f".lane .{colour}", """(() => {
            const { width } = e.ownerSVGElement.viewBox.baseVal;
            return [...Array(10).keys()].filter(tenth =>
                e.isPointInFill(new DOMPoint((tenth + 0.53) * width / 10, 0.5)));
        })()""")

    def test_has_a_lane_for_each_thread_or_cpu(self):
        self.write(PHASES, events=["cpu-clock"])
        self.show()
        self.assertEqual(self.page.each(".lane span"), ["1:app", "2:logger"])
        self.assertEqual(self.filled("running"), [list(range(10)), list(range(5, 10))])
        self.page.click("#timeline button", "CPUs")
        self.assertEqual(self.page.each(".lane span"), ["CPU 0", "CPU 3"])

    def test_a_wait_fills_the_time_that_it_took(self):
        wait = Sample("read", event=1, time=11000 * MS - 1, period=700 * MS)
        self.write([*ticks("load", 0, 300), wait], events=["cpu-clock", "off-cpu"])
        self.show()
        self.assertEqual((self.filled("running"), self.filled("blocked")),
                         ([[0, 1, 2]], [list(range(10))]))
        self.choose(0.2, 0.6)
        self.assertEqual(sorted(self.rows()), self.text_rows(*self.time_option()))

    def test_dragging_narrows_the_table_and_both_flame_graphs_and_a_click_undoes_it(self):
        self.write(PHASES, events=["cpu-clock"])
        self.show()
        self.page.drag(".picker", 0.9, 0.6)
        self.assertEqual(self.rows(), [["solve", "50.00%"], ["log", "50.00%"]])
        self.assertEqual((self.frames()["main"], "load" in self.frames()), (50, False))
        self.assertRegex(self.text(".chip"), r"^0.\d+ s to 0.9\d* s")
        self.page.click("#flame button", "Inverted")
        self.assertEqual(self.frame_shares()["solve"], "50.00%")
        self.page.drag(".picker", 0.3, 0.3)
        self.assertEqual(self.names(), ["solve", "log", "load"])

    def test_recordings_lie_end_to_end(self):
        self.write(ticks("first", 0, 500), "one.data", events=["cpu-clock"])
        self.write(ticks("second", 0, 500), "two.data", events=["cpu-clock"])
        self.show("one.data", "two.data")
        self.choose(0.6, 1)
        self.assertEqual(self.rows(), [["second", "100.00%"]])

    def test_a_table_by_time_narrows_too(self):
        self.write(PHASES, events=["cpu-clock"])
        self.show("--sort", "time", "--time-quantum", "250ms")
        self.choose(0.25, 0.75)
        self.assertEqual(self.rows(), [["10.250000", "33.33%"], ["10.500000", "66.67%"]])

    def test_a_pipe_has_a_timeline_too(self):
        self.write(PHASES, events=["cpu-clock"])
        self.run_tool("sh", "-c", f"cat prec.data | {PREP} - --format html -o page.html")
        self.open()
        self.assertEqual(len(self.page.each(".lane")), 2)

    @needs_sampling
    def test_a_range_has_the_figures_that_the_text_has_for_that_time(self):
        program = self.compile("list_walk.c")
        self.prec("-g", "-e", f"{MEMORY_EVENTS}:u", "sh", "-c", f"ls -lR /usr/include; {program}")
        for words in ([], ["-c", "ls"], ["-c", "ls", "--percentage", "relative"], ["--children"],
                      ["--children", "-S", "main"], ["--flat", "--sort", "dso,sym", "-C", "0,1"]):
            with self.subTest(words):
                self.show(*words)
                self.page.drag(".picker", 0.001, 0.7)
                # With --children, the two have their columns in different orders.
                self.assertCountEqual(map(sorted, self.whole_table()),
                                      map(sorted, self.text_rows(*words, *self.time_option())))


if __name__ == "__main__":
    unittest.main()
