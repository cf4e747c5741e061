"""Taking off what Discord, Foundry, Roll20 and forums wrap around a message."""

import html
import re
from collections.abc import Iterator

from msgspec import Struct

from bannerman.catalog import catalog
from bannerman.language.keywords import SPEECH_COMMANDS, any_of

_FIRST_WORDS, _ORDER_WORDS = catalog().vocabulary.first_words, catalog().vocabulary.order_words
_TIME = r"\d{1,2}[:.]\d{2}(?::\d{2})?(?:\s?[AaPp]\.?[Mm]\.?)?"
_DATE = r"(?:\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4}|(?:[A-Z][a-z]+,? ){1,2}\d{1,2},? \d{4}|\d{1,2} [A-Z][a-z]+ \d{4})"
_DAY = rf"(?:Today|Yesterday|{_DATE})"
_WHEN = rf"(?:{_DAY},?(?:\s+at)?\s+{_TIME}|{_TIME}|{_DATE})"
_DISCORD_HEADER = re.compile(
    rf"(?![/!#])(?:(?P<name>(?:(?!\s#|:\s).){{1,80}}?)\s+)?(?:[—–]|-(?=\s*{_DAY},?(?:\s+at)?\s+\d))\s*{_WHEN}"
)
_FOUNDRY_HEADER = re.compile(rf"\[{_WHEN}\]\s*(?P<rest>.*)")
_BADGE = re.compile(r"APP|BOT|OP|Verified App")
_RULE = re.compile(r"[-—_=]{3,}")
_SPEAKER = re.compile(r"(?![/!#\[])(?P<name>[^:{]{1,60}?)(?P<gm> \(GM\))?:(?:\s+|$)")
_WHISPERED = re.compile(r"\((?:To [^)]{1,60}|From (?P<sender>[^)]{1,60}))\):\s*")
_BULLET = re.compile(r"(?:[-*+•◦‣]|\d{1,3}[.)]|-#|#{1,3}(?= *[*_`/]))\s+|\[\*\]\s*")
_ESCAPE = re.compile(r"\\([*_~`|>\[\]()#.!-])")
_EMPHASIS = [
    re.compile(rf"(?<![\w)\]\\]){mark}(?=\S)((?:(?!\s{mark}\S).){{1,2000}}?)(?<=[^\s\\]){mark}(?![\w(\[])")
    for mark in (r"\*\*\*", r"\*\*", "__", r"\*(?!\*)", "_")
] + [re.compile(r"\|\|((?:[^|]|\|(?!\|))+)\|\|")]
_INLINE_CODE = re.compile(r"(?<!\\)`{1,2}([^`]+)`{1,2}")
_HTML_BREAK = re.compile(r"</?(?:p|div|li|ul|ol|h[1-6])(?:\s[^<>]*)?>|<br\s*/?>", re.I)
_HTML_TAG = re.compile(r"</?(?:span|strong|em|b|i|u|a|code|section)(?:\s[^<>]*)?>", re.I)
_ENTITY = re.compile(r"&(?:gt|lt|amp|quot|apos|nbsp|[lr][sd]quo|[nm]dash|minus|times|[lg]e|#x27|#0?39|#160);")
_STYLE_TAG = re.compile(r"\[(/?)(b|i|u|spoiler|color|size|font|center|list|indent|url|icode)(?:=[^\[\]]*)?\]", re.I)
_REGION = re.compile(
    r"(```(?:\w+$)?|\[/?(?:code|quote|s)(?:[= ][^\[\]]*)?\]|</?(?:pre|blockquote)(?:\s[^<>]*)?>)", re.I
)
_SPEECH = re.compile(rf"# |/{any_of(SPEECH_COMMANDS)}\b", re.I)
_LONGEST_ORDER = 500
# How a forum's quotation looks when it is copied from the page, and not from the editor.
_COPIED_QUOTE = re.compile(r"^.{1,60} said:((?:\n(?!.{1,60} said:$).*){1,50}?\n)Click to expand\.{3}$", re.M)
_STRUCK = re.compile(r"~~[^~]+~~")


class Line(Struct):
    number: int
    text: str
    fenced: bool = False
    quoted: bool = False
    """It repeats earlier words or is struck out, so it must not run."""
    opens_message: bool = False
    speaker: str = ""


def unwrap(text: str) -> list[Line]:
    """The lines that people wrote."""
    return list(_Unwrapper().lines(_COPIED_QUOTE.sub(r"[quote]\1[/quote]", text).split("\n")))


