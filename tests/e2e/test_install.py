"""The tools work from an installation and from the Debian package, away from the checkout."""

import os
import platform
import shutil
import stat
import unittest

from harness import BRIEF, BUILD, IS_ROOT, ROOT, needs_sampling, paranoid_level
from install_test import OTHER_FILES, PAGES, InstallTest, files_in


@needs_sampling
@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
class Installing(InstallTest):
    def check_main_commands(self, prefix):
        def run(*words):
            return self.run_tool(*words, env={"PATH": f"{prefix}/bin"}).stdout

        target = ["-a"] if IS_ROOT or paranoid_level() <= 0 else []
        prec, prep = prefix / "bin" / "prec", prefix / "bin" / "prep"
        run(prec, *target, "-e", "<mem-loads,mem-stores>", self.compile("list_walk.c", BRIEF))
        self.assertRegex(run(prep, "--stdio", "--sort", "cpu,pid,sym"), r"% +walk\n")
        self.assertRegex(run(prep, "--data-type"), r"long int +key;")

    def test_prefix(self):
        prefix = self.install()
        self.assertCountEqual(files_in(prefix),
                              [*OTHER_FILES, *PAGES, "share/zsh/site-functions/_prec"])
        self.check_main_commands(prefix)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs Debian's tools")
    def test_package(self):
        self.run_tool("cpack", "--config", BUILD / "CPackConfig.cmake", umask=0o077)
        [package] = self.folder.glob("prec_*.deb")
        self.run_tool("dpkg-deb", "--extract", package, "unpacked")
        prefix = self.folder / "unpacked" / "usr"
        self.assertCountEqual(files_in(prefix),
                              [*OTHER_FILES, *(f"{page}.gz" for page in PAGES),
                               "share/zsh/vendor-completions/_prec", "share/doc/prec/copyright"])
        private = [path for path in prefix.rglob("*") if not path.stat().st_mode & stat.S_IROTH]
        self.assertEqual(private, [])

        depends = self.run_tool("dpkg-deb", "--field", package, "Depends").stdout
        for library in "libc6", "libdw1", "libbpf", "libzydis", "libncursesw":
            self.assertIn(library, depends)
        for program in (prefix / "bin").iterdir():
            self.assertNotIn(".symtab", self.run_tool("readelf", "-S", program).stdout)
            self.assertFalse(os.fsencode(f"{ROOT}/") in program.read_bytes(), "has a build path")
        self.check_main_commands(prefix)
