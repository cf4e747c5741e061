"""A script's text as an editor holds it, and exact places in that text."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from bannerman.catalog import catalog
from bannerman.language.sections import Section, parse_sections
from bannerman.language.source import LINE_END, Source, Span


class ScriptFile:
    def __init__(self, text: str, path: Path | None, earlier: Sequence[Section] = ()) -> None:
        self.text, self.path = text, path
        self.source = Source(text, str(path or "<untitled>"), folder=path.parent if path else None)
        self.sections = parse_sections(catalog().parser, self.source, earlier)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in LINE_END.finditer(self.text))]

    def _line(self, number: int) -> Source:
        start = self._line_starts[number - 1]
        end = LINE_END.search(self.text, start)
        return Source(self.text[start : end.start() if end else None], "")

    def offset(self, line: int, column: int) -> int:
        """Return the offset in the editor's text of a column, from 0, in a line as the parser sees it."""
        return self._line_starts[line - 1] + self._line(line).written_column(column) - 1

    def cursor(self, offset: int) -> tuple[int, int]:
        """Return the line and the column that the parser sees for an offset in the editor's text."""
        line = bisect_right(self._line_starts, offset)
        return line, len(Source(self.text[self._line_starts[line - 1] : offset], "").text)

    def section_at(self, line: int) -> int:
        return bisect_right(self.sections, line, key=lambda section: section.source.first_line) - 1

    def place(self, span: Span) -> "Place":
        return Place(self, self._offset_in(span.source, span.start), self._offset_in(span.source, span.end))

    def _offset_in(self, source: Source, index: int) -> int:
        point = Span(source, index, index)
        line, column = min(point.line, len(self._line_starts)), index - point.line_start
        # A saved macro is parsed again from its own text, with spaces for what stood before it on its first line.
        own = source.text[point.line_start :].partition("\n")[0]
        indent = len(own) - len(own.lstrip(" "))
        found = self._line(line).text.rfind(own[indent:], 0, len(own))
        return self.offset(line, max(0, column + (found - indent if found >= 0 else 0)))


class Place(Struct, frozen=True):
    file: ScriptFile
    start: int
    end: int


class Edit(Struct, frozen=True):
    place: Place
    text: str
