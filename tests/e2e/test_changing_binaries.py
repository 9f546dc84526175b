"""Names stay right while files, processes and namespaces change under the recording."""

import os
import subprocess

from harness import PREC, needs_sampling
from probe_test import PROBE, ProbeTest

BUILD_IDS = "-Wl,--build-id=sha1", "-Wl,--build-id=none"
LIBRARY = "-shared", "-fPIC"
# Files are stamped from a clock that runs up to 10 ms behind.
UNTIL_STAMPS_ARE_LATER = """now=$(date +%s%N)
    until touch stamp && [ $(date +%s%N -r stamp) -gt $now ]; do :; done"""


@needs_sampling
class ChangingBinaries(ProbeTest):
    def each_build_id(self):
        for flag in BUILD_IDS:
            (self.folder / "prec.data").unlink(missing_ok=True)
            yield flag

    def record_paused(self, *words, meanwhile=lambda: None):
        prec, _ = self.start_paused(*words)
        meanwhile()
        self.resume(prec)
        self.finish(prec)

    def unshare(self, *flags):
        words = ["unshare", *(["--map-root-user"] if os.geteuid() else []), *flags]
        if self.run_tool(*words, "true", status=None).returncode:
            self.skipTest("needs the right to make namespaces")
        return words

    def test_a_workload_can_unmount_what_it_mounted(self):
        program = self.named("first", BUILD_IDS[0])
        (self.folder / "disk").mkdir()
        # However busy the machine is, prec's descriptors show when it has swapped the program
        # for a copy.
        script = f"""mount -t tmpfs none disk; cp {program} disk/copy; disk/copy
            holds() {{ ls -l /proc/$PPID/fd | grep -q $1; }}
            until holds memfd:binary && ! holds disk/copy; do sleep 0.01; done
            umount disk"""
        self.run_tool(*self.unshare("--mount"), PREC, *PROBE, "sh", "-ec", script)
        self.assertEqual(self.counts("sym"), {"first": 1})

    def test_deleted_or_rebuilt_afterwards(self):
        for flag in self.each_build_id():
            program = self.named("first", flag)
            self.prec(*PROBE, program)
            self.assertEqual(self.counts("srcfile"), {"named.c": 1})
            for change in program.unlink, lambda: self.named("other", flag):
                change()
                self.assertEqual(self.counts("sym"), {"first": 1})
                self.assertNotIn("named.c", self.counts("srcfile"))
                self.assertNotIn("mov", self.prep("--annotate").stdout)

    def test_deleted_while_it_runs(self):
        for flag in self.each_build_id():
            program = self.named("first", "-DPAUSE", flag)
            self.record_paused(program, meanwhile=program.unlink)
            self.assertEqual((self.counts("sym"), self.counts("dso")), ({"first": 1}, {"app": 1}))

    def test_replaced_while_it_runs(self):
        for flag in self.each_build_id():
            program = self.named("first", "-DPAUSE", flag)
            other = self.named("never", "-DPAUSE", flag, name="other")
            self.record_paused(program, meanwhile=lambda: other.rename(program))
            self.assertEqual(self.counts("sym"), {"first": 1})

    def test_replaced_before_prec_attaches(self):
        for flag in self.each_build_id():
            program = self.named("first", "-DPAUSE", flag)
            target = self.start(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            target.stdout.readline()
            self.named("never", "-DPAUSE", flag, name="other").rename(program)
            prec = self.start_recording("-q", *PROBE, "-p", target.pid)
            self.resume(target)
            self.finish(target)
            prec.wait()
            self.assertEqual(self.counts("sym"), {"first": 1})

    def test_two_builds_take_turns_at_one_path(self):
        for flag in self.each_build_id():
            for replace in "mv", "cp":
                with self.subTest(flag=flag, replace=replace):
                    self.named("first", flag)
                    self.named("other", flag, name="next")
                    script = f"./app; {UNTIL_STAMPS_ARE_LATER}; {replace} next app; ./app; ./app"
                    self.prec(*PROBE, "sh", "-c", script)
                    # The first may be gone before prec can open it, but must get no wrong name.
                    counts = self.counts("sym")
                    self.assertEqual((counts["other"], sum(counts.values())), (2, 3))

    def test_a_program_in_a_memfd(self):
        loader = self.build("symbols/loader.c")
        for flag in self.each_build_id():
            self.record_paused("-g", loader, "exec", self.named("first", "-DPAUSE", flag))
            stack = self.only_stack()
            self.assertEqual((stack[0], stack[-2:]), ("_start", ["main", "first"]))

    def test_a_library_in_a_memfd(self):
        self.record_paused(self.build("symbols/loader.c"), "memfd", self.named("first", *LIBRARY))
        self.assertEqual(self.counts("sym"), {"first": 1})

    def test_another_file_has_the_path_outside_the_namespace(self):
        unshare = self.unshare("--mount", "--pid", "--fork")
        (self.folder / "box").mkdir()
        script = "mount -t tmpfs none box && cp inside box/app && exec box/app"
        for flag in self.each_build_id():
            self.named("never", "-DPAUSE", flag, name="box/app")
            self.named("first", "-DPAUSE", flag, name="inside")
            self.record_paused(*unshare, "sh", "-c", script)
            self.assertEqual(self.counts("sym"), {"first": 1})
            self.assertNotIn("named.c", self.counts("srcfile"))

    def test_two_file_systems_have_the_same_path_and_inode_number(self):
        unshare = self.unshare("--mount")
        (self.folder / "box").mkdir()
        for name in "first", "other":
            self.named(name, "-DPAUSE", "-Wl,--build-id=none", name=name)
        script = "for f in first other; do mount -t tmpfs none box; cp $f box/app; box/app; done"
        prec, _ = self.start_paused(*unshare, "sh", "-c", script)
        self.resume(prec)
        prec.stdin.write("\n")
        self.resume(prec)
        self.wait_until(lambda: self.total(status=None) == 2, "the second sample")
        self.finish(prec)
        self.assertEqual(self.counts("sym"), {"first": 1, "other": 1})

    def test_very_short_processes(self):
        self.named("first", name="one")
        self.named("other", name="two")
        self.prec(*PROBE, "-g", "sh", "-c", "for i in $(seq 20); do ./one; ./two; done")
        stacks = {(stack[0], stack[-1]): count for stack, count in self.stacks().items()}
        self.assertEqual(stacks, {("_start", "first"): 20, ("_start", "other"): 20})
        self.assertEqual(len(self.counts("pid")), 40)

    def test_exec_puts_other_code_at_the_same_address(self):
        programs = [self.named(name, "-no-pie", name=name) for name in ("first", "other")]
        self.prec(*PROBE, *programs)
        rows = self.report("--sort", "comm,dso,sym", "--flat")["rows"]
        self.assertEqual([set(row["keys"].values()) for row in rows], [{"first"}, {"other"}])

    def test_a_pid_is_reused(self):
        unshare = self.unshare("--pid", "--fork", "--mount-proc")
        again = "echo 99 >/proc/sys/kernel/ns_last_pid"  # which is the new namespace's own
        if self.run_tool(*unshare, "sh", "-c", again, status=None).returncode:
            self.skipTest("needs ns_last_pid")
        for name in "first", "other":
            self.named(name, "-no-pie", name=name)
        script = f"{again}; ./first; {again}; ./other; true"
        self.run_tool(*unshare, PREC, *PROBE, "sh", "-c", script)
        rows = self.report("--sort", "pid,sym")["rows"]
        found = [(row["keys"]["pid"], *(sub["keys"]["sym"] for sub in row["rows"])) for row in rows]
        self.assertEqual(sorted(found), [(100, "first"), (100, "other")])

    def test_dlopen_after_dlclose_at_the_same_address(self):
        one, two = (self.named(name, *LIBRARY, name=f"{name}.so") for name in ("first", "other"))
        done = self.prec(*PROBE, "-g", self.build("symbols/loader.c"), "open", one, two, one)
        self.assertEqual(len(set(done.stdout.split())), 1)
        self.assertEqual(self.counts("sym"), {"first": 2, "other": 1})
        self.assertEqual({stack[0] for stack in self.stacks()}, {"_start"})
