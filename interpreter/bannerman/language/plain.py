"""Grouping the words of one clause of plain English into nouns, deeds and a condition."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput
from lark.lexer import Lexer
from msgspec import Struct

from bannerman.language.parser import grammar_folder


class Word(Struct, frozen=True):
    """A word or a phrase. Its `kind` is a terminal of plain.lark, or a class of word that never reaches the grammar."""

    kind: str
    value: str = ""
    text: str = ""


class Noun(Struct, frozen=True):
    words: tuple[Word, ...]

    def value_of(self, kind: str) -> str | None:
        return next((word.value for word in self.words if word.kind == kind), None)


class Condition(Struct, frozen=True):
    subjects: list[Noun]
    measure: str
    comparison: str
    number: int


class Clause(Struct, frozen=True):
    parts: list[Noun | Word]
    condition: Condition | None


class _Words(Lexer):
    """Each token's value is the place of its word."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, words: Sequence[Word]) -> Iterator[Token]:  # type: ignore[override]
        return (Token(word.kind, place) for place, word in enumerate(words))


@cache
def _parser() -> Lark:
    return Lark((grammar_folder() / "plain.lark").read_text("utf-8"), start="plain", parser="lalr", lexer=_Words)


def parse_clause(words: Sequence[Word]) -> Clause | None:
    try:
        tree = _parser().parse(words)
    except UnexpectedInput:
        return None

    def build(node: Tree[Token] | Token) -> Any:
        if isinstance(node, Token):
            return words[node.value]
        children = [build(child) for child in node.children]
        return Noun(tuple(children)) if node.data == "noun" else _condition(children)

    parts = [build(child) for child in tree.children]
    condition = next((part for part in parts if isinstance(part, Condition)), None)
    return Clause([part for part in parts if part is not condition], condition)


def _condition(parts: list[Noun | Word]) -> Condition:
    values = {part.kind: part.value for part in parts if isinstance(part, Word)}
    comparison = "<=" if "OR_LESS" in values else values.get("COMPARISON", "<=")
    subjects = [part for part in parts if isinstance(part, Noun)]
    return Condition(subjects, values.get("MEASURE", ""), comparison, int(values["NUMBER"]))
