"""What an ordinary user gets with kernel.perf_event_paranoid at its usual 2."""

from harness import MEMORY_EVENTS, needs_root
from recording_test import CLOCK, SPINNERS, OrdinaryUserTest


class OrdinaryUser(OrdinaryUserTest):
    def test_no_flags_give_a_profile_of_user_space(self):
        self.assertIn("user space only", self.prec(self.family()).stderr)
        self.assertEqual(self.spinners(), SPINNERS)
        self.assertIn("user space only", self.prep().stdout)

    def test_memory_events_keep_their_names(self):
        self.prec("-e", MEMORY_EVENTS, self.family())
        report = self.report("--data-type")
        self.assertEqual([e["name"] for e in report["events"][:2]], ["mem-loads", "mem-stores"])
        self.assertEqual(report["types"][0]["name"], "struct counters")

    def test_refusals_name_the_cause_and_the_remedy(self):
        for words, remedy in (["-a"], "leave out -a"), (["-e", "cpu-clock:k"], "run as root"):
            with self.subTest(words):
                messages = self.prec(*words, "true", status=125).stderr
                self.assertIn("kernel.perf_event_paranoid is 2", messages)
                self.assertIn(remedy, messages)
        self.assertRegex(self.prec("--check").stdout, r"All CPUs \(-a\) +no")

    @needs_root
    def test_another_users_process_is_refused(self):
        process = self.start("sleep", 120)
        messages = self.prec(*CLOCK, "-p", process.pid, status=125).stderr
        self.assertIn("belongs to another user", messages)
