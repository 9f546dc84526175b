"""The member named for accesses whose member is known, over many compilers and options."""

import tempfile
import unittest
from pathlib import Path

import exact_cases as exact
import exact_verdicts
from harness import needs_sampling


def listing(results):
    return "".join(f"\n{result}" for result in exact.shortfalls(results))


class JudgeTest(unittest.TestCase):
    def test_verdicts(self):
        case = exact.Case("walk", ("struct task.run.next",), ("struct link.next",), False)
        for label, verdict in {
            "struct task.run.next": exact.RIGHT,
            "struct task.run": exact.VAGUE,
            "struct link.next": exact.VAGUE,
            "struct task.run.{next|first}": exact.VAGUE,
            "(unresolved)": exact.UNKNOWN,
            "struct task.run.prev": exact.WRONG,
            "struct task.run.{next+prev}": exact.WRONG,
            "struct task.run.{last|first}": exact.WRONG,
            "struct task.ru": exact.WRONG,
        }.items():
            with self.subTest(label):
                self.assertEqual(exact.judge(case, label), verdict)

    def test_a_trap_is_only_wrong_or_not(self):
        trap = exact.Case("skip", ("struct body.size",), (), True)
        self.assertEqual(exact.judge(trap, "struct body.size"), exact.AVOIDED)
        self.assertEqual(exact.judge(trap, "(unresolved)"), exact.AVOIDED)
        self.assertEqual(exact.judge(trap, "struct head.size"), exact.WRONG)


@needs_sampling
class ExactMembersTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory(prefix="prec-test-") as root:
            cls.results = exact.run_builds(exact.BUILDS, Path(root))

    def assert_none(self, verdict):
        found = [result for result in self.results if result.verdict == verdict]
        self.assertEqual(len(found), 0, listing(found))

    def assert_mostly_right(self, results):
        self.assertGreaterEqual(exact.percent_right(results), exact.LEAST_PERCENT_RIGHT,
                                listing(results))

    def test_every_case_faults_where_intended(self):
        self.assert_none(exact.BROKEN)

    def test_none_is_wrong(self):
        self.assert_none(exact.WRONG)

    def test_each_verdict_is_the_checked_in_one(self):
        self.assertEqual(exact_verdicts.changes(self.results), [], "see exact_verdicts.py")

    def test_each_language_is_mostly_right_in_its_usual_builds(self):
        for language in exact.SUFFIXES:
            with self.subTest(language):
                self.assert_mostly_right([each for each in self.results if each.build.is_default
                                          and each.build.language == language])

    def test_the_whole_matrix_is_mostly_right(self):
        self.assert_mostly_right(self.results)


if __name__ == "__main__":
    unittest.main()
