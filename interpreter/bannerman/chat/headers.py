"""The names and times that chat programs put before a message."""

import re

from msgspec import Struct

_TIME = r"\d{1,2}(?:[:.]| ?h ?)\d{2}(?::\d{2})?(?:\s?[AaPp]\.? ?[Mm]\.?)?"
_DATE = r"(?:\d{1,4}[/.-] ?\d{1,2}[/.-] ?\d{1,4}\.?|(?:[A-Z][a-z]+,? ){1,2}\d{1,2},? \d{4}|\d{1,2} [A-Z][a-z]+ \d{4})"
_DAY = rf"(?:Today|Yesterday|{_DATE})"
_WHEN = rf"(?:{_DAY},?(?:\s+at)?\s+{_TIME}|{_TIME}|{_DATE})"
_WORDS = r"(?:[^\W\d][^\s\d]{0,14} ?)"
# In any language: up to three words or a date, the time, perhaps a word, and perhaps the same again at length.
_ANY_WHEN = (
    rf"(?:{_DATE},? )?{_WORDS}{{0,3}}?{_TIME}(?: ?[^\W\d]{{1,5}}\.?)??(?:.{{0,45}}\d{{4}}.{{1,20}}?{_TIME}.{{0,5}})?"
)
_NAME = r"(?P<name>(?:(?!\s#|:\s).){1,80}?)"
_DISCORD = re.compile(rf"(?![/!#])(?:{_NAME}\s+)?(?:[—–]|-(?=\s*{_DAY},?(?:\s+at)?\s+\d))\s*{_WHEN}")
_DISCORD_IN_ANY_LANGUAGE = re.compile(rf"(?![/!#])(?:{_NAME}\s+)?—\s*{_ANY_WHEN}")
_STAMP = re.compile(rf"\[(?:{_WHEN}|{_ANY_WHEN})\]\s*")
_BADGE = re.compile(r"APP|BOT|OP|Verified App")
_RULE = re.compile(r"[-—_=]{3,}")
_LONGEST_HEADER = 200


_TIME_OF_DAY = re.compile(r"(\d{1,2}:\d\d(?::\d\d)?)(?:\s?([AP])\.? ?M\b)?", re.I)


class Sent(Struct, frozen=True):
    """When a message was sent, as its header has it."""

    time: str
    half_of_day: str
    """It is "a" for AM and "p" for PM, if the header says."""
    date: str
    """A word like "Today" is no date."""


def time_in(header: str) -> Sent | None:
    if not (time := _TIME_OF_DAY.search(header, endpos=3 * _LONGEST_HEADER)):
        return None
    date = re.search(_DATE, header[: time.start()])
    return Sent(time[1], (time[2] or "").lower(), date[0] if date else "")


def header_at(lines: list[str], place: int, order_words: frozenset[str]) -> str | None:
    """The name in a header, if this line is one. Discord writes a bot's on three lines: name, badge and time."""
    line, *after = (each.strip() for each in lines[place : place + 3])
    if len(line) > _LONGEST_HEADER:
        return None
    if _RULE.fullmatch(line):
        return ""
    if (name := _discord_name(line, order_words)) is not None:
        return name
    if (rest := after_stamp(line)) is not None and not re.search(r":\s", rest):
        return re.sub(r"#\d{4}$", "", rest.removesuffix(" (pinned)"))
    if after and _BADGE.fullmatch(after[0]):
        after.pop(0)
    if (
        line
        and after
        and after[0][:1] in "—–-"
        and len(after[0]) < _LONGEST_HEADER
        and _discord_name(after[0], order_words) == ""
    ):
        return "" if _BADGE.fullmatch(line) else line
    return None


def _discord_name(line: str, order_words: frozenset[str]) -> str | None:
    """ "retreat Stark — by 7:30" is no header, though "Tom — um 7:30" is."""
    found = _DISCORD.fullmatch(line)
    if not found and "—" in line and line.partition(" ")[0] not in order_words:
        found = _DISCORD_IN_ANY_LANGUAGE.fullmatch(line)
    return (found["name"] or "") if found else None


def after_stamp(line: str) -> str | None:
    """What follows the time in brackets that Foundry and chat exporters write."""
    found = _STAMP.match(line[:_LONGEST_HEADER])
    return line[found.end() :] if found else None
