"""The page's table."""

import unittest

from harness import MEMORY_EVENTS, needs_sampling
from made_perf_file import file_form, sample
from made_recording import Sample
from page_test import SAMPLES, PageTest
from perf_file_test import LOADS
from ticks import a_hit_and_a_miss


class Table(PageTest):
    def bars(self):
        return dict(zip(self.names(), self.page.each(
            "#table td.name", "parseFloat(e.style.getPropertyValue('--share'))")))

    def test_is_flat_at_first_and_keeps_shares_of_the_total_when_nested(self):
        self.write(SAMPLES)
        self.show()
        self.assertEqual(self.rows(), [["parse", "60.00%", "25.00%"], ["print", "30.00%", "75.00%"],
                                       ["serve", "10.00%", "0.00%"]])
        self.page.click("#table button", "Nested")
        self.assertEqual(self.names(),
                         ["app", "app", "parse", "print", "daemon", "daemon", "serve"])
        self.assertEqual(self.rows()[-1], ["serve", "10.00%", "0.00%"])

    def test_bars_are_shares_of_the_total_though_a_figure_is_of_the_row_above(self):
        self.write(SAMPLES)
        self.show("--sort", "comm,sym")
        self.assertEqual((self.rows()[-1][1], self.bars()["serve"]), ("100.00%", 10))
        self.page.click("#table button", "Of the total")
        self.assertEqual(self.rows()[-1][1], "10.00%")
        self.page.click("#table button", "Flat")
        self.assertEqual(self.bars(), {"parse": 60, "print": 30, "serve": 10})

    def test_folds_and_sorts(self):
        self.write(SAMPLES)
        self.show("--sort", "comm,sym")
        self.assertEqual(self.rows()[1], ["parse", "66.67%", "25.00%"])
        self.page.click("#table th button", "faults")
        self.assertEqual(self.names(), ["app", "print", "parse", "daemon", "serve"])
        self.page.each("#table tr:first-child .toggle", "e.click()")
        self.assertEqual(self.names(), ["app", "daemon", "serve"])
        self.page.click("#table button", "Fold all")
        self.assertEqual(self.names(), ["app", "daemon"])

    def test_time_and_misses_are_columns_and_weigh_the_flame_graph(self):
        (self.folder / "prec.data").write_bytes(a_hit_and_a_miss().recording())
        self.show("--sort", "sym", "--order", "miss")
        self.assertEqual(self.names(), ["missing", "cached", "computing"])
        self.assertEqual(self.rows()[1][-2:], ["60.00%", "0.00%"])
        self.assertEqual((self.frames()["missing"], "cached" in self.frames()), (100, False))
        self.page.click("#table th button", "Time")
        self.assertEqual(self.names(), ["cached", "missing", "computing"])

    def test_slices_of_time_stay_in_order(self):
        self.write([Sample("small", time=0), Sample("large", time=10**9, period=9)])
        self.show("--sort", "time,sym")
        self.assertEqual(self.names()[1::2], ["small", "large"])

    def test_more_rows_gives_the_focus_to_the_first_of_them(self):
        self.write([Sample(f"f{number}", period=200 - number) for number in range(150)])
        self.show()
        self.page.each("#table .more", "e.focus()")
        self.assertEqual(self.focused(), "130 more rows")
        self.page.press("Enter")
        self.assertEqual((len(self.names()), self.focused()), (150, "f20"))

    def test_unfold_all_leaves_no_row_hidden(self):
        self.write([Sample(f"f{inner}", comm=f"c{outer}")
                    for outer in range(25) for inner in range(12)])
        self.show("--sort", "comm,sym")
        self.page.click("#table button", "Unfold all")
        self.assertEqual((len(self.names()), self.page.each("#table .more")), (25 * 13, []))

    def test_search_takes_names_as_people_type_them(self):
        self.write([*SAMPLES, Sample("operator[]"), Sample("a" * 5000)])
        self.show("--sort", "sym")
        for typed, found in (("PARS", ["parse"]), (" parse ", ["parse"]), ("pr*t", ["print"]),
                             ("pr?nt", ["print"]), ("r[]", ["operator[]"]), ("absent", []),
                             ("serve (inlined)", ["serve"]), ("*a" * 40 + "*b", [])):
            with self.subTest(typed):
                self.page.enter("#table input", typed)
                self.assertEqual(self.names(), found)
        for typed in "*", " ":
            self.page.enter("#table input", typed)
            self.assertEqual(len(self.names()), 5)

    def test_rounds_as_the_text_does(self):
        # Exact ties, and what would become one if it were rounded twice.
        periods = [12500, 37500, 123496, 62500]
        periods.append(10**7 - sum(periods))
        self.write([Sample(f"f{period}", period=period) for period in periods], events=["cycles"])
        self.show()
        self.assertEqual(sorted(self.rows()), self.text_rows())
        self.assertEqual([row[1] for row in self.rows()[1:]], ["1.23%", "0.62%", "0.38%", "0.12%"])

    def test_shows_samples_and_latency(self):
        loads = [sample(weight=weight) for weight in (10, 20, 45)]
        (self.folder / "prec.data").write_bytes(file_form(loads, [LOADS]))
        self.show("--sort", "comm", "-n")
        self.assertEqual(self.rows()[0][1:4], ["100.00%", "3", "25"])

    @needs_sampling
    def test_has_the_figures_of_the_text_under_filters_too(self):
        program = self.compile("list_walk.c")
        self.prec("-g", "-e", f"{MEMORY_EVENTS}:u", "sh", "-c", f"{program}; ls -lR /usr/include")
        for words in ([], ["-S", "walk,main"], ["-c", "ls"], ["-d", "libc.so.6"],
                      ["-c", "ls", "--percentage", "relative"], ["--percent-limit", "1"],
                      ["--time", "10%-60%"], ["-C", "0,1"], ["--order", "miss"]):
            with self.subTest(words):
                self.show(*words)
                self.assertEqual(self.whole_table(), self.text_rows(*words))


if __name__ == "__main__":
    unittest.main()
