"""The pieces of a message that are read as one: a line, a block, a code fence, or one statement of a script."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from bannerman.catalog import catalog
from bannerman.chat import commands, continuation
from bannerman.chat.commands import first_word
from bannerman.chat.messages import Line, Message, split_messages
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source, Span, line_numbers
from bannerman.language.speech import is_roll20
from bannerman.text.characters import REPORT_MARK

_parse = catalog().parser.parse


class Chunk(Struct):
    line: Line
    """The first."""
    source: Source
    statement: st.Statement | None = None
    """Where the whole paste is a script, it has been parsed already."""
    _parsed: st.Block | ScriptError | None = None

    @property
    def text(self) -> str:
        return self.statement.span.text if self.statement else self.source.text

    @property
    def span(self) -> Span:
        return self.statement.span if self.statement else self.source.whole()

    def parse(self) -> st.Block:
        """Return its statements, or raise its syntax error. It is parsed only once."""
        if self._parsed is None:
            try:
                self._parsed = (self.statement,) if self.statement else _parse(self.source)
            except ScriptError as error:
                self._parsed = error
        if isinstance(self._parsed, ScriptError):
            raise self._parsed
        return self._parsed

    def saying(self, text: str) -> "Chunk":
        """Return other text in the same place, no longer whispered."""
        source = Source(text, self.source.name, self.line.number, self.source.folder)
        source.message, source.dialect = self.source.message, self.source.dialect
        return Chunk(replace(self.line, whispered_to=""), source)


def script_chunks(source: Source, *, is_private: bool) -> list[Chunk] | None:
    """Text with no wrapping that parses whole is a script. In private, only a slash makes words public."""
    with suppress(ScriptError):
        statements = _parse(source)
        lines = source.text.split("\n")
        is_marked = any(REPORT_MARK in source.written_line(place) for place in range(len(lines)))
        # A roll or speech takes any text at all, so it is the one place where wrapping can parse.
        chat = [each for each in st.walk(statements) if isinstance(each, st.Chat)]
        if is_private and any(each.span.text[0] not in "/!" for each in chat):
            return None
        if not is_marked and all(map(_is_bare_chat, chat)) and all(commands.as_ours(each) == each for each in lines):
            numbers = line_numbers(each.span for each in statements)
            return [Chunk(Line(next(numbers), each.span.text), source, each) for each in statements]
    return None


def _is_bare_chat(statement: st.Chat) -> bool:
    """ "Me too" and "roll the dice" parse, but are talk."""
    text = statement.span.text.strip()
    if text[0].isalpha() and statement.command not in ("say", "ooc", "emote", "desc") and not re.search(r"\d", text):
        return False
    if re.match(r"roll \d+\.\d+", text, re.I):
        # That is how a roll of the report is quoted.
        return False
    found = split_messages(Source(text, ""), lambda name: False)
    return [line.text for message in found for line in message.lines] == [text]


def message_chunks(message: Message, paste: Source) -> Iterator[Chunk]:
    lines, start = message.lines, 0
    dialect = "roll20" if any(is_roll20(line.text) for line in lines if not line.quoted) else ""
    while start < len(lines):
        chunk = _chunk_at(lines, start)
        source = Source(_joined(chunk), paste.name, chunk[0].number, paste.folder)
        source.message, source.dialect = lines[0].number, dialect
        yield Chunk(chunk[0], source)
        start += len(chunk)


def _chunk_at(lines: list[Line], start: int) -> list[Line]:
    """A line, with the rest of its block or the lines that continue it."""
    first = lines[start]
    chunk, depth = [first], 0
    if first.quoted or not (first.fenced or continuation.may_be_code(first.text)):
        return chunk
    for index in range(start + 1, len(lines)):
        line, last = lines[index], chunk[-1].text
        depth += continuation.depth(last)
        goes_on = (first.fenced and line.fenced) or (first_word(line.text) == "else" and last.endswith("}"))
        goes_on |= len(chunk) > 1 and (depth > 0 or continuation.ends_with_a_comma(last))
        if line.quoted or not (goes_on or (len(chunk) == 1 and continuation.is_unfinished(last))):
            break
        chunk.append(line)
    return chunk


def _joined(chunk: list[Line]) -> str:
    """With its blank lines, so that errors have their true line numbers."""
    rest = ("\n" * max(1, line.number - before.number) + line.text for before, line in pairwise(chunk))
    return (chunk[0].text if chunk[0].fenced else commands.as_ours(chunk[0].text)) + "".join(rest)
