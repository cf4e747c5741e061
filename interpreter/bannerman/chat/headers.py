"""Finding the lines that begin a message: a name, with only a date, a time or punctuation around it.

Such a line may also be something that a writer typed. So one that could be either is judged by its shape, which is
the order of its parts and the punctuation between them.
"""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from bannerman.catalog import catalog
from bannerman.chat.speakers import NOBODY, IsSpeaker, is_like_a_name, without_tag
from bannerman.chat.stamps import AGO, DATE, DAY, TIME, WHEN, WHEN_IN_ANY_LANGUAGE, Sent, time_in

_ORDER_WORDS = catalog().vocabulary.order_words
_GAP = r"[\s,|·•~*_>»—–-]{0,6}"
_EMOJI_CODE = r"(?::[\w+-]{1,40}:)"
_NAME = r"(?P<name>(?:(?!\s#|:\s).){1,80}?)"
_STAMP_FIRST = re.compile(
    rf"(?P<open>\[)(?P<bracketed>{WHEN}|{WHEN_IN_ANY_LANGUAGE})\](?P<gap>{_GAP})"
    rf"|(?P<foreign>(?={DATE}){WHEN_IN_ANY_LANGUAGE}) - (?:~\s)?"
    rf"|[(<]?(?P<bare>{WHEN})(?![\d:])[)>]?(?P<bare_gap>{_GAP})"
)
_NAME_AFTER_A_STAMP = re.compile(
    r"<[@+]?(?P<nick>[^<>]{1,60})>\s*|(?P<name>[^:]{1,80}?)[ *]*(?:[:：](?!//)|\t)(?:\*\*)?\s*"
)
_NAME_FIRST = re.compile(
    rf"(?![/!#>])[*_]*{_NAME}(?: ?{_EMOJI_CODE})?(?P<gap>{_GAP}[\s\[(]|(?=Today|Yesterday|\d\d/\d\d/))"
    rf"(?P<stamp>{WHEN}|(?!Now){AGO}|(?<=\[){WHEN_IN_ANY_LANGUAGE}(?=\]))"
    r"(?P<end>[\])]?(?:$|:(?:\s+|$))|[\])]\s+)"
)
# Discord's long dash is so rarely typed that any name may stand before it.
_DISCORD = re.compile(rf"(?![/!#>])(?:{_NAME}\s+)?(?:[—–]|-(?=\s*{DAY},?(?:\s+at)?\s+\d))\s*(?P<stamp>{WHEN})")
_DISCORD_IN_ANY_LANGUAGE = re.compile(rf"(?![/!#>])(?:{_NAME}\s+)?—\s*(?P<stamp>{WHEN_IN_ANY_LANGUAGE})")
# A name such as `!Zed` or `GM: Zed` makes the line look like a command, or like a message of its own.
_DISCORD_WITH_ANY_NAME = re.compile(
    rf"(?!> |#+ |/\w+ (?!—))(?P<name>.{{1,32}}?)\s+—\s*(?P<stamp>(?P<day>(?:Today|Yesterday) at |{DATE},? )?{TIME})"
)
_STAMP_ALONE = re.compile(rf"(?:{_EMOJI_CODE}|Posted|[^\w\s>]{{1,8}})?\s*(?P<stamp>{WHEN}|{AGO})\)?")
_NAME_IN_PUNCTUATION = re.compile(
    r"(?P<open>[<\[(]|\*\*?|> (?=.*:$)|)(?P<name>[^\W_][^<>\[\]()*|:]{0,59}?)"
    r"(?P<close>(?:[>\])]|\*\*?):?(?:\s+|$)|\s[|»>—–-]\s+|:?$)"
)
_BADGE = re.compile(r"APP|BOT|OP|Verified App|(?:New|Active|Well-known|Staff) member|Member|Moderator|Administrator")
_ROLE_ICON = "Role icon, "
_RULE = re.compile(r"[-—_=]{3,}")
_HAS_A_STAMP = re.compile(r"\d ?[:./h-] ?\d|\d{4}| ago|[Nn]ow$|^Posted ")
_LONGEST_HEADER = 200
_NAME_ABOVE_STAMP = "name above stamp"


