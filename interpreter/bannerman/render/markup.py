"""Markdown, Discord and BBCode. In each, whatever users wrote is made unable to format, link or ping."""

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
    """Mentions and bare links act even where markup is escaped, so they are broken by an invisible space."""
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
    """The marks go inside any spaces at the ends, where Markdown needs them."""
    core = run.text.strip()
    if run.style not in styles or not core:
        return escape(run.text)
    before, _, after = run.text.partition(core)
    return f"{before}{styles[run.style][0]}{escape(core)}{styles[run.style][1]}{after}"


def _runs(line: Line) -> list[Run]:
    """Columns cannot line up in a proportional font, so cells are divided by dots."""
    cells = [cell for cell in line.cells if cell]
    flat = [run for index, cell in enumerate(cells) for run in ([Run(" · "), *cell] if index else cell)]
    return [Run("".join(run.text for run in flat))] if line.kind in ("title", "heading") else flat


def _markdown_line(line: Line, text: str, indent: int) -> str:
    text = re.sub(r"^(\d+)([.)])(?=\s|$)", r"\1\\\2", re.sub(r"^[-+=](?=[-+= ]|$)", r"\\\g<0>", text.strip()))
    if line.kind in ("title", "heading"):
        return f"{'##' if line.kind == 'title' else '###'} {text}"
    return f"{'  ' * indent}- {_marked(line, text)}" if line.depth else _marked(line, text)


def _marked(line: Line, text: str) -> str:
    """The mark also keeps a message that starts with / or ! from being taken for a command."""
    return text if line.kind == "muster" and not text.startswith("…") else REPORT_MARK + text


def _with_indents(lines: Iterable[Line]) -> Iterator[tuple[Line, int]]:
    """A list item may be only one level deeper than the one before, or Markdown takes it for code."""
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
    """Numbered parts, divided by a blank line."""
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
    """One line, or several where it is too long for a message. Each piece closes its own formatting."""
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
