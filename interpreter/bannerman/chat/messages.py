"""Cutting copied chat into messages, each with its speaker and the lines that they wrote."""

import re
from collections.abc import Callable

from msgspec import Struct

from bannerman.catalog import catalog
from bannerman.chat import wrapping
from bannerman.chat.headers import Sent, after_stamp, header_at, time_in
from bannerman.language.source import Source
from bannerman.text.characters import REPORT_MARK
from bannerman.text.names import fold

_FIRST_WORDS, _ORDER_WORDS = catalog().vocabulary.first_words, catalog().vocabulary.order_words
_SPEAKER = re.compile(r"(?![/!#\[])(?P<name>[^:{]{1,60}?)(?P<gm> \(GM\))?:(?:\s+|$|(?=[^\W\d][\w']*\s|/\w|!r|ready))")
_WHISPERED = re.compile(r"\((?:To (?P<to>[^)]{1,60})|From (?P<sender>[^)]{1,60}))\):\s*|To: (?P<alone>[^:]{1,60})$")
_HTML_BREAK = re.compile(r"</?(?:p|div|li|ul|ol|h[1-6])(?:\s[^<>]*)?>|<br\s*/?>", re.I)
_REGION = re.compile(r"(```(?:\w+$)?|\[/?(?:code|quote)(?:[= ][^\[\]]*)?\]|</?(?:pre|blockquote)(?:\s[^<>]*)?>)", re.I)
# How a forum's quotation looks when it is copied from the page, and not from the editor.
_COPIED_QUOTE = re.compile(r"^.{1,60} said:((?:\n(?!.{1,60} said:$).*){1,50}?\n)Click to expand\.{3}$", re.M)
_QUOTES_TO_THE_END = re.compile(r">>> |(?:\{(?:Forwarded Message|Embed|Attachments|Reactions|Stickers)\}|Forwarded)$")
_PART_OF_A_REPORT = re.compile(r"(?:\*\*)?Part \d+/\d+(?:\*\*)?")
_MUSTER_IN_A_REPORT = re.compile(r"(?:Army|Unit|Commander|Dragon) (?:\*\*|\[b\])")
_CONDITION = re.compile(r"\b(?:if|when|unless|once|never|not|don'?t|in case|otherwise|else)\b", re.I)
TO_THE_GAME_MASTER = "GM"


class Line(Struct):
    number: int
    text: str
    fenced: bool = False
    quoted: bool = False
    """It repeats earlier words or is struck out, so it must not run."""
    whispered_to: str = ""


class Message(Struct):
    speaker: str
    """The name that it stands under, if any."""
    lines: list[Line] = []
    sent: Sent | None = None


def split_messages(source: Source, is_speaker: Callable[[str], bool | None]) -> list[Message]:
    """`is_speaker` says whether the words before a colon are somebody's name, or None if the game cannot tell."""
    lines = _COPIED_QUOTE.sub(r"[quote]\1[/quote]", source.text).split("\n")
    headers = {
        place: name for place in range(len(lines)) if (name := header_at(lines, place, _ORDER_WORDS)) is not None
    }
    cutter = _Cutter(is_speaker, _names_before_orders(lines))
    for place, line in enumerate(wrapping.with_marks_closed(lines, headers)):
        if place in headers and not cutter.fenced:
            cutter.take_header(headers[place], time_in(" ".join(lines[place : place + 3])))
        else:
            cutter.take_line(place + 1, line, is_marked=REPORT_MARK in source.written_line(place)[:80])
    return [message for message in cutter.messages if message.lines]


def _names_before_orders(lines: list[str]) -> set[str]:
    """Roll20's speakers, as far as they can be told from the label of a roll."""
    matches = (_SPEAKER.match(line) for line in lines)
    return {fold(found["name"]) for found in matches if found and not found.string.startswith("[[", found.end())}


