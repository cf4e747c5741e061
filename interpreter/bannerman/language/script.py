"""Parsing a script."""

from bannerman import limits
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.expressions import Node
from bannerman.language.parser import Grammar, Parse
from bannerman.language.source import Source, Span
from bannerman.language.statement_builder import StatementBuilder
from bannerman.language.vocabulary import Vocabulary


class ScriptParser:
    """The shared grammar with the rulebooks' own, and the vocabulary that explains errors."""

    def __init__(self, grammar: Grammar, vocabulary: Vocabulary) -> None:
        self.grammar = grammar
        self.vocabulary = vocabulary

    def parse(self, source: Source) -> st.Block:
        check_length(source)
        parse = Parse(self.grammar, source).read()
        if parse.stopped_at is not None or not parse.complete:
            from bannerman.language.diagnosis import diagnose

            raise diagnose(parse, self.vocabulary, source.text)
        statements: st.Block = StatementBuilder(source).build(parse.tree())
        return statements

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
