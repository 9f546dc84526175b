"""A base for tests that run in the guest. All of them share one boot, which the first one makes.

PREC_KERNEL is the folder of an unpacked kernel package. PREC_VMLINUX, if set, is its vmlinux.
PREC_GUEST_CPUS is 1 by default; with more, the guest needs a host that isn't busy.
"""

import atexit
import functools
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from guest import Guest, Kernel, RootFolder

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import PREC, PREP, WORKLOADS, ToolTest  # noqa: E402

# These go into the guest's /bin, and /modules.
PROGRAMS = ["kernel/system_calls.c", "kernel/bpf_spinner.c", "recording/family.c",
            "recording/sleeper.c", "traced/waits.c"]
MODULES = ["brd"]
VMLINUX = os.environ.get("PREC_VMLINUX")
KERNEL = Kernel(os.environ["PREC_KERNEL"])


def make_root(folder):
    root = RootFolder(folder / "root")
    root.add_program(PREC)
    root.add_program(PREP)
    for source in PROGRAMS:
        program = folder / Path(source).stem
        subprocess.run(["gcc", "-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{WORKLOADS}",
                        WORKLOADS / source, "-o", program], check=True)
        root.add_program(program)
    for name in MODULES:
        root.add_file(f"modules/{name}.ko", KERNEL.module(name))
    if VMLINUX:
        subprocess.run(["objcopy", "--strip-debug", "--remove-relocations=*", VMLINUX,
                        root.path / "vmlinux"], check=True)
    return root


@functools.cache
def shared_guest():
    folder = Path(tempfile.mkdtemp(prefix="prec-guest-"))
    atexit.register(shutil.rmtree, folder)
    guest = Guest(KERNEL, make_root(folder), folder, int(os.environ.get("PREC_GUEST_CPUS", 1)))
    atexit.register(guest.stop)
    guest.wait_for_boot()
    return guest


class GuestTest(ToolTest):
    """Each test has an empty folder in the guest. ToolTest's methods still run on the host."""

    def setUp(self):
        super().setUp()
        self.guest = shared_guest()
        self.guest_folder = f"/tmp/{self.id()}"
        self.guest.run(f"mkdir -m 777 {self.guest_folder}")
        self.addCleanup(self.guest.run, f"rm -r {self.guest_folder}")

    def shell(self, command, status=0, as_user=False):
        """`status` None accepts any."""
        done = self.guest.run(f"cd {self.guest_folder} || exit\n{command}", as_user)
        if status is not None:
            self.assertEqual(done.status, status, f"{command}: {done.stderr}")
        return done

    def guest_report(self, options="", as_user=False):
        # The serial port is slow.
        self.shell(f"prep --format json {options} -o report.json", as_user=as_user)
        return json.loads(gzip.decompress(self.shell("gzip -1 <report.json && rm report.json")
                                          .output))

    def fetch(self, name):
        """Copies a file to the test's folder on the host."""
        (self.folder / name).write_bytes(self.shell(f"cat {name}").output)
        return self.folder / name

    def pose_as_known_cpu(self):
        """So that prec steps back from the timer. The emulator would fail its probe."""
        self.shell(r"printf 'vendor_id: AuthenticAMD\ncpu family: 25\nmodel: 1\n' >cpuinfo"
                   " && mount --bind cpuinfo /proc/cpuinfo")
        self.addCleanup(self.guest.run, "umount /proc/cpuinfo")

    def set_sysctl(self, name, value):
        """In the guest, until the test ends."""
        before = self.shell(f"sysctl -n {name}").stdout.strip()
        self.addCleanup(self.guest.run, f"sysctl -w {name}={before}")
        self.shell(f"sysctl -w {name}={value}")
