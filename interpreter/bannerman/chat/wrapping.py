"""Taking off the markup that Discord, Foundry, Roll20 and forums put around words."""

import html
import re
from collections.abc import Collection

from bannerman.language.keywords import SPEECH_COMMANDS, any_of

_BULLET = re.compile(r"(?:[-*+•◦‣]|\d{1,3}[.)]|-#|#{1,3}(?= *[*_`/]))\s+|\[\*\]\s*")
_ESCAPE = re.compile(r"\\([*_~`|>\[\]()#.!-])")
_EMPHASIS = [
    re.compile(rf"(?<![\w)\]\\]){mark}(?=\S)((?:(?!\s{mark}\S).){{1,2000}}?)(?<=[^\s\\]){mark}(?![\w(\[])")
    for mark in (r"\*\*\*", r"\*\*", "__", r"\*(?!\*)", "_")
] + [re.compile(r"\|\|((?:[^|]|\|(?!\|))+)\|\|")]
_INLINE_CODE = re.compile(r"(?<!\\)`{1,2}([^`]+)`{1,2}")
_ATTRIBUTE = r"""\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_HTML_TAG = re.compile(rf"</?(?:span|strong|em|b|i|u|a|code|section)(?:{_ATTRIBUTE})*\s*>", re.I)
_ENTITY = re.compile(r"&(?:gt|lt|amp|quot|apos|nbsp|[lr][sd]quo|[nm]dash|minus|times|[lg]e|#x27|#0?39|#160);")
_STYLE_TAG = re.compile(r"\[(/?)(b|i|u|spoiler|color|size|font|center|list|indent|url|icode)(?:=[^\[\]]*)?\]", re.I)
_SPEECH = re.compile(rf"# |/{any_of(SPEECH_COMMANDS)}\b", re.I)
_STRIKE_TAG = re.compile(r"\[/?(?:s|strike)\]|</?(?:s|del|strike)>", re.I)
# WhatsApp and Slack strike with one mark, which before a number means "about".
_STRUCK_WITH_ONE_MARK = re.compile(r"(?<![\w~])~(?![\s\d~])([^~]{1,2000})(?<!\s)~(?![\w~])")
_STRUCK = re.compile(r"~~((?:[^~]|~(?!~))+)~~")
_EDITED_WORDS = (
    "edited|modifié|bearbeitet|editado|modificato|bewerkt|edytowane|redigerad|redigeret|redigert|muokattu|upraveno|"
    "szerkesztve|editat|düzenlendi|изменено|змінено|редактирано|uređeno|redaguota|đã chỉnh sửa|"
    "編集済|已编辑|已編輯|수정됨"
)
# Discord has one word in round brackets, and WhatsApp a sentence in angled ones.
_EDITED = re.compile(
    rf"\((?:{_EDITED_WORDS})\)(?:[^()]{{0,60}}\d[:.h] ?\d\d[^()]{{0,8}})?$"
    rf"|<[^<>]{{0,40}}(?:{_EDITED_WORDS}|editó|editada)[^<>]{{0,20}}>$",
    re.I,
)
_MAY_HAVE_MARKUP = re.compile(r"[*_`|<\[(\\]|^\s*[-+•◦‣\d#]")
_LONGEST_ORDER = 500


def without_entities(text: str) -> str:
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text)


def without_tags(text: str) -> str:
    """Take off HTML tags, unless the text is speech or a comment, in which they are the writer's own."""
    return text.strip() if _SPEECH.match(text.lstrip()) else _HTML_TAG.sub("", text).strip()


def has_an_edit_mark(text: str) -> bool:
    return bool(_EDITED.search(text.rstrip()))


def without_markup(text: str) -> str:
    if not _MAY_HAVE_MARKUP.search(text):
        return text.strip()
    text = _STYLE_TAG.sub("", without_tags(_EDITED.sub("", text.strip()))).strip()
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    # In speech or a comment, stars and underscores are the writer's own.
    for pattern in () if _SPEECH.match(text) else _EMPHASIS:
        text = pattern.sub(_unless_quoted, text)
    return _ESCAPE.sub(r"\1", _INLINE_CODE.sub(r"\1", text)).strip()


def _unless_quoted(found: re.Match[str]) -> str:
    """Return emphasised words without their marks, unless they stand between quotation marks."""
    before = found.string[max(0, found.start() - _LONGEST_ORDER) : found.start()]
    return found[0] if sum(map(before.count, '"“”')) % 2 else found[1]


def split_struck(text: str) -> tuple[str, str]:
    """Return the text that stands, and the text that is struck out."""
    pieces = _STRUCK.split(text if _SPEECH.match(text) else _STRUCK_WITH_ONE_MARK.sub(r"~~\1~~", text))
    return "".join(pieces[::2]).strip(), " ".join(pieces[1::2]).strip()


def with_marks_closed(lines: list[str], starts: Collection[int]) -> list[str]:
    """Close and reopen striking, spoilers and bold at each line end. `starts` has the first line of each message."""
    lines = [_STRIKE_TAG.sub("~~", line) for line in lines]
    for mark in ("~~", "||", "**"):
        # A power such as 2**3 neither opens nor closes bold.
        opens, closes = (re.compile(rf"(?<!\S){re.escape(mark)}"), re.compile(rf"{re.escape(mark)}(?![\w(])"))
        start = None
        for place, line in enumerate(lines):
            start = None if place in starts else start
            if "```" in line:
                start = None
            elif line.count(mark) % 2 and start is None:
                start = place if mark == "~~" or opens.search(line) else None
            elif line.count(mark) % 2 and start is not None and (mark == "~~" or closes.search(line)):
                lines[start : place + 1] = _closed(lines[start : place + 1], mark)
                start = None
    return lines


def _closed(lines: list[str], mark: str) -> list[str]:
    first, *middle, last = lines
    if mark != "~~":
        return ["".join(first.rsplit(mark, 1)), *middle, last.replace(mark, "", 1)]
    return [f"{first} {mark}", *(f"{mark}{line.replace(mark, '')} {mark}" for line in middle), f"{mark} {last}"]
