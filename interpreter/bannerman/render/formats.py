"""Choosing a format, and what its readers may see."""

import re

from msgspec import json

from bannerman.event import Event
from bannerman.render import text
from bannerman.render.narration import Wording, narrate
from bannerman.text.english import listed

FORMATS = ("text", "markdown", "discord", "bbcode", "html", "json")
_STEERS_A_TERMINAL = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def render(wording: Wording, shown: list[Event], format: str, *, colour: bool = False, columns: int = 0) -> str:
    if format not in FORMATS:
        raise ValueError(f"the format must be {listed(FORMATS, 'or')}, not {format!r}")

    if format == "json":
        return _STEERS_A_TERMINAL.sub(
            lambda found: f"\\u{ord(found[0]):04x}", json.Encoder().encode_lines(shown).decode()
        )
    if format == "html":
        from bannerman.render import page

        return page.render(wording, shown)
    lines = (line for _, own_lines in narrate(wording, shown) for line in own_lines)
    if format == "text":
        return text.render(lines, colour=colour, columns=columns)
    from bannerman.render import markup

    return {"markdown": markup.markdown, "discord": markup.discord, "bbcode": markup.bbcode}[format](lines)
