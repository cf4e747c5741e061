"""Splitting copied chat into messages, each with its speaker and the lines that they wrote."""

import re
from functools import cache

from msgspec import Struct

from bannerman.catalog import catalog
from bannerman.chat import continuation, wrapping
from bannerman.chat.exports import ExportEntry, read_export
from bannerman.chat.headers import Header, find_headers
from bannerman.chat.speakers import NOBODY, TO_THE_GAME_MASTER, WHISPERED, IsSpeaker, Speakers, without_tag
from bannerman.chat.stamps import Sent, time_in
from bannerman.language.source import Source
from bannerman.text.characters import REPORT_MARK

_FIRST_WORDS = catalog().vocabulary.first_words
_HTML_BREAK = re.compile(r"</?(?:p|div|li|ul|ol|h[1-6])(?:\s[^<>]*)?>|<br\s*/?>", re.I)
_REGION = re.compile(r"(```(?:\w+$)?|\[/?(?:code|quote)(?:[= ][^\[\]]*)?\]|</?(?:pre|blockquote)(?:\s[^<>]*)?>)", re.I)
_END_OF_A_QUOTE = re.compile(r"\[/quote\]|</blockquote>", re.I)
# How a forum's quotation looks when it is copied from the page, and not from the editor.
_COPIED_QUOTE = re.compile(r"^.{1,60} said:((?:\n(?!.{1,60} said:$).*){1,50}?\n)Click to expand\.{3}$", re.M)
_QUOTES_TO_THE_END = re.compile(
    r">>> |(?:\{(?:Forwarded Message|Embed|Attachments|Reactions|Stickers)\}|Forwarded|\[Forwarded from .*\])$"
)
_TALKS_TO_THEMSELVES = re.compile(r"/talktomyself(?: on| (?P<off>off))?", re.I)
_PART_OF_A_REPORT = re.compile(r"(?:\*\*)?Part \d+/\d+(?:\*\*)?")
_MUSTER_IN_A_REPORT = re.compile(r"(?:Army|Unit|Commander|Dragon) (?:\*\*|\[b\])")


class Line(Struct):
    """A line of a message, without its markup."""

    number: int
    text: str
    fenced: bool = False
    quoted: bool = False
    """Whether it repeats earlier words or is struck out, so that it must not run."""
    whispered_to: str = ""
    is_struck_out: bool = False


class Message(Struct):
    speaker: str
    """The name that it stands under, if any."""
    lines: list[Line] = []
    sent: Sent | None = None
    is_edited: bool = False
    is_named_in_its_line: bool = False
    """Whether it began with only `Name:`, which may also be a label."""


def split_messages(source: Source, is_speaker: IsSpeaker, *, is_copied: bool = True) -> list[Message]:
    """Split text into messages. Unless it `is_copied`, its sender is known, so a name alone is no header."""
    is_speaker = cache(is_speaker)
    if (entries := read_export(source, is_speaker)) is not None:
        messages = [_exported(entry, is_speaker) for entry in entries]
    else:
        messages = _copied(source, is_speaker, is_copied=is_copied)
    return [message for message in messages if message.lines]


def _exported(entry: ExportEntry, is_speaker: IsSpeaker) -> Message:
    builder, source = _MessageBuilder(None), Source(entry.text, "")
    builder.take_header(Header(without_tag(entry.name, is_speaker), time_in(entry.stamp[:100])), entry.whispered_to)
    for place, line in enumerate(wrapping.with_marks_closed(source.text.split("\n"), ())):
        builder.take_line(
            entry.line + (0 if entry.is_on_one_line else place), line, is_marked=_is_marked(source, place)
        )
    return builder.messages[-1]