class _Cutter:
    def __init__(self, is_speaker: Callable[[str], bool | None], speakers: set[str]) -> None:
        self.messages = [Message("")]
        self.fenced = False
        self._is_speaker, self._speakers = is_speaker, speakers
        self._quotes = 0
        self._under_a_header = self._quoting_to_the_end = self._in_a_report = False
        self._whispering_to = ""

    def take_header(self, name: str, sent: Sent | None) -> None:
        """A header inside a quotation is part of it."""
        if not self._quotes:
            self._begin(name or self.messages[-1].speaker)
            self.messages[-1].sent = sent
        self._under_a_header = True

    def _begin(self, speaker: str) -> None:
        self.messages.append(Message(speaker))
        self._quoting_to_the_end, self._in_a_report, self._whispering_to = False, False, ""

    def take_line(self, number: int, text: str, *, is_marked: bool) -> None:
        # A part of a report has no blank line, and only a marked line of it starts with a small letter or a slash.
        self._in_a_report &= bool(text.strip()) and (is_marked or not re.match("[a-z/!`]", text))
        self._in_a_report |= not self.fenced and bool(_PART_OF_A_REPORT.fullmatch(text.strip()))
        if is_marked or self._in_a_report or _MUSTER_IN_A_REPORT.match(text):
            self._add(Line(number, wrapping.without_markup(text), quoted=True))
            return
        for piece in _HTML_BREAK.split(text):
            self._take_piece(number, piece)

    def _take_piece(self, number: int, text: str) -> None:
        quoted, whispered_to = False, ""
        if not self.fenced:
            text, whispered_to = self._after_the_speaker(wrapping.without_entities(text).strip())
            self._quoting_to_the_end |= bool(_QUOTES_TO_THE_END.match(text))
            quoted = self._quoting_to_the_end or text.startswith(">")
            text = text.lstrip("> ") if quoted else text
        whispered_to = whispered_to or self._whispering_to
        for index, piece in enumerate(_REGION.split(text)):
            if index % 2:
                self._enter(number, piece, quoted=quoted)
            elif self.fenced:
                self._add(Line(number, wrapping.without_tags(piece), True, quoted, whispered_to))
            else:
                standing, struck = wrapping.split_struck(piece)
                self._add(Line(number, wrapping.without_markup(struck), quoted=True))
                cleaned = wrapping.without_markup(standing)
                # Markup may have hidden a name from the first look.
                cleaned = self._after_the_speaker(cleaned)[0] if cleaned != standing and not quoted else cleaned
                self._add(Line(number, cleaned, False, quoted, whispered_to))

    def _add(self, line: Line) -> None:
        line.quoted |= self._quotes > 0
        self.messages[-1].lines += [line] if line.text else []

    def _enter(self, number: int, mark: str, *, quoted: bool) -> None:
        closes = mark[1] == "/"
        if quoted:
            return
        if mark.startswith("```"):
            self.fenced = not self.fenced
            # A word after the fence names a language, unless it is an order.
            if mark[3:].lower() in _FIRST_WORDS or not self.fenced:
                self._add(Line(number, mark[3:], self.fenced, False, self._whispering_to))
        elif re.match(r"./?(?:code|pre)", mark, re.I):
            self.fenced = not closes
        else:
            self._quotes = max(0, self._quotes + (-1 if closes else 1))

    def _after_the_speaker(self, text: str) -> tuple[str, str]:
        """The text without a name before it, and to whom it is whispered. Roll20 puts a name before each message."""
        stamped = after_stamp(text)
        text, has_names = (text, not self._under_a_header) if stamped is None else (stamped, True)
        if whisper := _WHISPERED.match(text):
            if has_names and not whisper["alone"] and not self._quotes:
                self._begin(whisper["sender"] or "")
            to, said = whisper["to"] or whisper["alone"] or TO_THE_GAME_MASTER, text[whisper.end() :]
            self._whispering_to = self._whispering_to if said else to
            return said, to
        found = _SPEAKER.match(text)
        if not found or not self._is_a_name(found):
            return text, ""
        said = text[found.end() :]
        if has_names and not self._quotes:
            self._begin(found["name"])
        # Under a header, a name before the text is only something that its writer typed.
        return said if has_names or found["gm"] or said.startswith(("/", "!")) else text, ""

    def _is_a_name(self, found: re.Match[str]) -> bool:
        name, said = found["name"], found.string[found.end() :]
        if (known := bool(found["gm"]) or self._is_speaker(name)) is not None:
            return known
        words = name.split()
        if not words or is_record(found.string) or re.match(r"[>*_`|~<-]", name) or _CONDITION.search(name):
            return False
        if said.startswith("[[") and fold(name) not in self._speakers:
            return False
        like_a_name = len(words) < (3 if said else 2) or all(
            not word[0].islower() or word in ("of", "the") for word in words
        )
        return like_a_name and not _starts_a_statement(words, said)


def _starts_a_statement(words: list[str], said: str) -> bool:
    """`Army Stark: 3000 men` and `Retreat: Stark` do; `Dragon Queen: hello` and `Army Guy: round` do not."""
    first, *rest = (word.lower() for word in words)
    if first not in _FIRST_WORDS or said.startswith(("/", "!")):
        return False
    if first in ("army", "commander"):
        return said.partition(" ")[0].lower() not in _ORDER_WORDS
    return (
        not rest or first in ("unit", "orders", "rule", "race", "round", "as") or "joins" in rest or words[0].islower()
    )


def is_record(text: str) -> bool:
    """A result that a bot has already posted."""
    start = r"(?:Result|Total)s?:(?!\s*\[\[)|rolling\s+[\d({d]|Rolling \d+ iterations|\d+ successes\b"
    return bool(re.match(start, text, re.I))
