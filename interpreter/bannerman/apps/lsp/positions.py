"""Converting between offsets in a text and the protocol's lines and characters."""

import re
from bisect import bisect_right

from lsprotocol.types import Position, Range
from pygls.workspace import PositionCodec


class Positions:
    """The positions in one text. pygls's own conversion also ends a line at a form feed, where editors do not."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._text, self._units = text, codec.client_num_units
        self._starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset) - 1
        return Position(line, self._units(self._text[self._starts[line] : offset]))

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def offset(self, position: Position) -> int:
        if position.line >= len(self._starts):
            return len(self._text)
        start = self._starts[position.line]
        line = self._text[start : self._starts[position.line + 1] if position.line + 1 < len(self._starts) else None]
        ends = range(1, len(line.rstrip("\r\n")) + 1)
        return start + bisect_right(ends, position.character, key=lambda end: self._units(line[:end]))
