"""An emulator has no stalls, so its timer says nothing of members."""

from guest_test import GuestTest
from harness import MEMORY_EVENTS, samples_by

WHY = "no member is named from a timer"


class Emulated(GuestTest):
    def test_the_check_is_inconclusive(self):
        self.assertRegex(self.shell("prec --check").stdout, r"Timer skid +inconclusive")

    def test_neither_sampler_names_a_member(self):
        for sampler in "perf", "ptrace":
            with self.subTest(sampler):
                done = self.shell(f"prec --sampler {sampler} -e '{MEMORY_EVENTS}' system_calls 200")
                self.assertRegex(done.stderr, f"just after it\n.*{WHY}")
                self.assertIn(WHY, self.shell("prep --data-type").stderr)
                self.assertEqual(set(samples_by(self.guest_report("--sort member"), "member")),
                                 {"(imprecise)"})

    def test_page_faults_beside_the_timer_keep_their_members(self):
        self.shell(f"prec -e '{MEMORY_EVENTS}' -e page-faults/period=1/ system_calls 200")
        self.assertTrue(self.guest_report("--data-type")["types"])
