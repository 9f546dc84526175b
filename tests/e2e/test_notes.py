"""A warning reaches the reader in every format: in the report, or on standard error."""

import json
import re

from harness import ToolTest
from made_recording import BLAME_EXACT, Sample, recording

LOADS = ("mem-loads", "mem-stores")
VIEWS = [[], ["--data-type"], ["--annotate"], ["--contention"], ["--advise"]]
FORMATS = ["text", "json", "csv", "markdown", "html", "folded", "script"]


class Notes(ToolTest):
    def write(self, data):
        (self.folder / "prec.data").write_bytes(data)

    def in_report(self, form, *words, **options):
        """The notes that a program or a reader finds without looking at standard error."""
        text = self.prep("--format", form, *words, **options).stdout
        if form == "json":
            return " ".join(json.loads(text).get("warnings", []))
        if form == "html":
            data = json.loads(re.search(r'id="data">([^<]*)', text)[1])
            return " ".join(data["warnings"] + [note for view in data.values()
                                                if isinstance(view, dict)
                                                for note in view.get("notes", [])])
        return " ".join(line for line in text.splitlines() if line.startswith("> "))

    def test_a_sound_recording_has_none(self):
        self.write(recording([Sample()]))
        for form in "json", "markdown":
            self.assertEqual(self.in_report(form), "")

    def test_damage_is_told_by_every_view_and_format(self):
        self.write(recording([Sample()], [Sample()], events=LOADS)[:-9])
        for view in VIEWS:
            with self.subTest(view):
                self.assertIn("prec.data is", self.in_report("json", *view, status=3))
                self.assertIn("prec.data is", self.prep(*view, status=3).stderr)
        for form in FORMATS:
            with self.subTest(form):
                self.assertIn("prec.data is", self.prep("--format", form, status=3).stderr)
        for form in "markdown", "html":
            self.assertIn("prec.data is", self.in_report(form, status=3))

    def test_a_filter_that_matches_nothing(self):
        self.write(recording([Sample("parse")]))
        for form in "json", "markdown", "html":
            with self.subTest(form):
                self.assertIn("did you mean parse", self.in_report(form, "--symbols", "prase"))

    def test_why_types_are_unknown(self):
        self.write(recording([Sample(blame=BLAME_EXACT)], events=LOADS))
        reason = "/bin/app is gone"
        self.assertIn(reason, self.prep("--data-type").stdout)
        self.assertIn(reason, self.prep("--data-type", "--format", "csv").stderr)
        for form in "json", "markdown", "html":
            with self.subTest(form):
                self.assertIn(reason, self.in_report(form, "--data-type"))

    def test_markdown_tells_of_a_failed_gate(self):
        self.write(recording([Sample("parse")] * 100))
        self.assertIn("failed", self.in_report("markdown", "--fail-if", "sym=parse>5", status=1))

    def test_a_type_that_only_the_base_may_have_is_no_alarm(self):
        self.write(recording([Sample()], events=LOADS))
        self.assertIn("no type called", self.in_report("html", "--data-type=node"))
        self.assertNotIn("no type called",
                         self.in_report("html", "--data-type=node", "--diff", "prec.data"))
