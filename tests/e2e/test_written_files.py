"""The files that prep writes: none costs the user an earlier one, or tells others too much."""

import os
import stat
import subprocess

import made_perf_file as perf
from harness import PREP, TIMEOUT, ToolTest, needs_root, samples_by
from made_recording import BINARY_KERNEL, Sample, recording

FORMATS = "text", "json", "csv", "markdown", "folded", "script", "pprof", "html"


class FileTest(ToolTest):
    def write(self, name, contents):
        (self.folder / name).write_bytes(contents)
        return self.folder / name

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def mode(self, name):
        return stat.S_IMODE((self.folder / name).stat().st_mode)


class Copies(FileTest):
    def setUp(self):
        super().setUp()
        self.write("prec.data", recording([Sample("left_over")]))
        self.write("base.data", recording([Sample("precious")]))
        self.write("perf.data", perf.file_form([perf.comm("app"), perf.sample(perf.BASE)]))

    def test_a_recording_that_is_typed_as_if_it_were_the_input_stays(self):
        before = self.contents()
        for option in "--pack", "--convert":
            for words in (["base.data"], ["perf.data"], ["perf.data", "prec.data"],
                          ["base.data", "-o", "new.data"]):
                with self.subTest(option=option, words=words):
                    done = self.prep(option, *words, status=2)
                    self.assertIn(f"prep INPUT {option} OUTPUT", done.stderr)
                    self.assertEqual(self.contents(), before)

    def test_a_repeated_command_keeps_what_the_first_displaced(self):
        for source, option, name in (("prec.data", "--pack", "base.data"),
                                     ("perf.data", "--convert", "perf.data")):
            words = source, option, name
            before = self.contents()[name]
            self.assertIn(f"{name}.old", self.prep(*words).stderr)
            self.prep(*words)
            self.assertEqual(self.contents()[f"{name}.old"], before)

    def test_no_series_of_copies_loses_an_original(self):
        originals = set(self.contents().values())
        for source in "prec.data", "perf.data", "base.data.old":
            self.prep(source, "--pack", "base.data")
        self.prep("perf.data", "--convert", "perf.data")
        self.prep("prec.data", "--pack", "perf.data")
        self.assertLessEqual(originals, set(self.contents().values()))

    def test_a_link_that_leads_nowhere_yet_is_followed(self):
        (self.folder / "link").symlink_to("target")
        self.prep("prec.data", "--pack", "link")
        self.assertEqual(samples_by(self.report("target"), "sym"), {"left_over": 1})

    def test_the_newer_of_the_two_default_files_is_read(self):
        os.utime(self.folder / "prec.data", (1000, 1000))
        self.assertIn("perf.data, which is newer", self.prep().stderr)
        self.assertNotIn("left_over", samples_by(self.report(), "sym"))
        os.utime(self.folder / "perf.data", (999, 999))
        self.assertEqual(samples_by(self.report(), "sym"), {"left_over": 1})
        self.write("perf.data", b"")
        self.assertEqual(samples_by(self.report(), "sym"), {"left_over": 1})


class Reports(FileTest):
    def setUp(self):
        super().setUp()
        self.write("prec.data", recording([Sample(f"function_{n}") for n in range(40)]))
        self.report_file = self.write("report", b"earlier")

    def test_a_write_that_fails_leaves_the_folder_as_it_was(self):
        before = self.contents()
        for form in FORMATS:
            for name in "report", "new":
                with self.subTest(form=form, name=name):
                    done = self.run_tool("prlimit", "--fsize=50", PREP, "--format", form,
                                         "-o", name, status=2)
                    self.assertIn("File too large", done.stderr)
                    self.assertEqual(self.contents(), before)

    def test_an_input_that_fails_half_way_leaves_the_earlier_report(self):
        self.prep("--format", "script", "prec.data", "missing", "-o", "report", status=2)
        self.assertEqual(self.report_file.read_text(), "earlier")

    def test_a_kill_leaves_the_folder_as_it_was(self):
        before = self.contents()
        prep = self.start(PREP, "--format", "script", "prec.data", "-", "-o", "report",
                          stdin=subprocess.PIPE, text=False)
        # More than a pipe holds, so prep has got to its second input when this returns.
        prep.stdin.write(recording([Sample()] * 2000)[:-1])
        prep.stdin.flush()
        prep.kill()
        prep.wait(TIMEOUT)
        self.assertEqual(self.contents(), before)

    def test_links_descriptors_and_the_mode_survive(self):
        expected = self.prep().stdout
        self.report_file.chmod(0o640)
        (self.folder / "soft").symlink_to("report")
        self.prep("-o", "soft")
        self.assertTrue((self.folder / "soft").is_symlink())
        self.assertEqual((self.report_file.read_text(), self.mode("report")), (expected, 0o640))
        os.link(self.write("other", b"earlier\n" * 10000), self.folder / "hard")
        self.prep("-o", "hard")
        self.assertEqual((self.folder / "other").read_text(), expected)
        with open(self.folder / "held", "w+") as held:
            self.prep("-o", f"/dev/fd/{held.fileno()}", pass_fds=[held.fileno()])
            self.assertEqual(held.read(), expected)

    @needs_root
    def test_a_link_that_another_user_made_is_not_followed(self):
        (self.folder / "planted").symlink_to("report")
        os.lchown(self.folder / "planted", 65534, 65534)
        self.assertIn("another user", self.prep("-o", "planted", status=2).stderr)
        self.assertEqual(self.report_file.read_text(), "earlier")


class KernelAddresses(FileTest):
    WITH_ADDRESSES = (["--format", "script"], ["--format", "pprof"], ["--format", "html"],
                      ["--annotate"], ["--contention"], ["--sort", "cacheline", "--format", "csv"])

    def setUp(self):
        super().setUp()
        self.write("user.data", recording([Sample()]))
        self.write("kernel.data", recording([Sample("tick", "[kernel.kallsyms]",
                                                    kind=BINARY_KERNEL)]))

    def mode_of_report(self, *words, **options):
        self.write("report", b"").chmod(0o644)
        self.prep(*words, "-o", "report", umask=0o022, **options)
        return self.mode("report")

    def test_only_a_report_that_has_them_is_private(self):
        for words in self.WITH_ADDRESSES:
            with self.subTest(words):
                self.assertEqual(self.mode_of_report("kernel.data", *words), 0o600)
                self.assertEqual(self.mode_of_report("user.data", *words), 0o644)
        self.assertEqual(self.mode_of_report("kernel.data", "--format", "markdown"), 0o644)

    @needs_root
    def test_under_sudo_it_belongs_to_the_caller(self):
        self.mode_of_report("kernel.data", "--format", "script",
                            env={**os.environ, "SUDO_UID": "65534"})
        self.assertEqual((self.folder / "report").stat().st_uid, 65534)
