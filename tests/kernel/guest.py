"""Boots a kernel under QEMU's software emulation, with no network, and runs commands in it."""

import base64
import lzma
import os
import re
import select
import shlex
import shutil
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

import zstandard

PATIENCE = 600
NUDGE_AFTER = 30
USER = "nobody"

# Each line that comes in on the second serial port is a command, in base64.
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t tracefs tracefs /sys/kernel/tracing
mount -t cgroup2 cgroup /sys/fs/cgroup
chmod 755 /
chmod 1777 /tmp
exec </dev/ttyS1 >/dev/ttyS1
stty raw -echo
echo ready
while read -r line; do
    [ -n "$line" ] || continue
    sh -c "$(echo "$line" | base64 -d)" </dev/null >/out 2>/err
    echo $? $(stat -c %s /out /err)
    cat /out /err
    rm /out /err
done
"""


class Outcome(NamedTuple):
    status: int
    output: bytes
    stderr: str

    @property
    def stdout(self):
        return self.output.decode()


class Kernel:
    """An unpacked Debian package of a kernel."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.image, = self.folder.glob("boot/vmlinuz-*")

    def module(self, name):
        path, = self.folder.rglob(f"{name}.ko*")
        return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()

    def elf(self):
        """What the image unpacks to: a vmlinux with BTF, and no symbols."""
        image = self.image.read_bytes()
        offset, size = struct.unpack_from("<II", image, 0x248)
        payload = image[(image[0x1F1] + 1) * 512 + offset:][:size]
        if payload.startswith(b"\xfd7zXZ"):
            return lzma.LZMADecompressor().decompress(payload)
        return zstandard.ZstdDecompressor().decompressobj().decompress(payload)


class RootFolder:
    """What becomes the guest's file system."""

    def __init__(self, path):
        self.path = path
        for folder in "proc", "sys", "dev", "tmp":
            (path / folder).mkdir(parents=True)
        self.add_program(shutil.which("busybox"))
        self.add_file("init", INIT.encode(), 0o755)
        self.add_file("etc/passwd", f"{USER}:x:65534:65534::/tmp:/bin/sh\n".encode())

    def add_file(self, name, contents, mode=0o644):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        path.chmod(mode)

    def add_program(self, path):
        """Puts it in /bin, and its libraries where they are here."""
        self.add_file(f"bin/{Path(path).name}", Path(path).read_bytes(), 0o755)
        needed = subprocess.run(["ldd", path], capture_output=True, text=True).stdout
        for library in re.findall(r"/(\S+) \(0x", needed):
            self.add_file(library, Path("/", library).read_bytes(), 0o755)

    def archive(self, destination):
        subprocess.run(["chmod", "-R", "go+rX", self.path], check=True)
        names = "".join(f"{path.relative_to(self.path)}\n" for path in self.path.rglob("*"))
        with open(destination, "wb") as out:
            subprocess.run(["cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0"], check=True,
                           input=names.encode(), stdout=out, cwd=self.path)


class Guest:
    def __init__(self, kernel, root, folder, cpus):
        """The kernel's messages go to console.log in `folder`."""
        self.console = folder / "console.log"
        self.unread = b""
        self.has_booted = False
        root.archive(folder / "initramfs")
        # A clock that counts instructions, at 8 ns each, keeps a busy host from changing the
        # samples. With it, Linux doesn't get through its boot on several CPUs in good time.
        clock = ["-icount", "shift=3"] if cpus == 1 else []
        self.qemu = subprocess.Popen(
            ["qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot", "-nic", "none",
             "-accel", "tcg", *clock, "-cpu", "max", "-smp", str(cpus), "-m", "1536",
             "-serial", f"file:{self.console}", "-serial", "stdio",
             "-kernel", kernel.image, "-initrd", folder / "initramfs",
             "-append", "console=ttyS0 quiet panic=-1 cryptomgr.notests"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

    def stop(self):
        with self.qemu:
            self.qemu.kill()

    def wait_for_output(self):
        for _ in range(PATIENCE // NUDGE_AFTER):
            if select.select([self.qemu.stdout], [], [], NUDGE_AFTER)[0]:
                return True
            # On a busy host, the serial port can sit on a command until more input comes.
            if self.has_booted:
                self.qemu.stdin.write(b"\n")
        return False

    def receive_more(self):
        more = os.read(self.qemu.stdout.fileno(), 1 << 16) if self.wait_for_output() else b""
        if not more:
            self.qemu.kill()
            raise RuntimeError(f"the guest has stopped:\n{self.console.read_text()[-4000:]}")
        self.unread += more

    def receive(self, size):
        while len(self.unread) < size:
            self.receive_more()
        taken, self.unread = self.unread[:size], self.unread[size:]
        return taken

    def receive_line(self):
        while b"\n" not in self.unread:
            self.receive_more()
        return self.receive(self.unread.index(b"\n") + 1)

    def wait_for_boot(self):
        while self.receive_line() != b"ready\n":
            pass
        self.has_booted = True

    def run(self, command, as_user=False):
        """Runs a shell command as root, or as an ordinary user."""
        if as_user:
            command = f"su {USER} -c {shlex.quote(command)}"
        self.qemu.stdin.write(base64.b64encode(command.encode()) + b"\n")
        status, out_size, error_size = map(int, self.receive_line().split())
        return Outcome(status, self.receive(out_size), self.receive(error_size).decode())
