"""Parsing a script, either up to its first error or past each one."""

import re
from collections.abc import Mapping

from lark import Token

from bannerman import limits
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, Unfinished
from bannerman.language.expressions import Node
from bannerman.language.parser import Grammar, Parse
from bannerman.language.source import Source, Span
from bannerman.language.statement_builder import StatementBuilder
from bannerman.language.vocabulary import Vocabulary

MOST_ERRORS = 20
_NAMES = ("NAME", "TEXT", "WORD")
_REST_OF_STATEMENT = re.compile(r"(?:[^\n]*,[ \t]*\n)*[^\n]*")
_BRACES = {"{": ["LBRACE"], "}": ["RBRACE", "_END", "UNREAD"]}


class ScriptParser:
    """Parses statements of the shared grammar and the rulebooks' own. The vocabulary explains its errors."""

    def __init__(self, grammar: Grammar, vocabulary: Vocabulary) -> None:
        self.grammar = grammar
        self.vocabulary = vocabulary

    def parse(self, source: Source) -> st.Block:
        check_length(source)
        parse = Parse(self.grammar, source).read()
        if parse.stopped_at is not None or not parse.complete:
            raise self._diagnose(parse, source.text)
        statements: st.Block = StatementBuilder(source).build(parse.tree())
        return statements

    def parse_leniently(self, source: Source, script: str = "") -> tuple[st.Block, list[ScriptError]]:
        """Return the statements, with an `Unread` for each that has an error, and those errors.

        `script` is the whole text that `source` is a section of.
        """
        errors: list[ScriptError] = []
        unread: dict[int, list[Token]] = {}
        try:
            while len(errors) < MOST_ERRORS:
                parse = _SkippingParse(self.grammar, source, unread).read()
                if parse.stopped_at is None and parse.complete:
                    return StatementBuilder(source, errors).build(parse.tree()), errors
                errors.append(self._diagnose(parse, script))
                if isinstance(errors[-1], Unfinished) or parse.statement_start in unread:
                    break
                unread[parse.statement_start] = parse.stand_ins(errors[-1].span.start)
        except ScriptError as error:
            errors.append(error)
        return (), errors

    def _diagnose(self, parse: Parse, script: str) -> ScriptError:
        from bannerman.language.diagnosis import diagnose

        return diagnose(parse, self.vocabulary, script)

    def parse_expression(self, text: str) -> Node:
        source = Source(f"print {text}", "<expression>")
        match self.parse(source):
            case (st.Valued(values=(expression,)),):
                return expression
        raise ScriptError("this is more than one expression", source.whole())


def check_length(source: Source) -> None:
    if len(source.text) > limits.SCRIPT_CHARACTERS:
        message = f"this script is longer than the limit of {limits.SCRIPT_CHARACTERS:,} characters"
        raise ScriptError(message, Span(source, 0, 1), "run it in parts, with --campaign to remember them")


class _SkippingParse(Parse):
    """A parse that passes over statements known to have errors, by feeding stand-in tokens in their place."""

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
        """Return tokens to stand for the statement where this parse stopped.

        They open and close the same blocks as it does, so that one error does not cause others.
        """
        start, rest = self.statement_start, _REST_OF_STATEMENT.match(self.source.plain, error_at)
        end = rest.end() if rest else error_at
        braces = re.sub(r'"[^"\n]*"|#.*|[^{}]', "", self.source.plain[start:end]).replace("{}", "")
        kinds = ["UNREAD", *(kind for brace in braces for kind in _BRACES[brace])]
        names = "\n".join(self._names)
        return [Token(kind, {"LBRACE": "{", "RBRACE": "}"}.get(kind, names), start, 0, 0, 0, 0, end) for kind in kinds]
