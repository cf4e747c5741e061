"""Writing events in the format that was chosen."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from msgspec import json

from bannerman.event import Event
from bannerman.render import text
from bannerman.render.lines import Line
from bannerman.render.narration import Wording, lines_of
from bannerman.text.english import listed

BRIEF_FORMATS = ("text", "markdown", "discord", "bbcode")
FORMATS = (*BRIEF_FORMATS, "html", "json")
PNG = "png"
"""The one format that is not text. `raster.to_png` writes it."""
_STEERS_A_TERMINAL = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def render(
    wording: Wording, shown: list[Event], format: str, *, brief: bool = False, colour: bool = False, columns: int = 0
) -> str:
    """Write a report of events that have already been chosen for its reader."""
    if format not in FORMATS:
        raise ValueError(f"the format must be {listed(FORMATS, 'or')}, not {format!r}")
    if brief and format not in BRIEF_FORMATS:
        raise ValueError(f"a brief report is {listed(BRIEF_FORMATS, 'or')}, not {format}")
    if format == "json":
        return _STEERS_A_TERMINAL.sub(
            lambda found: f"\\u{ord(found[0]):04x}", json.Encoder().encode_lines(shown).decode()
        )
    if format == "html":
        from bannerman.render import page

        return page.render(wording, shown)
    if brief and format == "discord":
        return "\n".join(discord_messages(wording, shown, brief=True))
    lines = chain.from_iterable(_messages(wording, shown, brief=brief))
    if format == "text":
        return text.render(lines, colour=colour, columns=columns)
    from bannerman.render import markup

    return {"markdown": markup.markdown, "discord": markup.discord, "bbcode": markup.bbcode}[format](lines)


def discord_messages(wording: Wording, shown: list[Event], *, brief: bool) -> list[str]:
    """Return a report as messages that are each short enough for Discord."""
    from bannerman.render.markup import discord_parts

    return [part for message in _messages(wording, shown, brief=brief) for part in discord_parts(message)]


def _messages(wording: Wording, shown: list[Event], *, brief: bool) -> Sequence[Iterable[Line]]:
    if not brief:
        return [lines_of(wording, shown)]
    from bannerman.render.brief import messages
    from bannerman.render.markup import discord_parts

    return messages(wording, shown, lambda message: len(discord_parts(message)) == 1)
