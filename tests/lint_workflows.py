#!/usr/bin/python3
"""Runs actionlint on the workflows, and on what it wouldn't read by itself: the steps of the
Action, and the examples in the documents.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parent / "e2e"))
from ci_recipes import ACTION, ROOT, USES, github_examples  # noqa: E402


def workflow(trigger, steps):
    return yaml.dump({"on": trigger, "jobs": {"job": {"runs-on": "ubuntu-latest", "steps": steps}}})


def main():
    action = yaml.safe_load((ACTION / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    made = {"action": workflow({"workflow_call": {"inputs": inputs}}, action["runs"]["steps"])}
    for name, text in github_examples().items():
        # As a local action, its inputs are checked.
        text = USES.sub("./.github/action", text)
        example = yaml.safe_load(text)
        made[name] = text if "jobs" in example else workflow("push", example)

    with tempfile.TemporaryDirectory() as folder:
        github = shutil.copytree(ROOT / ".github", Path(folder, ".github"))
        Path(folder, ".git").mkdir()
        for name, text in made.items():
            (github / "workflows" / f"{name}.yml").write_text(text)
        return subprocess.call(["actionlint"], cwd=folder)


if __name__ == "__main__":
    sys.exit(main())
