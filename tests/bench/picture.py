"""Usage: picture.py BUILD >man/browser.svg      Draws the browser as a real run shows it."""

import html
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from measure import MEMORY_EVENTS, WORKLOADS

COLUMNS = 92
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 10
PAPER, INK = "#1c2128", "#d8dee6"
COLOURS = {31: "#ff8a80", 32: "#7ee08a", 39: INK}
PROGRAMS = ("list_walk", "nested", "hash_probe")
# prep's options, the terminal's rows, the keys to press, and what the screen then shows.
SCENES = [
    (["--sort", "comm,sym", "--percent-limit", "3"], 13, ["E", "Down"], r" 2/\d+"),
    (["--data-type=particle"], 20, ["Home"], "energy"),
]


class Style(NamedTuple):
    colour: str = INK
    bold: bool = False
    reverse: bool = False


Row = list[tuple[str, Style]]


def restyle(style: Style, number: int) -> Style:
    if not number:
        return Style()
    return Style(COLOURS.get(number, style.colour), style.bold or number == 1,
                 style.reverse or number == 7)


def parse(capture: str) -> list[Row]:
    rows, style = [], Style()
    for line in capture.splitlines():
        row: Row = []
        for numbers, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", line):
            for number in re.findall(r"\d+", numbers):
                style = restyle(style, int(number))
            row += [(character, style) for character in text]
        rows.append(row + [(" ", row[-1][1] if row else Style())] * (COLUMNS - len(row)))
    return rows


def draw_row(row: Row, y: int) -> str:
    """Each phrase has its own place and width, so that columns line up in any font."""
    shapes, column = [], 0
    for style, cells in itertools.groupby(row, key=lambda cell: cell[1]):
        text = "".join(character for character, _ in cells)
        x = MARGIN + column * CELL_WIDTH
        if style.reverse:
            shapes.append(f'<rect x="{x:.1f}" y="{y}" width="{len(text) * CELL_WIDTH:.1f}" '
                          f'height="{CELL_HEIGHT - 1}" fill="{style.colour}"/>')
        weight = ' font-weight="bold"' if style.bold else ""
        for phrase in re.finditer(r"\S+( \S+)*", text):
            shapes.append(f'<text x="{x + phrase.start() * CELL_WIDTH:.1f}" y="{y + 13}" '
                          f'textLength="{len(phrase[0]) * CELL_WIDTH:.1f}" '
                          f'fill="{PAPER if style.reverse else style.colour}"{weight}>'
                          f'{html.escape(phrase[0])}</text>')
        column += len(text)
    return "".join(shapes)


def draw(rows: list[Row]) -> str:
    width, height = round(COLUMNS * CELL_WIDTH) + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="14" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">',
        f'<rect width="{width}" height="{height}" rx="6" fill="{PAPER}"/>',
        *(draw_row(row, MARGIN + number * CELL_HEIGHT) for number, row in enumerate(rows)),
        "</svg>",
    ])


def capture(command: list[str], rows: int, keys: list[str], shown: str) -> str:
    tmux = ["tmux", "-u", "-S", f"tmux{time.monotonic_ns()}", "-f", "/dev/null"]

    def wait_for(pattern: str) -> str:
        for _ in range(100):
            time.sleep(0.2)
            screen = subprocess.check_output([*tmux, "capture-pane", "-peN"], text=True)
            if re.search(pattern, screen):
                return screen
        sys.exit(f"the browser never showed {pattern}")

    subprocess.check_call([*tmux, "new-session", "-d", "-x", str(COLUMNS), "-y", str(rows),
                           "env", "-u", "NO_COLOR", *command])
    try:
        wait_for("help")
        subprocess.check_call([*tmux, "send-keys", *keys])
        return wait_for(shown)
    finally:
        subprocess.call([*tmux, "kill-server"])


def main() -> None:
    tools = Path(sys.argv[1]).resolve() / "bin"
    rows: list[Row] = []
    with tempfile.TemporaryDirectory(prefix="demo-", dir="/tmp") as folder:
        os.chdir(folder)
        for name in PROGRAMS:
            subprocess.check_call(["gcc", "-O2", "-g", WORKLOADS / f"{name}.c", "-o", name])
        script = "; ".join(f"./{name}" for name in PROGRAMS)
        subprocess.check_call([tools / "prec", "-e", f"{MEMORY_EVENTS}:u", "sh", "-c", script],
                              stdout=subprocess.DEVNULL)
        for options, height, keys, shown in SCENES:
            screen = capture([str(tools / "prep"), "--tui", *options], height, keys, shown)
            rows += [*parse(screen), []]
    print(draw(rows[:-1]))


if __name__ == "__main__":
    main()
