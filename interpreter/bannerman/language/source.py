"""The user's text, and places in it."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from bannerman import limits
from bannerman.refusal import Mistake
from bannerman.text.characters import TO_PLAIN

LINE_END = re.compile("\r\n?|[\n\v\f\x85\u2028\u2029]")
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*m")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# Joiners carry meaning inside emoji and in some scripts, but never beside ASCII.
_INVISIBLE = re.compile(
    "[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
    "|(?<![^\x00-\x7f])[\u200c\u200d]+|[\u200c\u200d](?![^\x00-\x7f])"
)


def _cleaned(text: str) -> str:
    text = _COLOUR_CODE.sub("", text)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _HALF_CHARACTER.sub("\ufffd", text)))


class Source:
    """A script, or a piece of one.

    `text` is what the user wrote, less invisible characters, and `plain` is the same with ASCII punctuation.
    The parser reads `plain`. Lines and columns count in the text as it was written.
    """

    __slots__ = ("_written_lines", "dialect", "first_line", "folder", "message", "name", "plain", "text")

    def __init__(self, text: str, name: str, first_line: int = 1, folder: Path | None = None) -> None:
        written = LINE_END.sub("\n", text)
        self.text = _cleaned(written)
        self.plain = self.text if self.text.isascii() else self.text.translate(TO_PLAIN)
        self._written_lines = [] if written == self.text else written.split("\n")
        self.name = name
        self.first_line = first_line
        self.folder = folder
        self.message = 0
        """For a piece of a paste: the first line of its message."""
        self.dialect = ""
        """The dialect that the markup of that message calls for, if any."""

    def written_line(self, index: int) -> str:
        """Return a line with its invisible characters, or an empty string if the whole text has none."""
        return self._written_lines[index] if self._written_lines else ""

    def written_lines(self) -> list[str]:
        return self._written_lines or self.text.split("\n")

    def written_column(self, offset: int) -> int:
        """Return the column, from 1, at which the user wrote the character at this offset of `text`."""
        column = offset - self.text.rfind("\n", 0, offset)
        if not self._written_lines:
            return column
        line = self._written_lines[self.text.count("\n", 0, offset)]
        # Half a colour code would count as text.
        line = _COLOUR_CODE.sub(lambda code: "\u200b" * len(code[0]), line)
        return 1 + bisect_right(range(1, len(line) + 1), column - 1, key=lambda end: len(_cleaned(line[:end])))

    def whole(self) -> "Span":
        return Span(self, 0, len(self.text))


class Span(Struct, frozen=True):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def plain(self) -> str:
        return self.source.plain[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.first_line + self.source.text.count("\n", 0, self.start)

    @property
    def column(self) -> int:
        return self.source.written_column(self.start)

    @property
    def line_start(self) -> int:
        return self.source.text.rfind("\n", 0, self.start) + 1

    def part(self, start: int, end: int | None = None) -> "Span":
        return Span(self.source, self.start + start, self.end if end is None else self.start + end)

    def touches(self, offset: int) -> bool:
        """Return whether a cursor at this offset is inside it, or at either end."""
        return self.start <= offset <= self.end

    def stripped(self) -> "Span":
        plain = self.plain
        start = len(plain) - len(plain.lstrip())
        return self.part(start, max(start, len(plain.rstrip())))

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


def line_numbers(spans: Iterable[Span]) -> Iterator[int]:
    """Yield the line number of each span, counting on from the one before so that a long text is read once."""
    before, number = None, 0
    for span in spans:
        if before and before.source is span.source:
            number += span.source.text.count("\n", before.start, span.start)
        else:
            number = span.line
        before = span
        yield number


MOST_BYTES = 4 * limits.SCRIPT_CHARACTERS + 4
"""Enough to pass the limit on characters in any encoding, so that reading can stop there."""


def read_source(path: Path) -> Source:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        raise Mistake(f'there is no file "{path}"', "check its name, and the folder you are in") from None
    except OSError as error:
        raise Mistake(f'cannot read "{path}": {error.strerror}') from None
    except ValueError:
        raise Mistake(f'"{path}" cannot be the name of a file') from None
    return decode_source(data, str(path), path.parent)


def decode_source(data: bytes, name: str, folder: Path | None = None) -> Source:
    if len(data) > MOST_BYTES:
        raise Mistake(f'"{name}" is longer than the limit of {limits.SCRIPT_CHARACTERS:,} characters')
    try:
        return Source(data.decode(json.detect_encoding(data)), name, folder=folder)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        hint = "open it in a text editor and save it as plain text with the encoding UTF-8"
        raise Mistake(f'"{name}" is not UTF-8 text: line {line} has a byte that cannot be read', hint) from None


def is_a_roster(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def is_an_export(path: Path) -> bool:
    """Return whether it is named like a file of tables or macros from Foundry or Roll20."""
    return path.suffix.lower() in (".json", ".jsonl", ".db")


def is_data(path: Path) -> bool:
    """Return whether `import` reads it as something other than a script."""
    return is_a_roster(path) or is_an_export(path)
