"""What applying each piece of advice gains, beside what it predicted."""

import json
import re
from pathlib import Path
from typing import Any, Optional

from measure import COMPILE, MEMORY_EVENTS, WORKLOADS, Bench, Command, print_heading, print_row

PAIRS = 9


def split_for_c(split: Any) -> str:
    """The declarations, and the changes to the code as the macros of objects.h."""
    first, *others = split["parts"]
    is_linked = "cold_part" in first["order"]
    lines = [split["declaration"], f"static {first['name']} *part0;",
             "#define AT(object, member) AT_##member(object)"]
    lines += [f"#define AT_{name}(it) ((it)->{name})" for name in first["order"]]
    arrays = ""
    for number, part in enumerate(others, 1):
        place = "(it)->cold_part->" if is_linked else f"part{number}[(it) - part0]."
        lines.append(f"static {part['name']} *part{number};")
        lines += [f"#define AT_{name}(it) ({place}{name})" for name in part["order"]]
        arrays += f"part{number} = zeroed((count) * sizeof(*part{number})); "
    link = "for (long i = 0; i < (count); i++) part0[i].cold_part = &part1[i];" * is_linked
    return "\n".join([
        *lines, f"#define ADD_ARRAYS(objects, count) part0 = objects; {arrays} {link}",
        f"#define ADD_COLD_PART(it, count) if (!part1) {{ {arrays} }} (it)->cold_part = part1++\n"])


def split_for_rust(split: Any, source: Path) -> str:
    """The advice lists the fields of each part, and their types are in the source."""
    types = dict(re.findall(r"^    (\w+): (.+),$", source.read_text(), re.MULTILINE))
    names = [part["name"].split("::")[-1] for part in split["parts"]]
    text = rules = ""
    for number, (name, part) in enumerate(zip(names, split["parts"])):
        fields = ", ".join(f"{field}: {types[field]}" for field in part["order"])
        text += f"#[derive(Clone, Default)] struct {name} {{ {fields} }}\n"
        for field in part["order"]:
            rules += f"($all:expr, $i:expr, {field}) => {{ $all.{number}[$i].{field} }};\n"
    return (f"{text}macro_rules! at {{ {rules} }}\n"
            f"type Sales = ({''.join(f'Vec<{name}>,' for name in names)});\n"
            "fn new_sales(count: usize) -> Sales { "
            f"({'vec![Default::default(); count],' * len(names)}) }}\n")


def build(bench: Bench, source: Path, program: str, proposal: Optional[Any] = None) -> Command:
    advised = bench.folder / "advised"
    if source.suffix == ".rs":
        if proposal:
            advised.write_text(split_for_rust(proposal, source))
        bench.compile("env", f"ADVISED={advised}", "rustc", "--edition=2021", "-g", "-O",
                      "-Awarnings", *(["--cfg", "advised"] if proposal else []), source,
                      "-o", program)
    else:
        if proposal:
            advised.write_text(split_for_c(proposal) if "parts" in proposal
                               else proposal["declaration"])
        bench.compile(*COMPILE, *([f'-DADVISED="{advised}"'] if proposal else []), source,
                      "-o", program)
    return [f"./{program}"]


def advise(bench: Bench, command: Command) -> Any:
    bench.run([bench.prec, "--memory-source", "timer", "-e", MEMORY_EVENTS, *command])
    bench.run([bench.prep, "--advise", "--format", "json", "-o", "advice.json"])
    return json.loads((bench.folder / "advice.json").read_text())


def score(bench: Bench, source: Path, before: Command, proposal: Any) -> None:
    after = build(bench, source, "after", proposal)
    if bench.output(*before) != bench.output(*after):
        raise SystemExit(f"the advice changed what {source.name} prints")
    pairs = [[bench.run(it).cpu_seconds for it in (before, after)] for _ in range(PAIRS)]
    # Not the least: threads that happen not to run at once share nothing.
    old, new = sorted(pairs, key=lambda pair: pair[1] / pair[0])[PAIRS // 2]
    gain, predicted = 100 * (1 - new / old), proposal["gain_percent"]
    again = advise(bench, after)
    left = ["an order"] * len(again["advice"]) + ["a split"] * len(again["splits"])
    sizes = " + ".join(str(it["size"]) for it in proposal.get("parts") or [proposal["after"]])
    print_row(f"`{source.name}`", "split" if "parts" in proposal else "order",
              f"{proposal['before']['size']} to {sizes}", f"{old:.2f} s", f"{new:.2f} s",
              f"{predicted:.0f}%", f"{gain:.0f}%", f"{gain / predicted:.2f}",
              ", ".join(left) or "none")


def run(bench: Bench) -> None:
    """The arguments name workloads; without any, all are run."""
    print_heading("Advice", "Workload", "Advice", "Size", "Before", "After", "Predicted", "Gained",
                  "Ratio", "Advice after")
    for source in sorted((WORKLOADS / "advice").iterdir()):
        if source.suffix == ".h" or (bench.arguments and source.stem not in bench.arguments):
            continue
        before = build(bench, source, "before")
        report = advise(bench, before)
        for proposal in report["advice"] + report["splits"]:
            score(bench, source, before, proposal)
        if not report["advice"] + report["splits"]:
            print_row(f"`{source.name}`", "none", *[""] * 7)
