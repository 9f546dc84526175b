"""The page shows the same in Firefox as in Chromium, which the other tests use."""

import shutil
import unittest

from firefox import Firefox
from harness import MEMORY_EVENTS, needs_sampling
from page_test import PageTest

STEPS = [
    ("main", "0"),
    ("#timeline input[aria-label^=From]", "(e.stepUp(20), e.dispatchEvent(new Event('change')))"),
    ("#table button, #flame button", "/^(Nested|Inverted)$/.test(e.textContent) && e.click()"),
    (".findings a", "e.textContent === 'walk' && e.click()"),
]
SHOWN = "h1, h2, .findings, .totals, .rows, .map, .status, .lane, .listing"


@needs_sampling
@unittest.skipUnless(shutil.which("firefox-esr"), "needs Firefox")
class InFirefox(PageTest):
    def test_every_section_a_range_and_a_panel(self):
        self.prec("-g", "-e", MEMORY_EVENTS, self.compile("list_walk.c"))
        self.show("--diff", "prec.data")
        (self.folder / "firefox").mkdir()
        firefox = Firefox(self.folder / "firefox", self.wait_until)
        self.addCleanup(firefox.close)
        firefox.connect()
        firefox.call("WebDriver:Navigate", url=(self.folder / "page.html").as_uri())
        for step in STEPS:
            for browser in self.page, firefox:
                browser.each(*step)
                if step is STEPS[-1]:
                    self.wait_until(lambda: browser.each("dialog[open] .listing"), "the panel")
            self.assertEqual(firefox.each(SHOWN), self.page.each(SHOWN))
        self.assertRegex(firefox.each(".chip")[0], " s to ")
        self.assertGreater(min(firefox.each("td.name", "e.offsetWidth")), 180)


if __name__ == "__main__":
    unittest.main()
