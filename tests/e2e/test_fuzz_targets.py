"""Each fuzz target takes its seeds. tests/fuzz/run does the fuzzing itself."""

import sys

from harness import BUILD, ROOT, ToolTest

FUZZ = ROOT / "tests" / "fuzz"


class Seeds(ToolTest):
    def test_each_target_has_seeds_and_takes_them(self):
        self.run_tool(sys.executable, "-B", FUZZ / "seeds.py", ".")
        for source in sorted(FUZZ.glob("fuzz_*.c")):
            with self.subTest(source.stem):
                seeds = list((self.folder / source.stem.removeprefix("fuzz_")).iterdir())
                self.assertTrue(seeds)
                done = self.run_tool(BUILD / "tests" / source.stem, *seeds)
                self.assertEqual(done.stderr.count("Running: "), len(seeds))