class _Unwrapper:
    def __init__(self) -> None:
        self._fenced = False
        self._quotes = 0
        self._quoting_to_the_end = False
        self._new_message = True
        self._under_a_header = False
        self._speaker = ""

    def lines(self, raw: list[str]) -> Iterator[Line]:
        for index, line in enumerate(raw):
            if (name := self._header(raw, index)) is not None:
                # A header inside a quotation is part of it.
                self._speaker = name if name and not self._quotes else self._speaker
                self._quoting_to_the_end, self._new_message, self._under_a_header = False, True, True
                continue
            for piece in _HTML_BREAK.split(line):
                yield from self._regions(index + 1, piece)

    def _header(self, raw: list[str], index: int) -> str | None:
        """The name in a header, if this line is one. Discord writes a bot's on three lines: name, badge and time."""
        line, *after = (each.strip() for each in raw[index : index + 3])
        if self._fenced or len(line) > 200:
            return None
        if _RULE.fullmatch(line):
            return ""
        if discord := _DISCORD_HEADER.fullmatch(line):
            return discord["name"] or ""
        if (foundry := _FOUNDRY_HEADER.fullmatch(line)) and not re.search(r":\s", foundry["rest"]):
            return foundry["rest"]
        if after and _BADGE.fullmatch(after[0]):
            after.pop(0)
        lone_time = _DISCORD_HEADER.fullmatch(after[0]) if after and len(after[0]) < 60 else None
        if line and lone_time and not lone_time["name"]:
            return "" if _BADGE.fullmatch(line) else line
        return None

    def _regions(self, number: int, text: str) -> Iterator[Line]:
        quoted = False
        if not self._fenced:
            text = _ENTITY.sub(lambda found: html.unescape(found[0]), text).strip()
            stamped = bool(_FOUNDRY_HEADER.fullmatch(text))
            name, text = _split_speaker(text, names_likely=not self._under_a_header)
            # Under a header, a name before the text is only something that its writer typed.
            if name and (stamped or not self._under_a_header) and not self._quotes:
                self._speaker, self._new_message = name, self._new_message or name != self._speaker
            self._quoting_to_the_end |= text.startswith(">>> ")
            quoted = self._quoting_to_the_end or text.startswith(">")
            text = text.lstrip("> ") if quoted else text
        for index, piece in enumerate(_REGION.split(text)):
            if index % 2:
                yield from self._enter(number, piece, quoted)
            elif cleaned := _HTML_TAG.sub("", piece).strip() if self._fenced else _without_markup(piece):
                struck = not self._fenced and bool(_STRUCK.search(cleaned))
                yield Line(
                    number,
                    cleaned,
                    self._fenced,
                    quoted or struck or self._quotes > 0,
                    self._new_message,
                    self._speaker,
                )
                self._new_message = False

    def _enter(self, number: int, mark: str, quoted: bool) -> Iterator[Line]:
        closes = mark[1] == "/"
        if quoted:
            return
        if mark.startswith("```"):
            self._fenced = not self._fenced
            # A word after the fence names a language, unless it is an order.
            if mark[3:].lower() in _FIRST_WORDS or (mark[3:] and not self._fenced):
                yield Line(number, mark[3:], self._fenced, self._quotes > 0, False, self._speaker)
        elif re.match(r"./?(?:code|pre)", mark, re.I):
            self._fenced = not closes
        else:
            self._quotes = max(0, self._quotes + (-1 if closes else 1))


def _split_speaker(text: str, *, names_likely: bool) -> tuple[str, str]:
    """Roll20 puts a name before each message. Where messages have headers, such a word is more likely talk."""
    if stamped := _FOUNDRY_HEADER.fullmatch(text):
        text, names_likely = stamped["rest"], True
    if whispered := _WHISPERED.match(text):
        return whispered["sender"] or "", f"/gm {text[whispered.end() :]}" if text[whispered.end() :] else ""
    found = _SPEAKER.match(text)
    if not found or is_record(text):
        return "", text
    words, said = found["name"].split(), text[found.end() :]
    if found["gm"]:
        return found["name"], said
    like_a_name = len(words) == 1 or all(not word[0].islower() or word in ("of", "the") for word in words)
    if not like_a_name or re.match(r"[>*_`|~<-]", words[0]) or _starts_a_statement(words, said):
        return "", text
    return (found["name"], said) if names_likely or said.startswith(("/", "!")) else ("", text)


def _starts_a_statement(words: list[str], said: str) -> bool:
    """`Army Stark: 3000 men` and `Retreat: Stark` do; `Dragon Queen: hello` and `Army Guy: round` do not."""
    first, *rest = (word.lower() for word in words)
    if first not in _FIRST_WORDS or said.startswith(("/", "!")):
        return first == "when" and bool(rest)
    if first in ("army", "commander"):
        return said.partition(" ")[0].lower() not in _ORDER_WORDS
    return not rest or first in ("unit", "orders", "when", "rule", "race") or "joins" in rest


def _without_markup(text: str) -> str:
    text = _HTML_TAG.sub("", text.strip().removesuffix("(edited)"))
    text = _STYLE_TAG.sub("", text).strip()
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    # In speech or a comment, stars and underscores are the writer's own.
    for pattern in () if _SPEECH.match(text) else _EMPHASIS:
        text = pattern.sub(_unless_quoted, text)
    return _split_speaker(_ESCAPE.sub(r"\1", _INLINE_CODE.sub(r"\1", text)).strip(), names_likely=False)[1]


def _unless_quoted(found: re.Match[str]) -> str:
    before = found.string[max(0, found.start() - _LONGEST_ORDER) : found.start()]
    return found[0] if sum(map(before.count, '"“”')) % 2 else found[1]


def is_record(text: str) -> bool:
    """A result that a bot has already posted."""
    return bool(re.match(r"(?:Result|Total)s?:|rolling\s+[\d({d]|Rolling \d+ iterations|\d+ successes\b", text, re.I))
