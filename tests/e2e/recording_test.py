"""What the tests of prec share: a workload with known ids, and ways to look at a recording."""

import os
import re
import shutil
import struct
import subprocess
import unittest
from collections import namedtuple

import spec_reader
from harness import IS_ROOT, PREC, PREP, ToolTest, paranoid_level, samples_by

Family = namedtuple("Family", "pid thread child")
SPINNERS = {"spin_in_main", "spin_in_thread", "spin_in_child"}
UNTIL_KILLED = 120_000
NOBODY = 65534
CLOCK = ("-e", "cpu-clock")
CPUS = sorted(os.sched_getaffinity(0))


def read_family(line):
    return Family(*map(int, line.split()))


def whole_batches(data):
    """Those of a recording that may be cut short, by the independent reader."""
    batches = []
    try:
        for _, kind, payload in spec_reader.chunks(data):
            if kind in (1, 2):
                batches.append(spec_reader.batch(payload))
    except (ValueError, struct.error):
        pass
    return batches


def until_each_has_run(*families, milliseconds=50):
    """A command that ends once every thread of these has used that much more CPU time."""
    stats = [f"/proc/{tid}/task/{tid}/stat" for family in families for tid in family]
    script = f"""
        ticks() {{ set -- $(cat $1); echo ${{14}}; }}
        for stat; do ends="$ends $stat:$(($(ticks $stat) + {milliseconds // 10}))"; done
        for end in $ends; do
            until [ $(ticks ${{end%:*}}) -ge ${{end#*:}} ]; do sleep 0.05; done
        done"""
    return "sh", "-ec", script, "sh", *stats


class RecordingTest(ToolTest):
    def skip_without_breakpoints(self):
        if "mem:ADDR" not in self.prec("--list").stdout:
            self.skipTest("needs hardware breakpoints")

    def skip_without_bpf(self):
        if not re.search(r"^BPF +yes", self.prec("--check").stdout, re.MULTILINE):
            self.skipTest("needs BPF")

    def with_tracefs(self):
        """Words to put before a command."""
        script = 'mount -t tracefs nodev /sys/kernel/tracing 2>/dev/null; exec "$@"'
        prefix = "unshare", "--mount", "sh", "-c", script, "sh"
        if self.run_tool(*prefix, "ls", "/sys/kernel/tracing/events/sched", status=None).returncode:
            self.skipTest("needs a mount namespace with tracefs")
        return prefix

    def preloading(self, source):
        """An environment in which a workload is loaded into prec as a library."""
        library = self.compile(source, "-shared", "-fPIC")
        order = f"{os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0"
        return {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": order}

    def family(self, *flags, **options):
        return self.compile("recording/family.c", *flags, **options)

    def start_family(self, *prefix, milliseconds=UNTIL_KILLED, flags=(), **options):
        """Returns the process, which is `prefix` if there is one, and the family's ids."""
        process = self.start(
            *prefix, self.family(*flags), milliseconds, stdout=subprocess.PIPE, **options
        )
        return process, read_family(process.stdout.readline())

    def start_recording(self, *words, **options):
        """Returns prec once it has started for real, which is when the file gets its name."""
        process = self.start(PREC, *words, **options)
        self.wait_until((self.folder / "prec.data").exists, "the recording to start")
        return process

    def wait_for_samples(self):
        self.wait_until(lambda: self.total(status=None), "samples to reach the file")

    def counts(self, key, *words, **options):
        return samples_by(self.report("--sort", key, *words, **options), key)

    def total(self, *words, **options):
        return sum(event["samples"] for event in self.report(*words, **options)["events"])

    def functions_in_file(self):
        batches = spec_reader.batches((self.folder / "prec.data").read_bytes())
        return {row["name"].decode() for batch in batches for row in batch["functions"]}

    def spinners(self, *words, **options):
        """The family's functions that have samples."""
        return SPINNERS & set(self.counts("sym", *words, **options))

    def drop_section_headers(self, program):
        contents = bytearray(program.read_bytes())
        offset, count = (40, 60) if contents[4] == 2 else (32, 48)
        contents[offset:offset + 4] = contents[count:count + 4] = bytes(4)
        program.write_bytes(contents)


class NobodyTest(RecordingTest):
    """Runs the tools as nobody, if the test itself is root."""

    def setUp(self):
        super().setUp()
        self.as_user = []
        if IS_ROOT:
            os.chown(self.folder, NOBODY, NOBODY)
            self.as_user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        self.addCleanup(os.umask, os.umask(0o022))
        for tool in PREC, PREP:
            os.chmod(shutil.copy(tool, self.folder), 0o755)

    def prec(self, *words, **options):
        return self.run_tool(*self.as_user, "./prec", *words, **options)

    def prep(self, *words, **options):
        return self.run_tool(*self.as_user, "./prep", *words, **options)


@unittest.skipUnless(paranoid_level() == 2, "needs kernel.perf_event_paranoid to be 2")
class OrdinaryUserTest(NobodyTest):
    """With the rights that the kernel gives by default."""
