"""Builds each workload once for all the tests of a run, however many of them run at a time.

PREC_WORKLOAD_CACHE names the run's folder. Without it, each process has a folder of its own.
System headers and libraries are not part of the key, so a folder must not outlive its run.
"""

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
SOURCE_FOLDERS = TESTS / "workloads", TESTS / "support"
OWN_FOLDER = tempfile.TemporaryDirectory(prefix="prec-workloads-")


@functools.cache
def digest_of_sources():
    files = sorted(path for folder in SOURCE_FOLDERS for path in folder.rglob("*"))
    contents = b"\0".join(path.read_bytes() for path in files if path.is_file())
    return hashlib.sha256(contents).digest()


@functools.cache
def version_text(compiler):
    option = "version" if compiler == "go" else "--version"
    return subprocess.run([compiler, option], check=True, capture_output=True).stdout


def built(compiler, recipe, build):
    """Returns a folder that `build(folder)` has filled, now or for an earlier, equal `recipe`.

    Other tests use the same files, so copy what you may change.
    """
    key = repr((version_text(compiler), recipe, digest_of_sources())).encode()
    cache = Path(os.environ.get("PREC_WORKLOAD_CACHE") or OWN_FOLDER.name)
    folder = cache / hashlib.sha256(key).hexdigest()[:32]
    done = folder.with_suffix(".done")
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            done.touch()
    return folder
