"""Draw docs/repl.svg from the real prompt, docs/table.png from the real table, and docs/field.png from the README:

.venv/bin/python tools/picture.py, after start.py test.
"""

import asyncio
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
from web_browser import chat, chromium, shows, tap, unit  # noqa: E402
from web_table import Server  # noqa: E402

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


async def draw_table():
    sample = (ROOT / "interpreter/bannerman/apps/web/sample.war").read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "war"), sample) as server:
        async with chromium() as open_link:
            page = await open_link(server.links()["Alice"], {"width": 1290, "height": 740})
            server.client("Bob").say("flank North.1; ready")
            await chat(page, "dragon attack Lannister.3")
            await tap(page, "Ready")
            await shows(page, "#turn", "Round 2")
            server.client("Bob").say("/em counts [[2d6]] burnt wagons")
            await chat(page, "/r 4d6kh3 + 2 # scouts")
            await unit(page, "Caraxes").click()
            await page.wait_for_selector("#menu:has(.figured):not(:has([data-chance]:not(.figured)))", timeout=300_000)
            await page.screenshot(path=ROOT / "docs" / "table.png")


if __name__ == "__main__":
    asyncio.run(draw_table())
    draw_field()
    draw_prompt()