def _copied(source: Source, is_speaker: IsSpeaker, *, is_copied: bool) -> list[Message]:
    lines = _COPIED_QUOTE.sub(r"[quote]\1[/quote]", source.text).split("\n")
    # A line of our own report names no writer, whatever it starts with.
    unmarked = ["" if source.written_line(at).startswith(REPORT_MARK) else line for at, line in enumerate(lines)]
    speakers = Speakers(unmarked, is_speaker)
    headers = find_headers(unmarked, is_speaker, first_colon=min(speakers.known, default=None), is_copied=is_copied)
    for place, header in headers.items():
        lines[place : place + header.lines] = [header.said, *[""] * (header.lines - 1)]
    has_only_names = bool(speakers.known) and not any(each.name for each in headers.values())
    sure_starts = {*headers, *speakers.known}
    starts = {*sure_starts, *speakers.likely} if has_only_names else sure_starts
    builder, fences_left = _MessageBuilder(speakers), sum(line.count("```") for line in lines)
    last_end_of_a_quote = max((at for at, line in enumerate(lines) if _END_OF_A_QUOTE.search(line)), default=-1)
    for place, line in enumerate(wrapping.with_marks_closed(lines, starts)):
        if place in sure_starts or (place in starts and not builder.open_brackets):
            builder.take_start(
                headers.get(place), fence_closes=fences_left % 2 == 1, quote_closes=place <= last_end_of_a_quote
            )
        builder.take_line(place + 1, line, is_marked=_is_marked(source, place))
        fences_left -= line.count("```")
    return builder.messages


def _is_marked(source: Source, place: int) -> bool:
    """Return whether a line has the invisible mark that our own posts carry."""
    return REPORT_MARK in source.written_line(place)[:120]


