"""The CI recipes, as the documents give them."""

import re

from harness import ROOT

ACTION = ROOT / ".github" / "action"
USES = re.compile(r"OWNER/prec/\.github/action@(v[\d.]+)")


def manual_example(heading):
    section = (ROOT / "man" / "prec-ci.7.scd").read_text().split(f"\n# {heading}\n")[1]
    return section.split("```\n")[1].replace("\\\\", "\\")


def github_examples():
    """A whole workflow, and a list of steps."""
    return {"manual": manual_example("GITHUB ACTIONS"),
            "readme": re.search(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]}
