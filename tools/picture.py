"""Draw docs/repl.svg from the real prompt, and docs/field.png from the README's orders:

.venv/bin/python tools/picture.py, after start.py test.
"""

import html
import sys
import tempfile
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))

import bannerman  # noqa: E402
from helpers import front_page_orders  # noqa: E402
from terminal import Terminal  # noqa: E402

COLUMNS, ROWS, CELL, LINE = 92, 25, 8.4, 18
INK, PAPER = "#d8d4ca", "#1b1916"
COLOURS = {
    "blue": "#84b8ec",
    "green": "#84cc8a",
    "red": "#f08c82",
    "magenta": "#d9a0e0",
    "cyan": "#7fd0d0",
    "black": "#000",
}
LINES = [
    "commander Robb: int +2, military",
    "army Stark: 4000 men, led by Robb",
    "army Lannister 3000",
    "deploy Stark vs Lannister",
]


def colour(name, default):
    return default if name == "default" else COLOURS.get(name, f"#{name}")


def shapes(screen):
    for row in range(ROWS):
        cells = [(column, screen.buffer[row][column]) for column in range(COLUMNS)]
        for (fg, bg, bold, reverse), run in groupby(
            cells, lambda cell: (cell[1].fg, cell[1].bg, cell[1].bold, cell[1].reverse)
        ):
            columns, characters = zip(*run, strict=True)
            ink, paper = (colour(fg, INK), colour(bg, PAPER))[:: -1 if reverse else 1]
            text, x, y = "".join(each.data for each in characters).rstrip(), 12 + columns[0] * CELL, 10 + row * LINE
            if paper != PAPER:
                yield f'<rect x="{x:.1f}" y="{y}" width="{len(columns) * CELL:.1f}" height="{LINE}" fill="{paper}"/>'
            if text:
                style = f'fill="{ink}" textLength="{len(text) * CELL:.1f}"' + (' font-weight="bold"' if bold else "")
                yield f'<text x="{x:.1f}" y="{y + 14}" {style}>{html.escape(text).replace(" ", "&#160;")}</text>'


def draw_field():
    session, _ = front_page_orders()
    (ROOT / "docs" / "field.png").write_bytes(bannerman.picture(session.run("round now")))


def draw_prompt():
    with tempfile.TemporaryDirectory() as home, Terminal(columns=COLUMNS, rows=ROWS, XDG_STATE_HOME=home) as repl:
        repl.wait_for_prompt()
        for line in LINES:
            repl.enter(line)
        repl.send("flank ")
        repl.wait_for("Lannister.3  1,000 men, morale 5")
        repl.wait_for("waiting for orders")
        body = "\n".join(shapes(repl.screen))
    size = f'width="{COLUMNS * CELL + 24:.0f}" height="{ROWS * LINE + 20}"'
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14"'
    background = f'<rect {size} rx="8" fill="{PAPER}"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>\n{background}\n{body}\n</svg>\n'
    (ROOT / "docs" / "repl.svg").write_text(svg, "utf-8")


if __name__ == "__main__":
    draw_field()
    draw_prompt()
