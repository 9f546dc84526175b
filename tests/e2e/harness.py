"""Runs the built tools on workloads that it compiles, in a folder that each test has to itself."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import workload_cache

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "tests" / "workloads"
BUILD = Path(os.environ.get("PREC_BUILD", ROOT / "build" / "release"))
PREC = str(BUILD / "bin" / "prec")
PREP = str(BUILD / "bin" / "prep")
SANITIZED = bool(os.environ.get("PREC_SANITIZE"))
MEMORY_EVENTS = "{mem-loads,mem-stores}"
BRIEF = "-DBRIEF"  # see workloads/scene.h
TIMEOUT = 120


def paranoid_level():
    return int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


IS_ROOT = os.geteuid() == 0
needs_root = unittest.skipUnless(IS_ROOT, "needs root")
needs_sampling = unittest.skipUnless(
    IS_ROOT or paranoid_level() <= 2, "needs root, or kernel.perf_event_paranoid at most 2"
)
needs_kernel = unittest.skipUnless(
    IS_ROOT or paranoid_level() <= 1, "needs root, or kernel.perf_event_paranoid at most 1"
)
needs_all_cpus = unittest.skipUnless(
    IS_ROOT or paranoid_level() <= 0, "needs root, or kernel.perf_event_paranoid at most 0"
)
needs_two_cpus = unittest.skipUnless(len(os.sched_getaffinity(0)) > 1, "needs two CPUs")


def all_members(node):
    """Yields (dotted path, member) for every member of a type, at every depth."""
    for member in node["members"]:
        yield member["name"], member
        for path, inner in all_members(member):
            yield f"{member['name']}.{path}", inner


def samples_by(report, key):
    """Adds up the samples of a table's top rows, over all events, by the value of one key."""
    counts = {}
    for row in report["rows"]:
        counts[row["keys"][key]] = counts.get(row["keys"][key], 0) + sum(row["samples"])
    return counts


def state_of(pid):
    """As in ps: R for running, S for sleeping, T for stopped, Z for ended."""
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]


class ToolTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="prec-test-"))
        self.addCleanup(shutil.rmtree, self.folder)

    def run_tool(self, *words, status=0, **options):
        """Runs a program in the test's folder. `status` None accepts any."""
        options = {"cwd": self.folder, "text": True, "timeout": TIMEOUT, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run([str(word) for word in words], capture_output=True, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{words}: {done.stderr}")
        return done

    def start(self, *words, **options):
        """Starts a program that is killed, at the latest, when the test ends."""
        options = {"cwd": self.folder, "stdin": subprocess.DEVNULL, "text": True, **options}
        process = subprocess.Popen([str(word) for word in words], **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def wait_until(self, condition, what):
        deadline, pause = time.monotonic() + TIMEOUT, 0.001
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"timed out waiting for {what}")
            time.sleep(pause)
            pause = min(2 * pause, 0.05)

    def compile(self, source, *flags, compiler=None, name=None):
        """Builds a file of tests/workloads with -O2 -g, unless `flags` say otherwise.

        Files in `flags` need whole paths. What uses none of the test's own is built once a run.
        """
        source = WORKLOADS / source
        program = self.folder / (name or source.stem)
        if source.suffix == ".rs":
            usual = [compiler or "rustc", "--edition=2021", "-g"]
        else:
            default = "g++" if source.suffix == ".cpp" else "gcc"
            usual = [compiler or default, "-O2", "-g", "-pthread", "-D_GNU_SOURCE"]
            usual.append(f"-I{WORKLOADS}")
        words = [str(word) for word in (*usual, source, *flags)]
        # Split DWARF is a second output, which the program names by its path.
        if "-gsplit-dwarf" in words or any(str(self.folder) in word for word in words):
            self.run_tool(*words, "-o", program)
            return program
        words += ["-o", program.name]
        cached = workload_cache.built(words[0], words,
                                      lambda folder: self.run_tool(*words, cwd=folder))
        # Like a linker, make a new file, and leave the old one to whoever runs it.
        program.unlink(missing_ok=True)
        shutil.copyfile(cached / program.name, program)
        program.chmod(0o755)
        return program

    def compile_fake_cores(self):
        """A library that, when preloaded, makes the tools see 64 cores."""
        return self.compile(ROOT / "tests/support/fake_cores.c", "-shared", "-fPIC", f"-I{ROOT}")

    def prec(self, *words, **options):
        return self.run_tool(PREC, *words, **options)

    def prep(self, *words, **options):
        return self.run_tool(PREP, *words, **options)

    def report(self, *words, **options):
        return json.loads(self.prep("--format", "json", *words, **options).stdout)
