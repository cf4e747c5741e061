"""Writing lines as plain text, for a terminal or a file."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest

from bannerman.render.lines import Line, Run
from bannerman.text.characters import printable, width

_ANSI = {"strong": "1", "good": "32", "bad": "31", "dim": "2", "struck": "2;9"}
_OUTCOME_COLUMN = 40
_WIDEST_COLUMN = 60
_GAP = 2


def render(lines: Iterable[Line], *, colour: bool = False, columns: int = 0) -> str:
    """Write lines with their columns aligned. With `columns`, long plain lines are folded to fit."""
    output: list[str] = []
    for _, group in groupby(lines, lambda line: (line.kind, line.depth)):
        block = list(group)
        widths = _widths(block)
        for line in block:
            if line.kind in ("title", "heading") and output:
                output.append("")
            output += _lay_out(line, widths, colour, columns)
    return "".join(f"{text}\n" for text in output)


def _widths(block: list[Line]) -> list[int]:
    if block[0].kind == "roll":
        longest = max(_width(line.cells[0]) if len(line.cells) > 1 else 0 for line in block)
        return [max(_OUTCOME_COLUMN - 2 * block[0].depth, longest)]
    columns = zip_longest(*(line.cells[:-1] for line in block), fillvalue=[])
    return [min(_WIDEST_COLUMN, max(map(_width, column))) for column in columns]


def _width(cell: list[Run]) -> int:
    return sum([width(run.text) for run in cell])


def _lay_out(line: Line, widths: list[int], colour: bool, columns: int) -> Iterator[str]:
    indent, heading = "  " * line.depth, line.kind in ("title", "heading")

    def paint(run: Run) -> str:
        code = _ANSI.get("strong" if heading else run.style) if colour else None
        text = printable(run.text).replace("\n", " ")
        return f"\x1b[{code}m{text}\x1b[0m" if code else text

    *leading, last = line.cells
    start = indent + "".join(
        "".join(map(paint, cell)) + " " * (max(0, room - _width(cell)) + _GAP)
        for cell, room in zip(leading, widths, strict=False)
    )
    used = len(indent) + sum(max(room, _width(cell)) + _GAP for cell, room in zip(leading, widths, strict=False))
    if len(last) == 1 and columns - used > 20 and used + _width(last) > columns:
        hanging = " " * (used + (0 if leading else 2))
        for index, piece in enumerate(
            textwrap.wrap(last[0].text, columns - len(hanging), break_long_words=False, break_on_hyphens=False)
        ):
            yield (hanging if index else start) + paint(Run(piece, last[0].style))
    else:
        yield start + "".join(map(paint, last)) if last else start.rstrip()