class Header(Struct):
    """The start of a message, with its writer and its time."""

    name: str
    """If it is empty, the previous writer goes on."""
    sent: Sent | None = None
    said: str = ""
    """The words that follow the header on its line."""
    shape: str = ""
    is_sure: bool = False
    """Whether its shape proves it a header even if the name is unknown, as nobody would type it."""
    lines: int = 1

    @property
    def is_stamped(self) -> bool:
        """Whether it says when it was sent, if only by a date or as `5m ago`."""
        return bool(self.sent) or "stamp" in self.shape


def find_headers(
    lines: list[str], is_speaker: IsSpeaker, *, first_colon: int | None, is_copied: bool
) -> dict[int, Header]:
    """Return the headers by the place of their first line. `first_colon` is where a known `Name:` first stands."""
    found = dict(_stamped(lines, is_speaker))
    has_stamps = any(each.is_stamped and (each.is_sure or is_speaker(each.name)) for each in found.values())
    if is_copied and first_colon is None and not has_stamps:
        found = dict(_unstamped(lines)) | found
    shapes = Counter(each.shape for each in found.values())
    trusted = {
        place: each
        for place, each in sorted(found.items())
        if each.is_sure or is_speaker(each.name) or (is_copied and not place and _opens_a_copy(each, shapes))
    }
    known_shapes = {each.shape for each in trusted.values()}
    usual_shapes = {each.shape for each in trusted.values() if each.is_sure}
    first = next((place for place, each in trusted.items() if each.name), None)
    if first is not None and (first_colon is None or first < first_colon):
        usual_shapes.add(trusted[first].shape)
    headers = {}
    for place, header in found.items():
        if not (header.is_sure or header.said or is_speaker(header.name)):
            # It may be talk after all, so its words are kept.
            header.said = lines[place]
        if place in trusted and header.shape in usual_shapes:
            headers[place] = header
        elif place in trusted:
            # "Omar, 19:30" among headers of another shape may be Omar's, or may be addressed to him.
            headers[place] = Header(NOBODY, said=lines[place])
        elif header.shape in known_shapes and _may_be_a_stranger(header, is_speaker):
            headers[place] = header
    return headers | dict(_names_alone(lines, headers, is_speaker)) if _NAME_ABOVE_STAMP in usual_shapes else headers


def _names_alone(lines: list[str], headers: dict[int, Header], is_speaker: IsSpeaker) -> Iterator[tuple[int, Header]]:
    """Yield a doubtful header for each player's name on a line of its own, as a time in an unknown form may follow."""
    covered = {place + offset for place, each in headers.items() for offset in range(each.lines)}
    for place, line in enumerate(map(str.strip, lines)):
        if place not in covered and 0 < len(line) < _LONGEST_HEADER and is_speaker(line):
            yield place, Header(NOBODY, said=line)


def _opens_a_copy(first: Header, shapes: Counter[str]) -> bool:
    """Return whether the first line is a header, though its name is unknown. A lone `Game Night 7:30` is not."""
    is_plain = first.shape in ("name stamp", "stampname") or not first.sent
    is_named = is_like_a_name(first.name) and first.shape != "discord"
    return first.is_stamped and is_named and (shapes[first.shape] > 1 or not is_plain)


def _may_be_a_stranger(header: Header, is_speaker: IsSpeaker) -> bool:
    if header.name.partition(" ")[0].lower() in _ORDER_WORDS and not (header.sent and header.name[0].isupper()):
        return False
    if header.sent and header.lines == 1:
        return True
    is_a_line_of_talk = header.shape == " $" and not header.name.istitle()
    return is_like_a_name(header.name) and not is_a_line_of_talk and is_speaker(header.name) is None


def _stamped(lines: list[str], is_speaker: IsSpeaker) -> Iterator[tuple[int, Header]]:
    """Yield each header that has a date or a time, with the place of its first line."""
    place = 0
    while place < len(lines):
        line, *after = (each.strip() for each in lines[place : place + 3])
        header = _below_its_stamp(line, after) or _on_one_line(line, is_speaker) or _above_its_stamp(line, after)
        if header:
            header.name = without_tag(header.name, is_speaker)
            yield place, header
        place += header.lines if header else 1


def _on_one_line(line: str, is_speaker: IsSpeaker) -> Header | None:
    if _RULE.fullmatch(line):
        return Header("", shape="rule", is_sure=True)
    if not _HAS_A_STAMP.search(line, endpos=_LONGEST_HEADER):
        return None
    header = _after_a_stamp(line, is_speaker) or _discord_header(line) or _before_a_stamp(line, is_speaker)
    if not header and (found := _DISCORD_WITH_ANY_NAME.fullmatch(line)) and (found["day"] or ": " not in line):
        return Header(found["name"], time_in(found["stamp"]), shape="discord")
    return header


