"""Writing lines as Markdown, Discord messages or BBCode. What users wrote cannot format, link or ping."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from bannerman.render.lines import Line, Run
from bannerman.text.characters import REPORT_MARK, printable

DISCORD_LIMIT = 2000
_ROOM_FOR_NUMBER = 30
# Escaping can double a piece, and Discord counts some characters as two.
_LONGEST_PIECE = 400
_BREAK = "\u200b"
_MARKDOWN = {"strong": ("**", "**"), "struck": ("~~", "~~")}
_BBCODE = {
    "strong": ("[b]", "[/b]"),
    "struck": ("[s]", "[/s]"),
    "dim": ("[color=gray]", "[/color]"),
    "good": ("[color=green]", "[/color]"),
    "bad": ("[color=red]", "[/color]"),
}


def _defuse(text: str) -> str:
    """Break mentions and bare links with an invisible space, as they act even where markup is escaped."""
    return re.sub(
        r"@|:(?=//)|(?i:www)(?=\.)|(?<=\w)\.(?=[a-zA-Z]{2,}/)|<(?=[\w/#!?:])",
        rf"\g<0>{_BREAK}",
        printable(text).replace("\n", " "),
    )


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\*_~`|\[\]<>#]|&(?=#?\w+;)|:(?=\w+:)", r"\\\g<0>", _defuse(text))


def _escape_bbcode(text: str) -> str:
    return re.sub(r"\[(?![\d-])", f"[{_BREAK}", _defuse(text))


def _dress(run: Run, escape: Callable[[str], str], styles: Mapping[str, tuple[str, str]]) -> str:
    """Escape a run and put its style's marks around it. They go inside any spaces at its ends, for Markdown."""
    core = run.text.strip()
    if run.style not in styles or not core:
        return escape(run.text)
    before, _, after = run.text.partition(core)
    return f"{before}{styles[run.style][0]}{escape(core)}{styles[run.style][1]}{after}"


def _runs(line: Line) -> list[Run]:
    """Return a line's cells as one list, divided by dots, as columns cannot line up in a proportional font."""
    cells = [cell for cell in line.cells if cell]
    flat = [run for index, cell in enumerate(cells) for run in ([Run(" · "), *cell] if index else cell)]
    return [Run("".join(run.text for run in flat))] if line.kind in ("title", "heading") else flat


def _markdown_line(line: Line, text: str, indent: int) -> str:
    text = re.sub(r"^(\d+)([.)])(?=\s|$)", r"\1\\\2", re.sub(r"^[-+=](?=[-+= ]|$)", r"\\\g<0>", text.strip()))
    if line.kind in ("title", "heading"):
        return f"{'##' if line.kind == 'title' else '###'} {text}"
    return f"{'  ' * indent}- {_marked(line, text)}" if line.depth else _marked(line, text)


def _marked(line: Line, text: str) -> str:
    """Start a line with two invisible spaces, so that it is not read as an order or a command if it is pasted.

    A `muster` line needs none, as a paste knows it by its first words.
    """
    return text if line.kind == "muster" and not text.startswith("…") else REPORT_MARK + text


def _with_indents(lines: Iterable[Line]) -> Iterator[tuple[Line, int]]:
    """Yield each line with its level in a list. Markdown takes an item for code if it skips a level."""
    depths: list[int] = []
    for line in lines:
        depths = [depth for depth in depths if depth < line.depth]
        yield line, len(depths)
        depths += [line.depth] if line.depth else []


def markdown(lines: Iterable[Line]) -> str:
    output: list[str] = []
    was_item = False
    for line, indent in _with_indents(lines):
        if output and not (was_item and line.depth):
            output.append("")
        output.append(
            _markdown_line(line, "".join(_dress(run, _escape_markdown, _MARKDOWN) for run in _runs(line)), indent)
        )
        was_item = bool(line.depth)
    return "".join(f"{text}\n" for text in output)


def discord(lines: Iterable[Line]) -> str:
    """Write lines as numbered parts that each fit a message, with a blank line between them."""
    parts = discord_parts(lines)
    return "\n".join(f"**Part {number}/{len(parts)}**\n{part}" for number, part in enumerate(parts, 1))


def discord_parts(lines: Iterable[Line]) -> list[str]:
    room = DISCORD_LIMIT - _ROOM_FOR_NUMBER
    texts = (
        _markdown_line(line, text, indent)
        for line, indent in _with_indents(lines)
        for text in _discord_line(line, room - 20)
    )
    return _pack((f"{text}\n" for text in texts if text), room)


def _discord_line(line: Line, room: int) -> list[str]:
    """Write a line, in several pieces if it is too long for a message. Each piece closes its own formatting."""
    runs = _runs(line)
    whole = "".join(_dress(run, _escape_markdown, _MARKDOWN) for run in runs)
    if _length(whole) <= room:
        return [whole]
    cut = re.compile(rf".{{1,{_LONGEST_PIECE}}}(?:\s|$)|.{{1,{_LONGEST_PIECE}}}", re.DOTALL)
    pieces = (Run(piece, run.style) for run in runs for piece in cut.findall(run.text))
    first, *rest = _pack((_dress(piece, _escape_markdown, _MARKDOWN) for piece in pieces), room)
    # Otherwise somebody's long speech could put what looks like a roll at the start of a line.
    return [first, *(f"… {piece}" for piece in rest)]


def _pack(pieces: Iterable[str], room: int) -> list[str]:
    """Join pieces into as few texts as have `room` for them, in order."""
    packs: list[list[str]] = []
    used = room
    for piece in pieces:
        if used + _length(piece) > room:
            packs.append([])
            used = 0
        packs[-1].append(piece)
        used += _length(piece)
    return ["".join(pack) for pack in packs]


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def bbcode(lines: Iterable[Line]) -> str:
    output: list[str] = []
    for line in lines:
        text = "".join(_dress(run, _escape_bbcode, _BBCODE) for run in _runs(line))
        if line.kind in ("title", "heading"):
            output += ([""] if output else []) + [f"[b][u]{text}[/u][/b]" if line.kind == "title" else f"[b]{text}[/b]"]
        else:
            # Forums close up ordinary spaces.
            output.append("\u00a0" * 3 * line.depth + _marked(line, text))
    return "".join(f"{text}\n" for text in output)
