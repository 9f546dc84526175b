#!/usr/bin/python3
"""gcc's own record of what each memory operand is, and how prep's members compare with it.

As a command, it compiles one file with that record: operands.py gcc FLAG... -c SOURCE -o OBJECT
So it can be make's CC. The code and the DWARF stay as they are. With -dP, gcc puts each
instruction's RTL in a comment, where a memory operand has its source expression:

    (mem:DI (plus:DI (reg:DI 5 di) (const_int 8)) [1 node_4(D)->next+0 S8 A64])

The expressions go to a section that isn't loaded, each after its instruction's address.
"""

import re
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Iterator

SECTION = ".debug_oracle"
SEPARATOR = " || "
ATTRIBUTES = re.compile(r" \[-?\d+ (\S.*?) (?:S\d+ )?A\d+(?: AS\d+)?\]")
MEMBER = re.compile(r"(?:\.|->)([A-Za-z_]\w*)\b(?![.]\d)")


def with_record(assembly: Iterable[str]) -> Iterator[str]:
    rtl = ""
    for number, line in enumerate(assembly):
        comment = re.match(r"(?:#|//)([( ].*)", line)
        if comment and (comment[1][0] == "(" or rtl):
            rtl = ("" if comment[1][0] == "(" else rtl) + " " + comment[1].strip()
        elif rtl and re.match(r"\t[^.]", line):
            # Notes follow the pattern, and may name memory that the instruction doesn't touch.
            found = dict.fromkeys(ATTRIBUTES.findall(rtl.partition("(expr_list")[0]))
            text = re.sub(r'["\\]', "'", SEPARATOR.join(found))
            rtl = ""
            if text:
                yield (f'.Loperand{number}:\n.pushsection {SECTION},"",@progbits\n'
                       f'.quad .Loperand{number}\n.asciz "{text}"\n.popsection\n')
        yield line


def compile_with_record(command: list[str]) -> None:
    if "-c" not in command or "-o" not in command:
        subprocess.check_call(command)
        return
    at = command.index("-o")
    rest = [word for word in command[:at] + command[at + 2:] if word != "-c"]
    assembly = subprocess.check_output([*rest, "-S", "-dP", "-o", "-"], encoding="latin-1")
    subprocess.run([command[0], "-c", "-Wa,--gdwarf-5", "-x", "assembler", "-", "-o",
                    command[at + 1]], check=True, encoding="latin-1",
                   input="".join(with_record(assembly.splitlines(keepends=True))))


def read_record(program: Path) -> dict[int, str]:
    """The expressions by address. Empty if the program has none."""
    listing = subprocess.run(["readelf", "-SW", program], capture_output=True, text=True).stdout
    found = re.search(rf"{re.escape(SECTION)} +\S+ +\S+ +(\S+) +(\S+)", listing)
    if not found:
        return {}
    data = program.read_bytes()[int(found[1], 16):][:int(found[2], 16)]
    return {struct.unpack("<Q", address)[0]: text.decode("latin-1")
            for address, text in re.findall(rb"(.{8})([^\0]*)\0", data, re.DOTALL)}


def without_brackets(text: str) -> str:
    """Drops template arguments, indexes and the address in MEM[...], which have dots too."""
    while (shorter := re.sub(r"<[^<>]*(?<!-)>|\[[^\[\]]*\]|\([^()]*\)", "", text)) != text:
        text = shorter
    return text


def their_members(expression: str) -> list[str]:
    """Such as [u, next] for "p_3->u.next+0". D.123 is a base class or an anonymous member."""
    return MEMBER.findall(without_brackets(expression))


def our_members(label: str) -> list[str]:
    """Such as [u, next, key] for "struct node.u.{next+key}"."""
    return re.findall(r"\w+", without_brackets(label.partition(", via ")[0]).partition(".")[2])


@dataclass
class Difference:
    function: str
    address: str
    ours: str
    theirs: str


@dataclass
class Comparison:
    compared: int
    differences: list[Difference]


def agree(ours: list[str], theirs: list[str]) -> bool:
    """Either may go deeper, as where gcc copies a whole struct and prep names its first member."""
    return theirs[-1] in ours or ours[-1] in theirs


def compare(annotation: Any, program: Path) -> Comparison:
    """Takes each instruction for which both name a member, but for lists of a union's members."""
    record = read_record(program)
    result = Comparison(0, [])
    for function in annotation["functions"]:
        for instruction in function["instructions"] if function["dso"] == program.name else ():
            label = instruction.get("member", "")
            expressions = record.get(int(instruction["address"], 16), "")
            ours = our_members(label)
            theirs = list(filter(None, map(their_members, expressions.split(SEPARATOR))))
            if not ours or not theirs or "|" in label:
                continue
            result.compared += 1
            if not any(agree(ours, path) for path in theirs):
                result.differences.append(
                    Difference(function["name"], instruction["address"], label, expressions))
    return result


if __name__ == "__main__":
    try:
        compile_with_record(sys.argv[1:] or sys.exit(__doc__))
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
