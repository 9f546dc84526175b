"""A double of GitHub's runner: as much as it takes to run a job's steps and the real action.yml."""

import os
import re
import shutil
from pathlib import Path

import yaml

from ci_recipes import ACTION, USES
from harness import ToolTest

BASH = "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"


def expanded(text, context):
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], str(text))


class RunnerTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.action = ACTION
        self.workspace, self.runner = self.folder / "work space", self.folder / "the runner"
        self.workspace.mkdir()
        (self.runner / "temp").mkdir(parents=True)
        self.path = os.defpath
        self.log, self.summary, self.artifacts = "", "", {}

    def run_script(self, script, settings):
        """Returns its status and its outputs."""
        files = {name: self.runner / name
                 for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        done = self.run_tool(*BASH, script, cwd=self.workspace, status=None, env={
            "CI": "true", "PATH": self.path, "RUNNER_TEMP": self.runner / "temp",
            "GITHUB_ACTION_PATH": self.action, "GITHUB_SERVER_URL": (self.runner / "web").as_uri(),
            **files, **settings})
        self.log += done.stdout + done.stderr
        self.summary += files["GITHUB_STEP_SUMMARY"].read_text()
        for folder in files["GITHUB_PATH"].read_text().splitlines():
            self.path = f"{folder}:{self.path}"
        outputs = files["GITHUB_OUTPUT"].read_text().splitlines()
        return done.returncode, dict(line.split("=", 1) for line in outputs)

    def run_action(self, inputs, ref="main"):
        """Returns the name and the status of the step that failed, or None."""
        action = yaml.safe_load((ACTION / "action.yml").read_text())
        self.assertLessEqual(set(inputs), set(action["inputs"]))
        context = {"github.action_repository": "OWNER/prec", "github.action_ref": ref}
        for name, declared in action["inputs"].items():
            context[f"inputs.{name}"] = str(inputs.get(name, declared.get("default", "")))
        for step in action["runs"]["steps"]:
            self.assertLessEqual(set(step), {"name", "id", "shell", "env", "run", "uses", "with"})
            given = {name: expanded(value, context)
                     for name, value in step.get("env", step.get("with", {})).items()}
            if "uses" in step:
                self.assertRegex(step["uses"], "^actions/upload-artifact@")
                self.artifacts[given["name"]] = Path(given["path"]).read_text()
                continue
            self.assertNotIn("${{", step["run"])
            status, outputs = self.run_script(step["run"], given)
            if status:
                return step["name"], status
            for name, value in outputs.items():
                context[f"steps.{step['id']}.outputs.{name}"] = value
        return None

    def run_job(self, steps):
        """In a workspace that is checked out already."""
        for step in steps:
            if "run" in step:
                self.assertEqual(self.run_script(step["run"], {})[0], 0, self.log)
            elif found := USES.fullmatch(step["uses"]):
                if failure := self.run_action(step["with"], ref=found[1]):
                    return failure
            else:
                self.assertRegex(step["uses"], "^actions/checkout@")
        return None

    def publish(self, tarball, ref):
        folder = self.runner / "web/OWNER/prec/releases/download" / ref
        folder.mkdir(parents=True)
        return Path(shutil.copy(tarball, folder))
