"""Runs a script in an emulated arm64 machine, with the kernel and the root of `./dev arm64`."""

import base64
import io
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

MARK = "results follow"
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
cd {folder}
{script}
cd {folder}
echo {mark}
tar -c $(find . -name '*.data' -o -name '*.txt') | gzip -1 | base64
echo {mark}
poweroff -f
"""


def run_in_guest(cross_build, folder, script, *qemu_options):
    """`folder` has the same path there. Its *.data and *.txt come back. Returns the console."""
    with tempfile.TemporaryDirectory() as name:
        guest = Path(name)
        shutil.copytree(folder, guest / folder.relative_to("/"), symlinks=True,
                        ignore=shutil.ignore_patterns("*.o"))
        (guest / "init").write_text(INIT.format(folder=folder, script=script, mark=MARK))
        (guest / "init").chmod(0o755)
        more = subprocess.check_output("find . | cpio --quiet -o -H newc -R 0:0", shell=True,
                                       cwd=guest)
        (guest / "initramfs").write_bytes((cross_build / "initramfs").read_bytes() + more)
        console = subprocess.check_output(
            ["qemu-system-aarch64", "-nodefaults", "-display", "none", "-no-reboot", "-nic", "none",
             "-serial", "stdio", "-machine", "virt", "-m", "1536", *qemu_options,
             "-kernel", cross_build / "apt" / "vmlinuz", "-initrd", guest / "initramfs",
             "-append", "console=ttyAMA0 loglevel=0 panic=-1 cryptomgr.notests"],
            stdin=subprocess.DEVNULL, text=True, timeout=900)
    messages, archive, _ = console.split(MARK)
    tarfile.open(fileobj=io.BytesIO(base64.b64decode(archive))).extractall(folder)
    return messages
