"""prep --format html as a whole, as headless Chromium shows it."""

import random
import re
import unittest

from harness import MEMORY_EVENTS, ToolTest, needs_sampling
from made_counts import TEXT
from made_recording import Sample, recording
from page_test import EVENTS, SAMPLES, PageTest
from ticks import a_hit_and_a_miss

MARKUP = ["</script>", "<!--<script>", "<img src=x onerror=alert(1)>", "&lt;", "{{script}}"]


class WholePage(PageTest):
    def test_opens_with_the_recording_and_the_findings_of_the_summary(self):
        self.write(SAMPLES, properties={"started": "2026-03-04T05:06:07Z"})
        self.show()
        summary = self.report("--summary")["summary"]
        self.assertRegex(self.text(), r"^app\s+prec.data, recorded on 2026-03-04 at 05:06 UTC")
        self.assertEqual(self.page.each(".findings p"),
                         [found["text"] for found in summary["findings"]])
        self.assertEqual(self.page.each(".findings a"), ["parse", "print", "serve"])

    def test_names_its_filters_and_its_range_of_time(self):
        self.write([Sample(time=time * 10**9) for time in range(1, 9)])
        self.show("-S", "main", "--time", "2,5", "--percent-limit", "1")
        self.assertRegex(self.text(".filter"), "--time 2.000000,5.000000 .* --symbols main .* 1%")

    def test_names_stay_text(self):
        self.write([Sample(name, comm="</script>", process=MARKUP[2], time=place * 10**9)
                    for place, name in enumerate(MARKUP)])
        self.show("--sort", "sym")
        self.assertCountEqual(self.names(), MARKUP)
        self.assertCountEqual(self.frames(), ["all", *MARKUP])
        self.page.click("#table a", MARKUP[2])
        self.wait_until(lambda: self.page.each("dialog[open] h2") == [MARKUP[2]], "the panel")
        self.assertEqual(self.page.each("script, img", "e.tagName"), ["SCRIPT", "SCRIPT"])

    def test_says_what_the_recording_lacks(self):
        self.write(SAMPLES)
        self.show("--symbols", "absent")
        self.assertRegex(self.text(".warning"), "absent")
        self.assertEqual(self.page.each("#table p"), ["No samples to show."])
        cut = recording(SAMPLES, SAMPLES, events=EVENTS, lost=7)[:-9]
        (self.folder / "prec.data").write_bytes(cut)
        self.show(status=3)
        self.assertRegex(self.text(".warning"), "7 lost; the .* is incomplete")

    def test_a_recording_with_no_samples(self):
        self.write([])
        self.show()
        self.assertIn("has no samples", self.text(".warning"))

    def test_without_addresses_nothing_is_said_to_be_uncontended(self):
        self.write(SAMPLES)
        self.show()
        self.assertRegex(self.text("#contention"), "(?s)not measured.*record with -e")
        self.assertNotIn("No contended", self.text())

    def test_has_the_texts_reasons_for_missing_types(self):
        (self.folder / "prec.data").write_bytes(a_hit_and_a_miss().recording())
        self.show()
        types = self.report("--data-type")
        self.assertCountEqual(self.names(".untyped"), [each["reason"] for each in types["untyped"]])
        self.assertRegex(" ".join(types["warnings"]), "is gone")
        for warning in types["warnings"]:
            self.assertIn(warning, self.text())

    def test_counts_are_shown_as_exact(self):
        (self.folder / "counts").write_text(TEXT)
        self.show("counts", "--diff", "counts", "--sort", "sym", "--order", "miss")
        self.assertEqual(self.names(), ["parse", "main"])
        self.assertIn("Ir (callgrind): 1,000", self.text())
        self.assertIn("The counts are exact.", self.text())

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

    def assert_names_are_readable(self, width):
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), width)
        boxes = self.page.each("td.name", "e.getBoundingClientRect().toJSON()")
        self.assertGreaterEqual(min(box["width"] for box in boxes), 180)
        self.assertLessEqual(max(box["right"] for box in boxes), width)

    @needs_sampling
    def test_names_are_readable_on_a_narrow_screen_and_beside_many_columns(self):
        self.prec("-g", "-e", MEMORY_EVENTS, self.compile("list_walk.c"))
        for width, words in ((390, []), (390, ["--diff", "prec.data"]), (960, ["--children"]),
                             (390, ["--children", "-n"])):
            with self.subTest(width=width, words=words):
                self.page.set_size(width)
                self.show(*words)
                self.assert_names_are_readable(width)

    def test_long_names_of_events_do_not_widen_a_narrow_page(self):
        self.write(SAMPLES, events=[name * 12 for name in ("cycles", "misses", "faults")])
        self.page.set_size(390)
        self.show()
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), 390)

    def test_a_large_recording_makes_a_small_page_that_says_what_it_left_out(self):
        chance = random.Random(1)

        def name():
            return f"function_{int(chance.paretovariate(0.15)) % 10**6}_{'x' * 150}"

        samples = [Sample(name(), callers=(name(), name()), time=place * 10**6, tid=place % 100,
                          period=chance.randrange(1, 10**6)) for place in range(40000)]
        (self.folder / "prec.data").write_bytes(recording(*(samples[i::8] for i in range(8))))
        self.show("--diff", "prec.data")
        self.assertLess((self.folder / "page.html").stat().st_size, 3 * 10**6)
        for section in "#comparison", "#table", "#flame":
            self.assertRegex(self.text(section), r"under [\d.]+% are left out")
        self.assertIn("68 more", self.text("#timeline"))
        self.assertEqual(self.frame_shares()["all"], "100.00%")


class UsageTest(ToolTest):
    def test_refuses_what_a_page_cannot_show(self):
        for option, reason in ("--top", "export"), ("--annotate", "only as"), ("-g", "only as"):
            self.assertIn(reason, self.prep("--format", "html", option, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
