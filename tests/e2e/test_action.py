"""The Action's real steps, and the documents' recipes, under a double of the runner."""

import os
import re
import shutil

import yaml

from ci_recipes import ACTION, github_examples, manual_example
from fake_runner import RunnerTest
from harness import BUILD, ROOT, WORKLOADS, needs_sampling
from install_test import TARBALL, needs_tarball
from made_recording import Sample, recording

TAG = "v" + re.search(r"project\(prec VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
ROUNDS = 60
MIB = 1 << 20


class ActionTest(RunnerTest):
    def setUp(self):
        """The Action lies in a checkout whose ./dev only pretends to build."""
        super().setUp()
        checkout = self.runner / "checkout"
        self.action = shutil.copytree(ACTION, checkout / ACTION.relative_to(ROOT))
        shutil.copy(ROOT / "CMakeLists.txt", checkout)
        self.write_script(checkout / "dev", f"""echo "ran dev $*"; cd "${{0%/*}}"
            mkdir -p build; ln -sfn '{BUILD}' build/release""")
        # Hides any that are installed on this machine.
        for tool in "prec", "prep":
            self.write_script(self.runner / "old" / tool, f"echo {tool} 0.0.1")
        self.path = f"{self.runner / 'old'}:{os.defpath}"

    def write_script(self, path, text):
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/bash\n{text}\n")
        path.chmod(0o755)


class Installing(ActionTest):
    def install(self, ref):
        """Returns the folder in which the later steps find prec."""
        self.assertEqual(self.run_action({}, ref), ("Record", 2))
        self.assertIn("base and new each need a command", self.log)
        return os.path.dirname(os.path.realpath(shutil.which(cmd="prec", path=self.path)))

    def test_it_builds_where_there_is_no_release(self):
        self.assertEqual(self.install(TAG), str(BUILD.resolve() / "bin"))
        self.assertIn("ran dev build", self.log)

    def test_it_takes_its_own_version_from_the_path(self):
        self.path = f"{BUILD / 'bin'}:{self.path}"
        self.install("main")
        self.assertNotIn("ran dev", self.log)

    @needs_tarball
    def test_a_tag_gets_its_release(self):
        self.publish(TARBALL, TAG)
        self.assertIn(str(self.runner), self.install(TAG))
        self.assertNotIn("ran dev", self.log)

    @needs_tarball
    def test_a_branch_gets_none(self):
        self.publish(TARBALL, TAG)
        self.install("main")
        self.assertIn("ran dev build", self.log)

    @needs_tarball
    def test_a_release_that_is_cut_short_is_not_used(self):
        os.truncate(self.publish(TARBALL, TAG), 2 * MIB)
        self.assertEqual(self.install(TAG), str(BUILD.resolve() / "bin"))


@needs_sampling
class Comparing(ActionTest):
    def compare(self, new, **inputs):
        shutil.copy(self.compile("fixed_work.c"), self.workspace)
        return self.run_action({"base": f"./fixed_work {ROUNDS}", "new": new, "runs": 1, **inputs})

    def test_a_slowdown_within_the_limit_passes(self):
        inputs = {"runs": 6, "artifact": "mine", "fail-on-slowdown": 10000}
        self.assertIsNone(self.compare(f"./fixed_work {4 * ROUNDS}", **inputs), self.log)
        self.assertRegex(self.summary, r"(?s)passed.*6 runs a side.*\| hash \|")
        self.assertIn("<html", self.artifacts["mine"])

    def test_runs_that_cannot_be_judged_fail_and_keep_the_page(self):
        self.assertEqual(self.compare("./fixed_work 1"), ("Gate", 3))
        self.assertIn("could not be judged", self.log)
        self.assertIn("profile", self.artifacts)

    def test_a_command_that_fails_ends_the_job(self):
        self.assertEqual(self.compare("(exit 7) | cat"), ("Record", 7))

    def test_inputs_arrive_as_typed(self):
        new = """printf %s 'a "b" $HOME `c`' >said\n./fixed_work 1"""
        options = {"prec-options": "-e {mem-loads,mem-stores}\n-F 999",
                   "prep-options": "-S 'hash,$(touch made)'"}
        self.assertEqual(self.compare(new, **options), ("Gate", 3), self.log)
        self.assertEqual((self.workspace / "said").read_text(), 'a "b" $HOME `c`')
        self.assertIn("'$(touch made)' matches no samples", self.log)

    def test_bad_inputs_are_named(self):
        for inputs, step, message in [
                ({"prec-options": "-e 'cycles"}, "Record", "prec-options has an unmatched quote"),
                ({"runs": "many"}, "Record", "--runs"),
                ({"fail-on-slowdown": "3; true"}, "Report", "--fail-on-slowdown")]:
            self.log = ""
            self.assertEqual(self.compare("true", **inputs)[0], step)
            self.assertIn(message, self.log)

    def test_the_summary_of_a_large_profile_fits(self):
        (self.runner / "large").write_bytes(
            recording([Sample(f"f{n}_{'long' * 100}") for n in range(5000)]))
        self.write_script(self.runner / "stand-in" / "prec", f"""
            [[ $1 == --version ]] && exec '{BUILD}/bin/prec' --version
            while [[ $1 != -o ]]; do shift; done
            for side in base new; do install -D '{self.runner}/large' "$2/$side/001.data"; done""")
        self.path = f"{self.runner / 'stand-in'}:{BUILD / 'bin'}:{self.path}"
        self.compare("true", **{"prep-options": "--percent-limit 0"})
        self.assertTrue(MIB / 4 < len(self.summary.encode()) < MIB, len(self.summary))


@needs_sampling
@needs_tarball
class Recipes(ActionTest):
    def setUp(self):
        """The last commit makes one function do many times the work."""
        super().setUp()
        self.git("init", "-q")
        for arguments in "", "3000 parse":
            (self.workspace / "Makefile").write_text(
                f"benchmark:\n\tgcc -O2 -g {WORKLOADS}/fixed_work.c -o work\n"
                f"\tprintf '#!/bin/sh\\nexec \"$${{0%%/*}}/work\" 20 {arguments}\\n' >$@\n"
                "\tchmod +x $@\n")
            self.git("add", "Makefile")
            self.git("-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "change")

    def git(self, *words):
        return self.run_tool("git", *words, cwd=self.workspace, env={"PATH": os.defpath}).stdout

    def test_github(self):
        examples = github_examples()
        steps = yaml.safe_load(examples["manual"])["jobs"]["profile"]["steps"]
        self.assertEqual(yaml.safe_load(examples["readme"]), steps)
        self.assertLess(len(examples["manual"].splitlines()), 10)
        self.publish(TARBALL, TAG)
        self.assertEqual(self.run_job(steps), ("Gate", 1), self.log)
        self.assertNotIn("ran dev", self.log, "the examples must name this version")
        self.assertIn("| parse |", self.summary)
        self.assertIn("parse", self.artifacts["profile"])

    def test_gitlab(self):
        job = yaml.safe_load(manual_example("GITLAB"))["profile"]
        status, _ = self.run_script("\n".join(job["script"]), {
            "PREC_TARBALL": TARBALL.resolve().as_uri(),
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.git("rev-parse", "HEAD^").strip()})
        self.assertEqual(status, 1, self.log)
        self.assertIn("parse", (self.workspace / job["artifacts"]["paths"][0]).read_text())
