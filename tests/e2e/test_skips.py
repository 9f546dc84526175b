"""What can't be checked on a machine shows as a skip, and tests/skips.py finds every skip."""

import sys

import exact_cases as exact
import exact_verdicts
import workload_cache
from harness import ROOT, ToolTest

UNITTEST = """
import unittest

class Some(unittest.TestCase):
    def test_passes(self):
        pass

    def test_part(self):
        with self.subTest("part"):
            self.skipTest({reason!r})

@unittest.skip({reason!r})
class All(unittest.TestCase):
    def test_whole(self):
        pass
"""
CMOCKA = """
#include "tests/support/unit.h"
TEST(passes) {}
TEST(gives_up) { skip(); }
int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(passes), cmocka_unit_test(gives_up) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
"""


class Verdicts(ToolTest):
    def test_they_cover_the_compilers(self):
        for compiler, build in {build.compiler: build for build in exact.BUILDS}.items():
            with self.subTest(compiler):
                if exact_verdicts.is_covered(build):
                    continue
                banner = workload_cache.version_text(compiler).decode().splitlines()[0]
                if compiler != "rustc" and "Debian" in banner:
                    self.skipTest(f"no verdicts for {banner}: run tests/e2e/exact_verdicts.py")
                self.skipTest(f"no verdicts for {banner}, which is not Debian's gcc or clang")


class Listing(ToolTest):
    def log(self, *words):
        done = self.run_tool(*words)
        (self.folder / "log").write_text(done.stdout + done.stderr)

    def log_unittest(self, reason, *options):
        (self.folder / "some.py").write_text(UNITTEST.format(reason=reason))
        self.log(sys.executable, "-B", "-m", "unittest", *options, "some")

    def listed(self, *options, status=0):
        return self.run_tool(ROOT / "tests/skips.py", *options, "log", status=status).stdout

    def test_an_unexpected_skip_is_listed_and_fails_only_when_strict(self):
        self.log_unittest("needs root's rights", "-v")
        self.assertEqual(self.listed(), "skipped 2: needs root's rights (not expected)\n")
        self.listed("--strict", status=1)

    def test_an_expected_skip_passes(self):
        self.log_unittest("a sanitizer has its own allocator", "-v")
        self.assertEqual(self.listed("--strict"), "skipped 2: a sanitizer has its own allocator\n")

    def test_a_skip_whose_reason_is_not_in_the_log_fails(self):
        self.log_unittest("a sanitizer has its own allocator")
        self.assertIn("skipped 2: no reason", self.listed("--strict", status=1))

    def test_cmocka(self):
        (self.folder / "some.c").write_text(CMOCKA)
        self.log(self.compile(self.folder / "some.c", f"-I{ROOT}", "-lcmocka"))
        self.assertEqual(self.listed("--strict", status=1),
                         "skipped 1: cmocka: gives_up (not expected)\n")
