"""--source-map and --prefix: sources that are not where the debug info says."""

import os
import shutil
import time

from harness import WORKLOADS, ToolTest, needs_sampling

LINE = "records[i].corners[corner].y = 1;"


@needs_sampling
class MovedSources(ToolTest):
    def record(self, compiled_in):
        """Builds in checkout/build from ../src, and then leaves only a later checkout."""
        checkout = self.folder / "checkout"
        self.source = checkout / "src" / "layouts.c"
        self.source.parent.mkdir(parents=True)
        (checkout / "build").mkdir()
        shutil.copy(WORKLOADS / "layouts.c", self.source)
        self.run_tool("gcc", "-O2", "-g", "-D_GNU_SOURCE", f"-I{WORKLOADS}", "../src/layouts.c",
                      f"-fdebug-prefix-map={checkout}={compiled_in}", "-o", "../../layouts",
                      cwd=checkout / "build")
        (checkout / "build").rmdir()
        os.utime(self.source, (time.time() + 60,) * 2)
        self.prec("-e", "page-faults", "-c", "1", "./layouts")

    def annotate(self, *words, **options):
        return self.prep("--annotate=link_and_place", *words, **options)

    def assert_found(self, *words, **options):
        done = self.annotate(*words, **options)
        self.assertIn(LINE, done.stdout, words)
        self.assertEqual(done.stderr, "")

    def test_an_absolute_folder(self):
        self.record("/ci/job/7")
        self.assertRegex(self.annotate().stdout, r"No source text from \S*layouts\.c\..*source-map")
        self.assert_found("--source-map", "/ci/job/7=checkout")
        self.assert_found("--source-map", " /ci//job/7/ = ~/checkout/",
                          env={**os.environ, "HOME": str(self.folder)})
        self.assert_found("--source-map=/ci/job/7=.", "--source-map=/ci/job/7/src=checkout/src")
        self.assert_found("--prefix", "checkout", "--prefix-strip", "3")
        self.assert_found("--prefix", "checkout/src", "--prefix-strip", "99")

    def test_a_relative_folder(self):
        self.record(".")
        self.assertNotIn(LINE, self.annotate().stdout)
        self.assert_found("--source-map", ".=checkout")
        self.assert_found("--source-map", "../src=checkout/src")
        self.assert_found("--prefix", "checkout")

    def test_a_remapping_in_vain_says_where_it_looked(self):
        self.record("/ci/job/7")
        self.assertIn("/layouts.c was looked for at checkout/ci/job/7/src/layouts.c",
                      self.annotate("--prefix=checkout").stderr)
        self.assertIn("is in no OLD folder", self.annotate("--source-map=/ci/jo=checkout").stderr)

    def test_another_version_of_the_file_is_still_refused(self):
        self.record("/ci")
        self.source.write_text("\n" + self.source.read_text())
        done = self.annotate("--source-map=/ci=checkout")
        self.assertNotIn(LINE, done.stdout)
        self.assertIn("seems to have changed", done.stderr)

    def test_a_pack_takes_the_text_when_it_is_made_or_when_it_is_read(self):
        self.record("/ci")
        self.prep("--pack", "whole.data", "--source-map=/ci=checkout")
        self.assert_found("whole.data")
        self.prep("--pack", "bare.data")
        self.assertNotIn(LINE, self.annotate("bare.data").stdout)
        done = self.annotate("bare.data", "--source-map=..=checkout")
        self.assertIn(LINE, done.stdout)
        self.assertIn("can't be checked", done.stderr)


class Mistakes(ToolTest):
    def test_each_is_explained(self):
        for option, reason in (("--source-map=/ci", "is not OLD=NEW"),
                               ("--source-map=/ci=", "is not OLD=NEW"),
                               ("--source-map=/ci=nowhere", "nowhere is not a folder"),
                               (f"--source-map={self.folder}=/ci/job", "the reverse"),
                               ("--prefix=nowhere", "nowhere is not a folder"),
                               ("--prefix-strip=2", "needs --prefix"),
                               ("--prefix-strip=-1", "-1")):
            self.assertIn(reason, self.prep("--annotate", option, status=2).stderr)
