"""The page of a comparison."""

import unittest

from made_recording import Sample, recording, usage
from page_test import EVENTS, FRAME_NAME, SAMPLES, PageTest


def run_of(**counts):
    return [Sample(name, period=10**6, callers=("main",))
            for name, count in counts.items() for _ in range(count)]


class Comparison(PageTest):
    def compare(self, base, new, *words, status=0):
        self.write(base, "base.data")
        self.write(new)
        self.show("--sort", "sym", "--diff", "base.data", *words, status=status)

    def tones(self):
        return dict(zip(self.names("#comparison"), self.page.each(
            "#comparison tbody tr", "e.querySelector('.good, .bad')?.classList[1] ?? null")))

    def test_has_the_figures_of_the_text_and_a_gate_that_failed(self):
        self.compare(run_of(parse=500, print=500), run_of(parse=800, serve=200),
                     "--fail-on-growth", "5", status=1)
        self.assertEqual(self.rows("#comparison"), [
            ["print (gone)", "50.00%", "0.00%", "-50.00", "-100.0%", "-500 ms"],
            ["parse", "50.00%", "80.00%", "+30.00", "+60.0%", "+300 ms"],
            ["serve (new)", "0.00%", "20.00%", "+20.00", "", "+200 ms"],
        ])
        self.assertEqual(self.page.each("#summary .warning"), ["Failed: --fail-on-growth 5"])

    def test_a_slower_run_leads_with_its_total_and_nothing_is_green(self):
        self.compare(run_of(parse=500, print=500), run_of(parse=3100, print=500),
                     "--fail-on-growth", "50")
        text = self.text()
        self.assertLess(text.index("Total: cycles +260.00%"), text.index("Passed"))
        self.assertEqual(self.page.each(".totals", "e.className"), ["totals bad"])
        self.assertEqual(self.page.each(".good"), [])
        self.assertEqual(self.tones(), {"parse": "bad", "print": None})
        self.assertIn("parse grew from 0.500 s to 3.100 s", self.page.each(".findings p")[0])

    def test_a_row_is_green_if_its_cost_fell_though_its_share_rose(self):
        self.compare(run_of(parse=500, print=1500), run_of(parse=300, print=100))
        self.assertEqual(self.tones(), {"parse": "good", "print": "good"})
        self.assertEqual(self.page.each(".totals", "e.className"), ["totals good"])

    def test_wall_time_leads_if_only_that_grew(self):
        self.write(run_of(parse=100), "base.data", properties=usage(100, 100))
        self.write(run_of(parse=100), properties=usage(1000, 99))
        self.show("--diff", "base.data", "--fail-on-growth", "50")
        self.assertRegex(self.text(".totals.bad strong"), r"^Total: wall time \+900")
        self.assertEqual(self.page.each(".good"), [])

    def test_a_change_within_the_spread_between_runs_has_no_colour(self):
        for name, count in {"a": 2000, "b": 6000, "c": 1500, "d": 5000}.items():
            self.write(run_of(parse=count), f"{name}.data")
        self.show("--sort", "sym", "--diff", "a.data", "--diff", "b.data", "c.data", "d.data")
        self.assertEqual(self.page.each(".totals", "e.className"), ["totals same"])
        self.assertEqual(self.tones(), {"parse": None})
        self.assertEqual(set(self.page.each(".frame", "e.classList[1]")), {"steady"})

    def test_costs_are_for_a_run(self):
        self.compare(run_of(parse=100), run_of(parse=120), "prec.data", "prec.data")
        self.assertRegex(self.text(".totals"), r"(?s)^Total: .* \+20.00% .*from 2 runs against 1")
        self.assertEqual(self.rows("#comparison")[0][4:], ["+20.0%", "+20 ms"])

    def test_the_flame_graph_is_coloured_by_change_and_has_either_sides_widths(self):
        self.compare(run_of(parse=500, print=500, read=500, old=100),
                     run_of(**{"parse.isra.0": 900, "print": 200, "read": 510}))
        colours = dict(self.page.each(".frame", f"[{FRAME_NAME}, e.classList[1]]"))
        self.assertEqual([colours.get(name) for name in ("parse", "print", "read", "old")],
                         ["grew", "fell", "steady", None])
        self.page.click("#flame button", "Base")
        self.assertEqual(self.frames()["old"], 6.25)

    def test_says_that_the_base_is_incomplete(self):
        self.write(SAMPLES)
        cut = recording(SAMPLES, SAMPLES, events=EVENTS, lost=7)[:-9]
        (self.folder / "base.data").write_bytes(cut)
        self.show("--diff", "base.data", status=3)
        self.assertIn("The base is incomplete", self.text(".totals"))
        self.assertRegex(self.text(".warning"), "base.data is unfinished.* 58%")


if __name__ == "__main__":
    unittest.main()
