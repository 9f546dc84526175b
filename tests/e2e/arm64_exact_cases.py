"""Usage: arm64_exact_cases.py CROSS-BUILD

Runs the cases of exact_cases.py in an emulated arm64 machine, and judges the recordings with this
machine's prep. `./dev arm64` calls it, once the folder CROSS-BUILD has the guest's kernel and root.
"""

import base64
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import exact_cases as exact

BUILDS = [exact.Build(language, compiler, variant, "arm64")
          for language, compiler in exact.COMPILERS for variant in exact.VARIANTS]
BUILDS += [exact.Build("go", "go", variant, "arm64") for variant in ("optimised", "unoptimised")]
MARK = "recordings follow"
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
for folder in {root}/*/; do
    cd $folder
    EXACT_CONTROL=1 prec {options} -o control.data ./{program}
    prec {options} -o cases.data ./{program}
done
cd {root}
echo {mark}
tar -c */*.data | base64
echo {mark}
poweroff -f
"""


def record_in_guest(cross_build, root):
    """The programs have the same paths there as here."""
    with tempfile.TemporaryDirectory() as name:
        guest = Path(name)
        shutil.copytree(root, guest / root.relative_to("/"), ignore=shutil.ignore_patterns("*.o"))
        (guest / "init").write_text(INIT.format(root=root, program=exact.PROGRAM, mark=MARK,
                                                options=" ".join(exact.RECORDING)))
        (guest / "init").chmod(0o755)
        more = subprocess.check_output("find . | cpio --quiet -o -H newc -R 0:0", shell=True,
                                       cwd=guest)
        (guest / "initramfs").write_bytes((cross_build / "initramfs").read_bytes() + more)
        console = subprocess.check_output(
            ["qemu-system-aarch64", "-nodefaults", "-display", "none", "-no-reboot", "-nic", "none",
             "-serial", "stdio", "-machine", "virt", "-cpu", "neoverse-n1", "-m", "1536",
             "-kernel", cross_build / "apt" / "vmlinuz", "-initrd", guest / "initramfs",
             "-append", "console=ttyAMA0 loglevel=0 panic=-1 cryptomgr.notests"],
            stdin=subprocess.DEVNULL, text=True, timeout=900)
    messages, archive, _ = console.split(MARK)
    print(messages, end="")
    tarfile.open(fileobj=io.BytesIO(base64.b64decode(archive))).extractall(root)


def run_builds(cross_build, root):
    stage = exact.compile_stage(BUILDS[0], root)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        folders = list(pool.map(lambda build: exact.compile_build(build, root, stage), BUILDS))
    record_in_guest(cross_build, root)
    return [result for build, folder in zip(BUILDS, folders)
            for result in exact.judge_recordings(build, folder, exact.read_cases(build.language))]


def main(cross_build):
    with tempfile.TemporaryDirectory(prefix="prec-exact-") as root:
        results = run_builds(Path(cross_build).resolve(), Path(root))
    return exact.print_results(BUILDS, results) or int(
        exact.percent_right(results) < exact.LEAST_PERCENT_RIGHT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 2 else __doc__)
