"""Names that would steer a terminal or break JSON, if they were printed as they are."""

import json
import os

from harness import MEMORY_EVENTS, needs_sampling
from made_recording import Sample, recording
from recording_test import RecordingTest

HOSTILE = os.fsdecode(b'\x1b[2J\xff"\n\xc2\x9b\\')
SHOWN = '\\x1b[2J\\xff"\\x0a\\xc2\\x9b\\'
VIEWS = [], ["--sort", "pid,tid,type,member"], ["--data-type"], ["--annotate"]


class UntrustedNames(RecordingTest):
    def assert_harmless(self, done):
        for output in done.stdout, done.stderr:
            self.assertRegex(output.decode("ascii"), r"\A[ -~\n]*\Z")

    def assert_views_are_harmless(self, *words):
        for view in VIEWS:
            with self.subTest(view):
                self.assert_harmless(self.prep("--header", *view, *words, text=False))
                done = self.prep("--header", "--format", "json", *view, *words, text=False)
                self.assert_harmless(done)
                self.assertNotIn("\\u001b", json.dumps(json.loads(done.stdout)))

    def test_every_name_in_a_recording(self):
        sample = Sample(HOSTILE, f"/{HOSTILE}", process=HOSTILE, comm=HOSTILE, build_id=HOSTILE)
        contents = recording([sample], events=[HOSTILE], properties={HOSTILE: HOSTILE})
        (self.folder / HOSTILE).write_bytes(contents)
        self.assert_views_are_harmless(HOSTILE)
        self.assertEqual(
            self.report(HOSTILE)["rows"][0]["keys"], {"comm": SHOWN, "dso": SHOWN, "sym": SHOWN}
        )

    def test_messages_about_names(self):
        self.assert_harmless(self.prep(HOSTILE, status=2, text=False))
        self.assert_harmless(self.prec("-e", HOSTILE, "true", status=125, text=False))

    @needs_sampling
    def test_a_real_program_with_such_a_name_path_and_symbol(self):
        program = self.folder / HOSTILE
        self.run_tool("objcopy", f"--redefine-sym=spin_in_main={HOSTILE}", self.family(), program)
        self.assert_harmless(self.prec("-e", MEMORY_EVENTS, "-o", f"{HOSTILE}.data", program,
                                       text=False))
        self.assert_views_are_harmless(f"{HOSTILE}.data")
        rows = self.report(f"{HOSTILE}.data")["rows"]
        self.assertIn({"comm": SHOWN, "dso": SHOWN, "sym": SHOWN}, [row["keys"] for row in rows])
