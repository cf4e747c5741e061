"""Grouping the lines of a message into chunks, each of which is read as one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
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


class Chunk(Struct, dict=True):
    """A line, a block of several lines, a code fence, or one statement of a script."""

    line: Line
    """Its first line."""
    source: Source
    statement: st.Statement | None = None
    """Its statement, if the whole paste was parsed as a script."""

    @property
    def text(self) -> str:
        return self.statement.span.text if self.statement else self.source.text

    @property
    def span(self) -> Span:
        return self.statement.span if self.statement else self.source.whole()

    @cached_property
    def parsed(self) -> st.Block | ScriptError:
        """Its statements, or its syntax error."""
        try:
            return (self.statement,) if self.statement else _parse(self.source)
        except ScriptError as error:
            return error

    def parse(self) -> st.Block:
        """Return its statements, or raise its syntax error."""
        if isinstance(self.parsed, ScriptError):
            raise self.parsed
        return self.parsed

    def saying(self, text: str) -> "Chunk":
        """Return a chunk with other text at the same place, which is not whispered."""
        source = Source(text, self.source.name, self.line.number, self.source.folder)
        source.message, source.dialect = self.source.message, self.source.dialect
        return Chunk(replace(self.line, whispered_to=""), source)


def script_chunks(source: Source, *, is_private: bool) -> list[Chunk] | None:
    """Return a chunk for each statement if the text is a script, or None if it must be read as chat.

    A script parses whole and has no markup. In private text, its rolls and speech must also start with a slash.
    """
    with suppress(ScriptError):
        statements = _parse(source)
        lines = source.text.split("\n")
        is_marked = any(REPORT_MARK in source.written_line(place) for place in range(len(lines)))
        # A roll or speech takes any text at all, so it is the one place where wrapping can parse.
        chat = [each for each in st.walk(statements) if isinstance(each, st.Chat)]
        if is_private and any(each.span.text[0] not in "/!" for each in chat):
            return None
        is_in_our_syntax = all(commands.in_our_syntax(each) == each for each in lines)
        if is_in_our_syntax and not is_marked and all(map(_is_unwrapped_chat, chat)):
            numbers = line_numbers(each.span for each in statements)
            return [Chunk(Line(next(numbers), each.span.text), source, each) for each in statements]
    return None


def _is_unwrapped_chat(statement: st.Chat) -> bool:
    """Return whether a roll or speech has no markup, and is not talk that happens to parse, such as "me too"."""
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
    """Return the line at `start`, with the rest of its block or the lines that continue it."""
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
    """Join the lines of a chunk. Blank lines are put back, so that errors have their true line numbers."""
    rest = ("\n" * max(1, line.number - before.number) + line.text for before, line in pairwise(chunk))
    return (chunk[0].text if chunk[0].fenced else commands.in_our_syntax(chunk[0].text)) + "".join(rest)
