"""Reading exports that say who wrote each message: DiscordChatExporter's CSV and JSON, and Roll20's archive."""

import csv
import io
import re
from collections.abc import Iterator
from html.parser import HTMLParser

import msgspec
from msgspec import Struct

from bannerman.chat.speakers import NOBODY, TO_THE_GAME_MASTER, WHISPERED, IsSpeaker
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source, Span

_COLUMNS = {"author", "date", "content"}
_MOST_ROWS_ABOVE_THE_HEADING = 8
_JSON_START = re.compile(r'\s*\{\s*"(?:guild|channel|messages)"\s*:')
_ROLL20_MESSAGE = re.compile(r"""<div\s[^<>]{0,200}class=["']message (?:general|emote|desc|rollresult|private)""")
_HOW_TO_MEND = "export the chat again, and paste the whole file"


class ExportEntry(Struct):
    """One message of an export."""

    line: int
    name: str
    stamp: str = ""
    text: str = ""
    whispered_to: str = ""
    is_on_one_line: bool = True
    """Whether its line breaks are escaped in the export."""


class _JsonAuthor(Struct):
    name: str
    nickname: str | None = None


class _JsonMessage(Struct):
    author: _JsonAuthor
    content: str
    timestamp: str = ""


class _JsonExport(Struct):
    messages: list[_JsonMessage]


def read_export(source: Source, is_speaker: IsSpeaker) -> list[ExportEntry] | None:
    """Return the messages of an export, or None if the text is not one."""
    # The invisible marks of our own reports are needed later.
    text = "\n".join(source.written_lines()).removeprefix("\ufeff")
    for line in text.split("\n", _MOST_ROWS_ABOVE_THE_HEADING + 1)[: _MOST_ROWS_ABOVE_THE_HEADING + 1]:
        for delimiter in ",;\t":
            if _COLUMNS.issubset(cell.strip(' "').lower() for cell in line.split(delimiter)):
                return list(_from_csv(source, text, delimiter))
    if _JSON_START.match(text):
        return list(_from_json(source, text, is_speaker))
    if text.lstrip().startswith("<") and _ROLL20_MESSAGE.search(text):
        return _from_roll20(source, text)
    return None


def _unreadable(source: Source, line: int, why: object) -> ScriptError:
    start = sum(len(each) + 1 for each in source.text.split("\n")[: line - 1])
    return ScriptError(f"this export cannot be read: {why}", Span(source, start, start + 1), _HOW_TO_MEND)


def _from_csv(source: Source, text: str, delimiter: str) -> Iterator[ExportEntry]:
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    columns, line = list[str](), 1
    try:
        for row in ([cell.strip() for cell in each] for each in rows):
            cells = dict(zip(columns, row, strict=False))
            if not columns and _COLUMNS.issubset(map(str.lower, row)):
                columns = [cell.lower() for cell in row]
            elif not columns:
                yield ExportEntry(line, NOBODY, text=" ".join(row))
            elif any(row[len(columns) :]) or (any(row) and not _COLUMNS.issubset(cells)):
                raise _unreadable(source, line, f"this row has {len(row)} cells, for {len(columns)} columns")
            elif any(row):
                yield ExportEntry(
                    line, cells["author"] or NOBODY, cells["date"], cells["content"], is_on_one_line=False
                )
            line = rows.line_num + 1
    except csv.Error as error:
        raise _unreadable(source, line, error) from None


def _from_json(source: Source, text: str, is_speaker: IsSpeaker) -> Iterator[ExportEntry]:
    try:
        export = msgspec.json.decode(text.encode(errors="replace"), type=_JsonExport)
    except (msgspec.DecodeError, RecursionError) as error:
        raise _unreadable(source, 1, f"it is not DiscordChatExporter's JSON ({error})") from None
    # The decoder keeps no places, so they are found by the key that only a message's own text follows.
    keys = re.finditer(r'"isPinned": ?\w+,\s*"content"' if '"isPinned"' in text else r'"content"\s*:', text)
    line, position = 1, 0
    for message in export.messages:
        if key := next(keys, None):
            line, position = line + text.count("\n", position, key.end()), key.end()
        # Anybody can take a nickname, so the account's name comes first.
        author = message.author
        name = author.name if is_speaker(author.name) else author.nickname or author.name
        yield ExportEntry(line, name or NOBODY, message.timestamp, message.content)


def _from_roll20(source: Source, text: str) -> list[ExportEntry]:
    archive = _Roll20Archive()
    try:
        archive.feed(f"{text}\n")
    except AssertionError as error:  # This is how html.parser refuses a declaration that it does not know.
        raise _unreadable(source, archive.getpos()[0], error) from None
    if archive.rawdata:
        raise _unreadable(source, archive.getpos()[0], "a tag or a comment is never closed")
    archive.finish()
    return archive.entries


class _Roll20Archive(HTMLParser):
    """A parser of the HTML of Roll20's chat archive.

    Each message is a `div`, which has a name only if its writer is not that of the message before.
    """

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[ExportEntry] = []
        self._depth = 0
        self._part = "text"
        self._pieces: dict[str, list[str]] = {}
        self._classes: list[str] = []
        self._line = 1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        classes = (dict(attrs).get("class") or "").split()
        if tag == "div" and "message" in classes:
            self.finish()
            self._depth, self._classes, self._line = 1, classes, self.getpos()[0]
        elif tag == "div" and self._depth:
            self._depth += 1
            self._classes += ["rollresult"] * any(each.startswith("sheet-rolltemplate") for each in classes)
        elif tag in ("script", "style", "title") or (tag == "span" and classes[:1] in (["by"], ["tstamp"])):
            self._part = classes[0] if tag == "span" else "hidden"
        elif tag in ("br", "p"):
            self._pieces.setdefault("text", []).append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("span", "script", "style", "title"):
            self._part = "text"
        elif tag == "div" and self._depth:
            self._depth -= 1
            if not self._depth:
                self.finish()

    def handle_data(self, data: str) -> None:
        if not (self._depth or self._pieces):
            self._line = self.getpos()[0]
        self._pieces.setdefault(self._part, []).append(re.sub(r"\s+", " ", data) if self._depth else data)

    def finish(self) -> None:
        """Keep what has been read as one message. Text outside any message is nobody's."""
        by, stamp, text = ("".join(self._pieces.get(part, ())).strip() for part in ("by", "tstamp", "text"))
        entry, classes = ExportEntry(self._line, NOBODY, stamp, text), self._classes
        self._pieces, self._classes = {}, []
        if whisper := WHISPERED.match(by):
            entry.name, entry.whispered_to = whisper["sender"] or "", whisper["to"] or TO_THE_GAME_MASTER
        elif by:
            entry.name = by.removesuffix(":") or NOBODY
        elif self.entries and not {"general", "private", "rollresult"}.isdisjoint(classes):
            before = self.entries[-1]
            entry.name, entry.stamp = before.name, stamp or before.stamp
            entry.whispered_to = before.whispered_to if "private" in classes else ""
        if "private" in classes:
            entry.whispered_to = entry.whispered_to or TO_THE_GAME_MASTER
        if "rollresult" in classes:
            entry.text = f">>> {text}"
        if text or classes:
            self.entries.append(entry)
