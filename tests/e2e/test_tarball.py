"""The tarball's programs work in a root that holds nothing else, as the ordinary ones do here."""

import os
import re
import resource
import shutil

import made_recording as made
from harness import BRIEF, ROOT, needs_root, needs_sampling, samples_by
from install_test import OTHER_FILES, PAGES, TARBALL, files_in, needs_tarball
from made_recording import Sample
from terminal_test import TerminalTest

HOME = "opt/a földer"
MIB = 1 << 20


@needs_tarball
class TarballTest(TerminalTest):
    def setUp(self):
        """Unpacks it, and links its programs into another folder."""
        super().setUp()
        self.prefix = self.folder / HOME
        self.prefix.mkdir(parents=True)
        self.run_tool("tar", "-xf", TARBALL, "-C", self.prefix, "--strip-components=1")
        (self.folder / "bin").mkdir()
        for tool in "prec", "prep":
            (self.folder / "bin" / tool).symlink_to(f"../{HOME}/bin/{tool}")

    def write(self, *batches):
        (self.folder / "prec.data").write_bytes(made.recording(*batches))


@needs_root
class EmptyRoot(TarballTest):
    def setUp(self):
        super().setUp()
        for name in "proc", "sys":
            (self.folder / name).mkdir()
        self.compile("list_walk.c", BRIEF, "-static")
        self.without_proc = ["unshare", "--root", self.folder]
        # The mounts end with their namespace.
        self.inside = ["unshare", "--mount", "sh", "-ec",
                       'mount -t proc proc proc; mount -t sysfs -o ro sysfs sys; exec "$@"', "sh",
                       *self.without_proc]

    def run_inside(self, tool, *words, **options):
        return self.run_tool(*self.inside, f"/bin/{tool}", *words, **options)

    def test_the_readmes_commands(self):
        self.run_inside("prec", "-a", "-e", "<mem-loads,mem-stores>", "/list_walk")
        table = self.run_inside("prep", "--stdio", "--sort", "cpu,pid,sym").stdout
        self.assertRegex(table, r"% +walk\n")
        self.assertRegex(self.run_inside("prep", "--data-type").stdout, r"long int +key;")

    def test_top_finds_its_prec(self):
        (self.folder / "bin" / "prec").unlink()
        done = self.run_inside("prep", "--top", "--stdio", "--sort", "sym", "--", "/list_walk")
        self.assertRegex(done.stdout, r"% +walk\n")

    def test_utf8_is_as_in_the_ordinary_build_even_without_proc(self):
        self.write([Sample("größe", comm="日本語"), Sample("e\u0301\u202e", comm="narrow")])
        words = "--stdio", "--sort", "comm,sym"
        table = self.run_tool(*self.without_proc, "/bin/prep", *words).stdout
        self.assertRegex(table, r"日本語\n.*größe")
        self.assertEqual(table, self.prep(*words).stdout)

    def test_the_browser_needs_no_terminfo(self):
        self.write([Sample("größe_日本語"), Sample("größe_日本語"), Sample("other")])
        self.prep_command = [*self.inside, "/bin/prep"]
        for terminal in "screen", "tmux-256color", "xterm-256color":
            self.open("--sort", "sym", TERM=terminal)
            self.see_cursor_on("größe_日本語")
            self.press("j")
            self.see_cursor_on("other")
        self.open(TERM="unheard-of")
        self.assertEqual(self.exit_status(), 2)
        self.assertIn("the terminal type unheard-of is not known", self.messages())

    def test_users_come_from_the_password_file(self):
        words = "-e", "cpu-clock", "--filter", "uid == ada", "/list_walk"
        self.assertIn("only the users in /etc/passwd",
                      self.run_inside("prec", *words, status=125).stderr)
        (self.folder / "etc").mkdir()
        (self.folder / "etc" / "passwd").write_text("bob:x:7:7::/:\nada:x:0:0::/:\n")
        self.run_inside("prec", *words)
        self.assertIn("list_walk", samples_by(self.report("--sort", "comm"), "comm"))


class Anywhere(TarballTest):
    @needs_sampling
    def test_the_command_gets_the_environment_as_it_was(self):
        preloaded = {"LD_LIBRARY_PATH": "/none", "GLIBC_TUNABLES": "glibc.malloc.check=0"}
        for settings in {"A": "1"}, {"LOCPATH": "/mine", "TERMINFO": "", **preloaded, "Z": "1"}:
            done = self.run_tool("bin/prec", shutil.which("env"), env=settings)
            self.assertEqual(done.stdout.splitlines(), [f"{k}={v}" for k, v in settings.items()])

    def test_debuginfod_is_refused_with_the_reason(self):
        self.write([Sample()])
        done = self.run_tool("bin/prep", "--debuginfod", status=2,
                             env={"DEBUGINFOD_URLS": f"file://{self.folder}"})
        self.assertRegex(done.stderr, r"static build can't load it\n.*\.deb")

    def test_a_library_that_runs_out_of_memory_ends_the_report(self):
        self.write(*([Sample(f"f{batch}_{n}", pid=n) for n in range(500)] for batch in range(60)))
        words = "--sort", "pid,sym", "--format", "json"
        whole, statuses = self.prep(*words).stdout, set()
        for cap in range(20, 128, 12):
            done = self.run_tool(
                "bin/prep", *words, status=None,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap * MIB, cap * MIB)))
            statuses.add(done.returncode)
            self.assertIn((done.returncode, done.stdout == whole, done.stderr), [
                (0, True, ""),
                (2, False, f"prep: out of memory: ulimit sets a limit of {cap} MiB\n")])
        self.assertIn(2, statuses)

    def test_it_has_the_manual_and_the_completions_and_no_build_path(self):
        self.assertLessEqual({*OTHER_FILES, *PAGES, "share/zsh/site-functions/_prec"},
                             set(files_in(self.prefix)))
        for program in (self.prefix / "bin").iterdir():
            self.assertFalse(os.fsencode(f"{ROOT}/") in program.read_bytes(), "has a build path")

    def test_each_library_has_its_licence_in_full(self):
        doc = self.prefix / "share/doc/prec"
        sources = re.findall(r"^(.+)=\d", (doc / "sources").read_text(), re.M)
        self.assertLessEqual({"glibc", "elfutils", "libiberty", "libbpf", "zydis", "ncurses"},
                             set(sources))
        for source in sources:
            text = (doc / "licences" / source).read_text()
            self.assertIn("copyright", text.lower())
            for common in re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", text):
                self.assertTrue((doc / "licences/common" / common).exists(), common)
        self.assertIn("LGPL", (doc / "NOTICE").read_text())
