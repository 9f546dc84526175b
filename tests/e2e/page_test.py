"""What the tests of the page share."""

import json
import re

from chromium import Chromium
from harness import ToolTest
from made_recording import Sample, recording

EVENTS = ("cycles", "faults")
SAMPLES = [
    Sample("parse", period=60),
    Sample("print", period=30),
    Sample("serve", comm="daemon", dso="/bin/daemon", pid=2, tid=2, period=10),
    Sample("parse", event=1, period=1),
    Sample("print", event=1, period=3),
]
# A row's name, without the keys and facts that stand beside it.
NAME = ("[...e.cells[0].childNodes].filter(part => !part.matches?.('.aside, .hint'))"
        ".map(part => part.textContent).join('')")
FIGURES = "[...e.cells].slice(1).map(cell => cell.textContent)"
FRAME_NAME = "e.firstChild.textContent"


class PageTest(ToolTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Chromium()
        cls.addClassCleanup(cls.page.close)

    def setUp(self):
        super().setUp()
        self.page.set_size(1100)
        self.addCleanup(self.assert_quiet)

    def write(self, samples, name="prec.data", events=EVENTS, **description):
        (self.folder / name).write_bytes(recording(samples, events=events, **description))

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
        self.assertEqual([url for url in urls if not url.endswith("/page.html")], [])

    def edit_data(self, edit):
        """Opens the page again, with its data changed."""
        path = self.folder / "page.html"
        before, text, after = re.split(r'(?<=id="data">)([^<]*)', path.read_text())
        data = json.loads(text)
        edit(data)
        path.write_text(before + json.dumps(data).replace("<", "\\u003c") + after)
        self.open()

    def text(self, selector="main"):
        return " ".join(self.page.each(selector, "e.innerText"))

    def names(self, section="#table"):
        return self.page.each(f"{section} .rows tbody tr", NAME)

    def rows(self, section="#table"):
        """Each is its name, and then its figures."""
        return self.page.each(f"{section} .rows tbody tr", f"[{NAME}, ...{FIGURES}]")

    def frames(self):
        """The width of each, in percent of the graph's."""
        return dict(self.page.each(".frame", f"[{FRAME_NAME}, parseFloat(e.style.width)]"))

    def frame_shares(self):
        return dict(self.page.each(".frame", f"[{FRAME_NAME}, e.lastChild.textContent]"))

    def click_frame(self, name):
        self.page.each(".frame", f"{FRAME_NAME} === {json.dumps(name)} && e.click()")

    def focused(self, expression="e.textContent"):
        return self.page.evaluate(f"(e => {expression})(document.activeElement)")

    def text_rows(self, *words):
        """The flat table's figures by symbol, which must be its last key."""
        rows = [re.match(r"((?: +[\d.]+%?(?= ))+) .*?(\S+(?: \(inlined\))?)$", line)
                for line in self.prep("--stdio", *words).stdout.splitlines()]
        return sorted([row[2], *row[1].split()] for row in rows if row)

    def whole_table(self):
        while self.page.each("#table .more", "!e.click()"):
            pass
        return sorted(self.rows())
