"""Asking the grammar what may come next in a half-typed statement."""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from bannerman.language.errors import ScriptError
from bannerman.language.parser import STARTS_A_STATEMENT, Grammar, Parse
from bannerman.language.source import Source
from bannerman.text.names import fold

_WORDS_BACK = 7
_WORD_START = re.compile(r'(?<![^\s,;:{}()=<>+*/\[-])(?=[^\s,;:{}()=<>+*/\[-]|$)|(?<=["\w])(?=\.[a-zA-Z_]*$)')
_NAMES = ("NAME", "PLAYER", "TEXT", "REFERENCE", "SUB_UNIT", "BARE")


class Piece(Struct, frozen=True):
    """One keyword of a statement, or one name with its sub unit's number."""

    text: str
    is_name: bool


class Gap(Struct, frozen=True):
    """A place where a keyword or a name may start, with what the grammar allows there.

    `partial` is the text from that place to the cursor, and `terminals` are the grammar's names for what fits.
    """

    partial: str
    keywords: list[str]
    terminals: set[str]
    tokens: list[tuple[str, str]]
    """The type and text of what the statement has so far."""
    pieces: list[Piece]
    typed_so_far: str
    """`partial`, as names are compared."""

    @property
    def starts_statement(self) -> bool:
        return STARTS_A_STATEMENT in self.terminals

    @property
    def words(self) -> list[str]:
        return [piece.text for piece in self.pieces if not piece.is_name]

    @property
    def names(self) -> list[str]:
        return [piece.text for piece in self.pieces if piece.is_name]

    def may_become(self, option: str) -> bool:
        """Return whether this option starts with what has been typed so far."""
        return not self.typed_so_far or fold(option.replace('"', "")).startswith(self.typed_so_far)

    @property
    def follows_a_name(self) -> bool:
        return bool(self.tokens) and self.tokens[-1][0] in _NAMES


def gaps(grammar: Grammar, text: str) -> Iterator[Gap]:
    """Yield each place where the piece being typed may have begun. There are several, as a name may have spaces."""
    plain = Source(text, "").plain
    line_start = plain.rfind("\n") + 1
    if line_start and _read(grammar, plain[:line_start]) is None:
        plain, line_start = plain[line_start:], 0
    starts = [found.start() for found in _WORD_START.finditer(plain, line_start)]
    for start in starts[-_WORDS_BACK:]:
        before = plain[:start]
        if "#" not in re.sub('"[^"]*"', "", before[line_start:]) and (found := _read(grammar, before)):
            parse, tokens = found
            terminals = parse.expected()
            keywords = sorted({word for name in terminals if (word := grammar.spellings.get(name, "")).isalpha()})
            partial = plain[start:]
            typed_so_far = fold(partial.replace('"', "")) + (" " if partial.endswith(" ") else "")
            yield Gap(partial, keywords, terminals, tokens, _pieces(grammar, tokens), typed_so_far)


def _read(grammar: Grammar, text: str) -> tuple[Parse, list[tuple[str, str]]] | None:
    """Parse the start of a script, and return the parse with the tokens of its last statement. None is an error."""
    parse, tokens = Parse(grammar, Source(text, "")), list[tuple[str, str]]()
    with suppress(ScriptError):
        for token in parse.tokens():
            if parse.fits("SLASH"):
                tokens = []
            tokens.append((token.type, str(token)))
        if parse.stopped_at is None:
            return parse, [] if parse.fits("SLASH") else tokens
    return None


def _pieces(grammar: Grammar, tokens: list[tuple[str, str]]) -> list[Piece]:
    pieces: list[Piece] = []
    for kind, text in tokens:
        if kind in _NAMES:
            pieces.append(Piece(pieces.pop().text + text if kind == "SUB_UNIT" else text.strip('"'), True))
        elif (word := grammar.spellings.get(kind, "")).isalpha():
            pieces.append(Piece(word, False))
    return pieces
