"""Installs the build into a test's own folder."""

import unittest

from harness import BUILD, ROOT, ToolTest

PAGES = [f"share/man/man{page.stem[-1]}/{page.stem}" for page in (ROOT / "man").glob("*.scd")]
OTHER_FILES = ["bin/prec", "bin/prep", "share/prec/candidates",
               "share/bash-completion/completions/prec", "share/bash-completion/completions/prep"]
TARBALL = max(BUILD.glob("prec-*.tar.gz"), key=lambda path: path.stat().st_mtime, default=None)
needs_tarball = unittest.skipUnless(TARBALL, "needs the build's target tarball")


def files_in(prefix):
    return [str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.is_file()]


class InstallTest(ToolTest):
    def install(self):
        prefix = self.folder / "a prefix"
        # With a component named, the install_manifest.txt of a real installation is left alone.
        self.run_tool("cmake", "--install", BUILD, "--prefix", prefix, "--component", "Unspecified")
        return prefix
