"""Parsing a script that has errors, so that the rest of it can still be checked."""

import re
from collections.abc import Mapping

from lark import Token

from bannerman.language import statements as st
from bannerman.language.diagnosis import diagnose
from bannerman.language.errors import ScriptError, Unfinished
from bannerman.language.parser import Grammar, Parse
from bannerman.language.script import ScriptParser
from bannerman.language.source import Source
from bannerman.language.statement_builder import StatementBuilder

MOST_ERRORS = 20
_NAMES = ("NAME", "TEXT", "WORD")
_REST_OF_STATEMENT = re.compile(r"(?:[^\n]*,[ \t]*\n)*[^\n]*")
_BRACES = {"{": ["LBRACE"], "}": ["RBRACE", "_END", "UNREAD"]}


def parse_leniently(parser: ScriptParser, source: Source, script: str = "") -> tuple[st.Block, list[ScriptError]]:
    """The statements, with an `Unread` for each that has an error, and those errors. `source` is part of `script`."""
    errors: list[ScriptError] = []
    unread: dict[int, list[Token]] = {}
    try:
        while len(errors) < MOST_ERRORS:
            parse = _SkippingParse(parser.grammar, source, unread).read()
            if parse.stopped_at is None and parse.complete:
                return StatementBuilder(source, errors).build(parse.tree()), errors
            errors.append(diagnose(parse, parser.vocabulary, script))
            if isinstance(errors[-1], Unfinished) or parse.statement_start in unread:
                break
            unread[parse.statement_start] = parse.stand_ins(errors[-1].span.start)
    except ScriptError as error:
        errors.append(error)
    return (), errors


class _SkippingParse(Parse):
    """Where a statement is known to have an error, it takes tokens that stand for it, and reads on after it."""

    def __init__(self, grammar: Grammar, source: Source, unread: Mapping[int, list[Token]]) -> None:
        super().__init__(grammar, source)
        self._unread = unread
        self._begin_statement(0)

    def feed(self, token: Token) -> bool:
        fits = super().feed(token)
        if fits and token.type in ("_END", "LBRACE"):
            self._begin_statement(token.end_pos or 0)
        elif fits and token.type in _NAMES:
            self._names.append(token.strip('"'))
        return fits

    def _begin_statement(self, offset: int) -> None:
        self.statement_start, self._names = offset, list[str]()
        for token in self._unread.get(offset, ()):
            super().feed(token)
            self.skip_to(token.end_pos or 0)

    def stand_ins(self, error_at: int) -> list[Token]:
        """Tokens for the statement where this parse stopped. They open and close its blocks, so one error stays one."""
        start, rest = self.statement_start, _REST_OF_STATEMENT.match(self.source.plain, error_at)
        end = rest.end() if rest else error_at
        braces = re.sub(r'"[^"\n]*"|#.*|[^{}]', "", self.source.plain[start:end]).replace("{}", "")
        kinds = ["UNREAD", *(kind for brace in braces for kind in _BRACES[brace])]
        names = "\n".join(self._names)
        return [Token(kind, {"LBRACE": "{", "RBRACE": "}"}.get(kind, names), start, 0, 0, 0, 0, end) for kind in kinds]
