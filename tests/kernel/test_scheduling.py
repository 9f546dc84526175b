"""prec's BPF programs load on Debian's kernel, and --off-cpu can watch a whole machine."""

from guest_test import GuestTest


class Gates(GuestTest):
    def test_a_filter_with_every_term_runs_in_the_kernel(self):
        self.shell("mkdir /sys/fs/cgroup/inner")
        self.addCleanup(self.guest.run, "rmdir /sys/fs/cgroup/inner")
        notes = self.shell(
            "prec -e page-faults -c 1 --filter 'cgroup == /inner && comm == fam* && pid > 1 &&"
            " tid > 1 && uid == 0 && cpu < 64 && user && ip > 0 && addr > 0 && period == 1'"
            " sh -c 'family 1; echo $$ >/sys/fs/cgroup/inner/cgroup.procs; family 1'").stderr
        self.assertNotIn("filtering in prec", notes)
        report = self.guest_report("--sort pid")
        self.assertEqual([row["names"]["pid"] for row in report["rows"]], ["family"])
        self.assertGreater(report["dropped"], 0)

    def test_short_processes_count_in_full(self):
        self.shell("prec -F 20 sh -c 'for i in $(seq 300); do /bin/true; done'")
        self.assertGreater(self.guest_report("--sort comm")["coverage"], 85)


class Waits(GuestTest):
    def test_all_cpus_with_stacks(self):
        self.shell("""mkfifo go ready
            sleeper park <>go >ready & read line <ready
            prec -a -g -F 99 --off-cpu sleeper naps
            echo >go""")
        rows = self.guest_report("--children --sort sym")["rows"]
        blocked = {row["keys"]["sym"]: row["children"]["period"][1] for row in rows}
        self.assertAlmostEqual(blocked["nap"], 1.6e9, delta=0.08e9)
        self.assertGreater(blocked["park"], 1.6e9)
        waiting = {row["keys"]["comm"] for row in self.guest_report("--sort comm")["rows"]
                   if row["samples"][1]}
        self.assertFalse([name for name in waiting if name.startswith(("kworker", "rcu_"))])
