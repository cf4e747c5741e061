"""Building the expressions that a script has and a dice formula lacks: text, lists, records and conditions."""

import re
from collections.abc import Iterator
from typing import Any

from lark import Token

from bannerman import limits
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError, formula_at
from bannerman.language.expression_builder import ExpressionBuilder
from bannerman.language.formula import parse_formula
from bannerman.language.habits import hint_for_habit, refuse_unclear_comma
from bannerman.language.keywords import OPEN_ROLLS, any_of
from bannerman.language.references import read_reference, with_field
from bannerman.language.source import Span
from bannerman.language.speech import IS_A_FORMULA, TABLE_ROLL
from bannerman.language.statements import TAKEN_NAMES
from bannerman.text.names import fold

_IN_TEXT = re.compile(r'""|@\{[^{}]++\}|\[\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+\]\]')


class ValueBuilder(ExpressionBuilder):
    def variable(self, token: Token) -> str:
        """Return the folded name of a variable that is being declared."""
        name = fold(token.removeprefix("@"))
        if re.search(r'[."{ -]', name):
            hint = "use letters, digits and _; to change a unit, use set"
            raise ScriptError(f'"{token}" cannot be the name of a variable', self.span_of(token), hint)
        if name in TAKEN_NAMES:
            raise ScriptError(f'the name "{name}" is taken by @{name}', self.span_of(token), "choose another")
        return name

    # Text

    def on_literal(self, span: Span, token: Token) -> ast.Text:
        if len(token) - 2 > limits.TEXT_CHARACTERS:
            raise ScriptError(f"this text is past the limit of {limits.TEXT_CHARACTERS:,} characters", span)
        return ast.Text(span, span.text[1:-1])

    def on_text(self, span: Span, token: Token) -> ast.Text | ast.Template:
        literal = self.on_literal(span, token)
        if not _IN_TEXT.search(token, 1, len(token) - 1):
            return literal
        pieces = tuple(self._pieces(span.part(1, len(token) - 1)))
        texts = [piece.value for piece in pieces if isinstance(piece, ast.Text)]
        return ast.Text(span, "".join(texts)) if len(texts) == len(pieces) else ast.Template(span, pieces)

    def _pieces(self, inside: Span) -> Iterator[ast.Node]:
        """Split quoted text into its plain parts, its references and its rolls."""
        position = 0
        for found in _IN_TEXT.finditer(inside.plain):
            mark = inside.part(*found.span())
            if found[0].startswith("[[") and not (found[0][2:-2].strip() and IS_A_FORMULA.search(found[0][2:-2])):
                continue
            before = inside.part(position, found.start() + (found[0] == '""'))
            yield ast.Text(before, before.text)
            position = found.end()
            try:
                if found[0] != '""':
                    yield read_reference(mark) if found[0][0] == "@" else self._roll_in_text(mark)
            except ScriptError as error:
                yield ast.Faulty(error.span, error.message, error.hint)
        yield ast.Text(rest := inside.part(position), rest.text)

    def _roll_in_text(self, mark: Span) -> ast.Node:
        """Build `[[…]]` in quoted text. A row copied from a table may have `/r` or `1t[name]` inside."""
        inside = mark.part(2, len(mark.text) - 2).stripped()
        if (table := TABLE_ROLL.fullmatch(inside.text)) and table[1] in ("", "1"):
            return ast.Call(inside, table[2].strip(), ())
        if command := re.match(rf"/{any_of(OPEN_ROLLS)}\s+", inside.plain, re.I):
            return self.on_embedded(inside.part(command.end()))
        self.on_embedded(mark)
        return ast.Embedded(inside)

    def on_raw(self, span: Span, token: Token) -> ast.Text:
        return ast.Text(span.stripped(), span.stripped().text)

    def on_bare(self, span: Span, token: Token) -> ast.Node:
        if token.lower() in ("true", "false"):
            return ast.Truth(span, token.lower() == "true")
        return ast.Bare(span, " ".join(span.text.split()))

    def on_quoted_sub_unit(self, span: Span, name: ast.Node, number: Token) -> ast.Node:
        if isinstance(name, ast.Text):
            return ast.Bare(span, name.value + number)
        return ast.Index(span, name, ast.Text(self.span_of(number), number[1:]))

    # Dice

    def on_embedded(self, span: Span, token: Token | None = None) -> ast.Embedded:
        try:
            with formula_at(span):
                parse_formula(span.text)
        except ScriptError as error:
            if span.plain.startswith("{") and (hint := hint_for_habit(f"= {span.plain}")):
                raise ScriptError("braces hold statements or dice, and not a record", span, hint) from None
            if span.plain.startswith("[[") and token:
                error.notes.append("double brackets hold a roll; a list in a list needs spaces, like [ [1] ]")
            raise
        return ast.Embedded(span)

    def on_table_roll(self, span: Span, token: Token) -> ast.Call:
        return ast.Call(span, token[3:-1].strip(), ())

    # Lists and records

    def on_list(self, span: Span, *items: ast.Node) -> ast.List:
        refuse_unclear_comma(items)
        for item in (each for each in items if re.match(r"[a-z_]+ *=[^=]", each.span.plain)):
            raise ScriptError("a key is followed by a colon", item.span, "write a record like [cavalry: 3]")
        return ast.List(span, items)

    def on_entry(self, span: Span, key: ast.Node | Token, value: ast.Node) -> ast.Entry:
        if isinstance(key, Token):
            key = ast.Text(self.span_of(key), self.span_of(key).text)
        return ast.Entry(span, ast.Text(key.span, key.words) if isinstance(key, ast.Bare) else key, value)

    def on_record(self, span: Span, *entries: ast.Entry) -> ast.Record:
        seen = set[str]()
        for key in (entry.key for entry in entries if isinstance(entry.key, ast.Text)):
            if fold(key.value) in seen:
                raise ScriptError(f'the key "{key.value}" is given twice', key.span, "keys ignore letter case")
            seen.add(fold(key.value))
        return ast.Record(span, entries)

    def on_loop(self, span: Span, name: Token, items: ast.Node, last: Any = None, condition: Any = None) -> ast.Loop:
        if isinstance(items, ast.Chain) and re.fullmatch(r"\d+ ?- ?\d+", items.span.plain) and not last:
            raise ScriptError("this is a subtraction, and not a range", items.span, "write it like 1..3")
        return ast.Loop(span, self.variable(name), items, last, condition)

    def on_comprehension(self, span: Span, item: ast.Node, *loops: ast.Loop) -> ast.Comprehension:
        if len(loops) > limits.NESTING:
            raise ScriptError(f"these loops are nested past the limit of {limits.NESTING} levels", span)
        return ast.Comprehension(span, item, loops)

    def on_index(self, span: Span, key: ast.Node) -> tuple[Span, ast.Node]:
        return span, key

    def on_field(self, span: Span, token: Token) -> tuple[Span, ast.Node]:
        return span, ast.Text(span, span.text[1:])

    def on_indexed(self, span: Span, holder: ast.Node, *parts: tuple[Span, ast.Node]) -> ast.Node:
        if len(parts) > limits.NESTING:
            raise ScriptError(f"these keys are nested past the limit of {limits.NESTING} levels", span)
        for place, key in parts:
            so_far = Span(self.source, span.start, place.end)
            if isinstance(key, ast.Text) and place.plain.startswith("."):
                holder = with_field(so_far, holder, key)
            else:
                holder = ast.Index(so_far, holder, key)
        return holder

    def on_joining_word(self, span: Span, word: Token) -> str:
        return "against" if word.type == "_VS" else word.lower()

    def on_joined(self, span: Span, word: str, value: ast.Node) -> ast.Joined:
        return ast.Joined(span, word, value)

    # Conditions

    def on_in_range(self, span: Span, value: ast.Node, *rest: Any) -> ast.Node:
        return _negated_by(rest[0], ast.Among(span, value, rest[-2:], True))

    def on_in_list(self, span: Span, value: ast.Node, *rest: Any) -> ast.Node:
        options = tuple(each for each in rest if isinstance(each, ast.Node))
        for option in (each for each in options if re.fullmatch(r"\d+,\d+|\d+-\d+", each.span.plain)):
            hint = "write a list like (1, 400), and a range like 1..3"
            raise ScriptError(f"{option.span.text} can be read in more than one way here", option.span, hint)
        return _negated_by(rest[0], ast.Among(span, value, options, False))

    def on_contains(self, span: Span, value: ast.Node, *rest: Any) -> ast.Node:
        return _negated_by(rest[0], ast.Contains(span, value, rest[-1]))

    def on_any_of(self, span: Span, *operands: ast.Node) -> ast.Logic:
        return ast.Logic(span, "or", operands)

    def on_all_of(self, span: Span, *operands: ast.Node) -> ast.Logic:
        return ast.Logic(span, "and", operands)

    def on_negation(self, span: Span, operand: ast.Node) -> ast.Function:
        return ast.Function(span, "not", (operand,))


def _negated_by(child: object, test: ast.Node) -> ast.Node:
    """Negate the test if it was written with `not in`, which alone leaves a token in the tree."""
    return ast.Function(test.span, "not", (test,)) if isinstance(child, Token) else test