def _after_a_stamp(line: str, is_speaker: IsSpeaker) -> Header | None:
    """Read `[19:10] Ines`, or `02/05/2026, 19:10 - Ines: hold`."""
    if not (stamp := _STAMP_FIRST.match(line[:_LONGEST_HEADER])):
        return None
    sent, rest = time_in(stamp["bracketed"] or stamp["foreign"] or stamp["bare"]), line[stamp.end() :]
    shape = f"{stamp['open'] or ''}stamp{(stamp['gap'] or stamp['bare_gap'] or '').strip()}name"
    is_sure = bool(stamp["open"] or stamp["foreign"])
    if named := _NAME_AFTER_A_STAMP.match(rest):
        is_sure |= bool(sent and sent.date)
        return Header(named["nick"] or named["name"], sent, rest[named.end() :], f"{shape}:", is_sure)
    name = rest.removesuffix(" (pinned)")
    if is_sure and name and not (is_speaker(name) or is_like_a_name(name)):
        return Header(NOBODY, sent, rest, shape, is_sure)
    return Header(name, sent, "", shape, is_sure) if name or is_sure else None


def _discord_header(line: str) -> Header | None:
    """Read `Tom — um 7:30`, but not `retreat Stark — by 7:30`."""
    if len(line) > _LONGEST_HEADER:
        return None
    found = _DISCORD.fullmatch(line)
    if not found and "—" in line and line.partition(" ")[0] not in _ORDER_WORDS:
        found = _DISCORD_IN_ANY_LANGUAGE.fullmatch(line)
    return Header(found["name"] or "", time_in(found["stamp"]), shape="discord", is_sure=True) if found else None


def _before_a_stamp(line: str, is_speaker: IsSpeaker) -> Header | None:
    """Read `Ines, [02.05.2026 19:10]`, or `Ines (19:10): hold`."""
    if not (found := _NAME_FIRST.match(line[:_LONGEST_HEADER])):
        return None
    sent, gap = time_in(found["stamp"]), "".join(found["gap"].split()) or " " * bool(found["gap"])
    is_sure = bool(sent and sent.date and (gap.endswith("[") or is_speaker(found["name"])))
    return Header(found["name"], sent, line[found.end() :], f"name{gap}stamp{found['end'].strip()}", is_sure)


def _below_its_stamp(line: str, after: list[str]) -> Header | None:
    """Read a time, a name and a colon on a line each, as Discord's compact view is copied."""
    stamp = _STAMP_FIRST.fullmatch(line[:_LONGEST_HEADER]) if after[1:] == [":"] else None
    return Header(after[0] or NOBODY, time_in(line), "", "stamp above name", True, 3) if stamp else None


def _above_its_stamp(name: str, after: list[str]) -> Header | None:
    """Read a name with the time on the next line. Discord and forums put a badge or a rank between them."""
    has_a_badge = bool(after and _BADGE.fullmatch(after[0]))
    below, lines = "".join(after[has_a_badge : has_a_badge + 1]), 2 + has_a_badge
    if not (name and _HAS_A_STAMP.search(below)) or max(len(name), len(below)) > _LONGEST_HEADER:
        return None
    header = _discord_header(below) if below.startswith(("—", "–", "-", _ROLE_ICON)) else None
    if header and (not header.name or header.name.startswith(_ROLE_ICON)):
        return Header(name, header.sent, "", header.shape, True, lines)
    stamp = _STAMP_ALONE.fullmatch(below)
    return Header(name, time_in(stamp["stamp"]), "", _NAME_ABOVE_STAMP, False, lines) if stamp else None


def _unstamped(lines: list[str]) -> Iterator[tuple[int, Header]]:
    """Yield what may be `<Ines> hold`, `Ines - hold` or a name by itself. speakers.py reads `Ines: hold`."""
    for place, line in enumerate(map(str.strip, lines)):
        if (found := _NAME_IN_PUNCTUATION.match(line)) and (found["open"] or found["close"] != ":"):
            shape = f"{found['open']} {found['close'].strip() or '$'}"
            yield place, Header(found["name"].strip(), None, line[found.end() :], shape)
