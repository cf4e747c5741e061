"""What may come next in a half-typed statement, and what its parts are, according to the grammar."""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from bannerman.language.errors import ScriptError
from bannerman.language.parser import Reading, spellings
from bannerman.language.source import Source

_WORDS_BACK = 7
_WORD_START = re.compile(r'(?<![^\s,;:{}()=<>+*/\[-])(?=[^\s,;:{}()=<>+*/\[-]|$)|(?<=["\w])(?=\.[a-zA-Z_]*$)')
_NAMES = ("NAME", "TEXT", "REFERENCE", "SUB_UNIT", "BARE")
_COLOURS = {
    **dict.fromkeys(["NAME", "BARE", "SUB_UNIT", "WORD", "KEY"], "name"),
    **dict.fromkeys(["NUMBER", "INTEGER", "DICE", "ROLL"], "number"),
    **dict.fromkeys(["TEXT", "SPEECH", "MARKUP", "RAW"], "text"),
    **dict.fromkeys(["REFERENCE", "ATTRIBUTE"], "reference"),
    **dict.fromkeys(["ROLL_VERB", "AVRAE_VERB", "SPEECH_VERB", "FUNCTION"], "keyword"),
}


class Gap(Struct, frozen=True):
    """A place from which the rest of the text may be the beginning of one more piece."""

    partial: str
    keywords: list[str]
    terminals: set[str]
    tokens: list[tuple[str, str]]
    """The type and text of what the statement has so far."""

    @property
    def starts_statement(self) -> bool:
        return "ARMY" in self.terminals

    @property
    def words(self) -> list[str]:
        """The statement's keywords so far."""
        return [word for kind, _ in self.tokens if (word := spellings().get(kind, "")).isalpha()]

    @property
    def names(self) -> list[str]:
        """The names in the statement so far, each with its number."""
        names: list[str] = []
        for kind, text in self.tokens:
            if kind in _NAMES:
                names.append(names.pop() + text if kind == "SUB_UNIT" else text.strip('"'))
        return names

    @property
    def follows_a_name(self) -> bool:
        return bool(self.tokens) and self.tokens[-1][0] in _NAMES


def gaps(text: str) -> Iterator[Gap]:
    """A name may have several words, so each of the last few words might be where the piece began."""
    plain = Source(text, "").plain
    line_start = plain.rfind("\n") + 1
    if line_start and _read(plain[:line_start]) is None:
        plain, line_start = plain[line_start:], 0
    starts = [found.start() for found in _WORD_START.finditer(plain, line_start)]
    for start in starts[-_WORDS_BACK:]:
        before = plain[:start]
        if "#" not in re.sub('"[^"]*"', "", before[line_start:]) and (found := _read(before)):
            reading, tokens = found
            terminals = reading.expected()
            keywords = sorted({word for name in terminals if (word := spellings().get(name, "")).isalpha()})
            yield Gap(plain[start:], keywords, terminals, tokens)


def _read(text: str) -> tuple[Reading, list[tuple[str, str]]] | None:
    reading, tokens = Reading("script", Source(text, "")), list[tuple[str, str]]()
    with suppress(ScriptError):
        for token in reading.tokens():
            if reading.fits("SLASH"):
                tokens = []
            tokens.append((token.type, str(token)))
        if reading.stopped_at is None:
            return reading, [] if reading.fits("SLASH") else tokens
    return None


def colours(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and sort of each part that the grammar recognises."""
    source = Source(text, "")
    if len(source.text) != len(text):
        return
    with suppress(ScriptError):
        for token in Reading("script", source).tokens():
            sort = "keyword" if spellings().get(token.type, "").isalpha() else _COLOURS.get(token.type)
            if sort:
                yield token.start_pos or 0, token.end_pos or 0, sort