class _MessageBuilder:
    """Collects lines into messages, and tracks the fences, quotations and whispers that are open."""

    def __init__(self, speakers: Speakers | None) -> None:
        # An export has no `speakers`, as nothing in its text begins a message.
        self.messages = [Message("")]
        self._fenced = False
        self._speakers = speakers
        self._quotes = self.open_brackets = 0
        self._header: Header | None = None
        self._is_on_a_header = self._has_bare_names = self._quoting_to_the_end = self._in_a_report = False
        self._whispering_to = ""

    def take_start(self, header: Header | None, *, fence_closes: bool, quote_closes: bool) -> None:
        """Note that the next line has a header or a speaker. A fence or a quotation that is never closed ends here."""
        self._fenced &= fence_closes
        self._quotes *= quote_closes
        if header and not self._fenced:
            self.take_header(header)
        elif not self._quotes and (self._fenced or (self._has_bare_names and not self._header)):
            # The name may not be read, as in a log inside a fence. Even so, the last writer does not go on.
            self._begin(NOBODY)

    def take_header(self, header: Header, whispered_to: str = "") -> None:
        """Begin a message, unless the header stands inside a quotation."""
        if not self._quotes:
            self._begin(header.name or self.messages[-1].speaker)
            self.messages[-1].sent, self._whispering_to = header.sent, whispered_to
        if header.name:
            self._header, self._is_on_a_header = header, True

    def _begin(self, speaker: str) -> None:
        self.messages.append(Message(speaker))
        self._quoting_to_the_end, self._in_a_report, self._whispering_to = False, False, ""
        self.open_brackets = 0

    def take_line(self, number: int, text: str, *, is_marked: bool) -> None:
        # A part of a report has no blank line, and only a marked line of it starts with a small letter or a slash.
        self._in_a_report &= bool(text.strip()) and (is_marked or not re.match("[a-z/!`]", text))
        self._in_a_report |= not self._fenced and bool(_PART_OF_A_REPORT.fullmatch(text.strip()))
        if is_marked or self._in_a_report or _MUSTER_IN_A_REPORT.match(text):
            self._add(Line(number, wrapping.without_markup(text), quoted=True))
        else:
            for piece in _HTML_BREAK.split(text):
                self._take_piece(number, piece)
            self.messages[-1].is_edited |= wrapping.has_an_edit_mark(text)
        self._is_on_a_header = False

    def _take_piece(self, number: int, text: str) -> None:
        quoted, to = False, ""
        if not self._fenced:
            text, to = self._after_the_speaker(wrapping.without_entities(text).strip())
            self._quoting_to_the_end |= bool(_QUOTES_TO_THE_END.match(text))
            quoted = self._quoting_to_the_end or text.startswith(">")
            text = text.lstrip("> ") if quoted else text
        for index, piece in enumerate(_REGION.split(text)):
            if index % 2:
                self._enter(number, piece, quoted=quoted)
            elif self._fenced:
                self._add(Line(number, wrapping.without_tags(piece), True, quoted, to or self._whispering_to))
            else:
                standing, struck = wrapping.split_struck(piece)
                self._add(Line(number, wrapping.without_markup(struck), quoted=True, is_struck_out=True))
                cleaned = wrapping.without_markup(standing)
                # Markup may have hidden a name from the first look.
                if cleaned != standing and not quoted:
                    cleaned, marked_to = self._after_the_speaker(cleaned)
                    to = to or marked_to
                if switch := _TALKS_TO_THEMSELVES.fullmatch(cleaned):
                    self._whispering_to = ""
                self._add(Line(number, cleaned, False, quoted, to or self._whispering_to))
                if switch and not switch["off"]:
                    self._whispering_to = TO_THE_GAME_MASTER

    def _add(self, line: Line) -> None:
        line.quoted |= self._quotes > 0
        self.messages[-1].lines += [line] if line.text else []
        if not line.quoted and (self.open_brackets or continuation.is_unfinished(line.text)):
            self.open_brackets = max(0, self.open_brackets + continuation.depth(line.text))

    def _enter(self, number: int, mark: str, *, quoted: bool) -> None:
        """Open or close the code fence or the quotation that `mark` stands for."""
        closes = mark[1] == "/"
        if quoted:
            return
        if mark.startswith("```"):
            self._fenced = not self._fenced
            # A word after the fence names a language, unless it is an order.
            if mark[3:].lower() in _FIRST_WORDS or not self._fenced:
                self._add(Line(number, mark[3:], self._fenced, False, self._whispering_to))
        elif re.match(r"./?(?:code|pre)", mark, re.I):
            self._fenced = not closes
        else:
            self._quotes = max(0, self._quotes + (-1 if closes else 1))

    def _after_the_speaker(self, text: str) -> tuple[str, str]:
        """Return the text without a name or the mark of a whisper before it, and to whom that mark whispers it."""
        whisper = WHISPERED.match(text)
        if not whisper:
            text = self._after_the_name(text)
            whisper = WHISPERED.match(text)
        elif not (self._header or whisper["alone"] or self._quotes):
            self._begin(whisper["sender"] or "")
        if not whisper:
            return text, ""
        to, said = whisper["to"] or whisper["alone"] or TO_THE_GAME_MASTER, text[whisper.end() :]
        if not (said and self._header):
            # The next lines may be more of the whisper or may be orders, so only the game master gets them.
            self._whispering_to = TO_THE_GAME_MASTER if said else to
        return said, to

    def _after_the_name(self, text: str) -> str:
        speakers = self._speakers
        # Inside a statement, the words before a colon are a key or a row.
        if not (speakers and (found := speakers.at_the_start(text, only_known=self.open_brackets > 0))):
            return text
        said = text[found.end() :]
        if self._header:
            # Under a header a name is something that the writer typed, unless two programs' copies were joined.
            may_be_a_speaker = self._has_bare_names or found["tight"] or self._header.said
            is_another = speakers.is_known(found) and found["name"] != self.messages[-1].speaker
            if may_be_a_speaker and is_another and not (self._quotes or self._is_on_a_header):
                self._begin(NOBODY)
        elif not self._quotes:
            self._begin(speakers.name_in(found))
            self._has_bare_names = self.messages[-1].is_named_in_its_line = True
            self._whispering_to = TO_THE_GAME_MASTER if found["to_gm"] else ""
        return said if not self._header or found["gm"] or said.startswith(("/", "!")) else text
