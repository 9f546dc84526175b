"""prep's exports, as speedscope shows them in headless Chromium."""

import base64
import json
import unittest

from chromium import Chromium
from harness import ROOT
from made_perf_file import Event, sample
from perf_file_test import PerfFileTest

PAGE = ROOT / "build/npm/speedscope/node_modules/speedscope/dist/release/index.html"


@unittest.skipUnless(PAGE.exists(), "needs speedscope; run ./dev setup testing")
class Speedscope(PerfFileTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Chromium("--enable-unsafe-swiftshader")  # it draws with WebGL
        cls.addClassCleanup(cls.page.close)

    def functions(self, *words):
        """Loads the export as speedscope's own command does, and reads its table."""
        export = base64.b64encode(self.prep(*words).stdout.encode()).decode()
        loader = self.folder / "load.js"
        loader.write_text("window.alert = text => document.title = text;"
                          f"speedscope.loadFileFromBase64('export', {json.dumps(export)})")
        self.page.open(loader)  # a new fragment alone would load nothing
        self.page.open(PAGE, f"#localProfilePath={loader}&view=sandwich")
        self.wait_until(lambda: self.page.each("td") or "format" in self.page.evaluate(
            "document.title"), "speedscope's table or its refusal")
        return set(self.page.each("tr td:last-child"))

    def write_samples(self, stacks):
        program = self.build()
        callers = [self.at["main"] + 5] if stacks else None
        self.write_run(program, [sample(self.at[name], time=time * 10**9, callers=callers)
                                 for time, name in enumerate(["read_left", "read_right"] * 2, 1)],
                       events=[Event(stacks=stacks)])

    def test_a_script_without_stacks(self):
        self.write_samples(stacks=False)
        for more in [], ["-F", "+addr"]:
            self.assertEqual(self.functions("--format=script", *more), {"read_left", "read_right"})

    def test_a_script_with_stacks(self):
        self.write_samples(stacks=True)
        self.assertEqual(self.functions("--format=script"),
                         {"[cut]", "main", "read_left", "read_right"})
