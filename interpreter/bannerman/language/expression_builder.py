"""Building the nodes of an expression or a dice formula from Lark's tree."""

from fractions import Fraction
from typing import Any

from lark import Token, Tree

from bannerman import limits
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.language.functions import OF_NUMBERS
from bannerman.language.references import read_reference
from bannerman.language.source import Source, Span

_OPERATORS = {"≤": "<=", "≥": ">=", "≠": "!=", "=": "=="}


class ExpressionBuilder:
    """Builds what scripts and formulas share. The method `on_RULE` is given a rule's span and its built children."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def build(self, tree: Tree[Token] | Token | None) -> Any:
        if not isinstance(tree, Tree):
            return tree
        meta = tree.meta
        span = Span(self.source, 0, 0) if meta.empty else Span(self.source, meta.start_pos, meta.end_pos)
        children = [self.build(child) for child in tree.children]
        method = getattr(self, f"on_{tree.data}", None)
        return method(span, *children) if method else self.build_by_default(span, str(tree.data), children)

    def build_by_default(self, span: Span, rule: str, children: list[Any]) -> Any:
        """Build a rule that has no method of its own."""
        return tuple(children)

    def span_of(self, token: Token) -> Span:
        return Span(self.source, token.start_pos or 0, token.end_pos or 0)

    def on_number(self, span: Span, token: Token) -> ast.Number:
        if len(token) > limits.DIGITS:
            raise ScriptError(f"this number is longer than the limit of {limits.DIGITS:,} digits", span)
        if token.isdigit():
            return ast.Number(span, int(token))
        value = Fraction(token.replace(",", "").rstrip("kK")) * (1000 if token[-1] in "kK" else 1)
        return ast.Number(span, int(value) if value.denominator == 1 else value)

    def on_reference(self, span: Span, token: Token) -> ast.Node:
        return read_reference(self.span_of(token))

    def on_parenthesis(self, span: Span, inner: ast.Node) -> ast.Node:
        return ast.Chain(span, inner, ())

    def on_sum(self, span: Span, first: ast.Node, *rest: Any) -> ast.Chain:
        return ast.Chain(span, first, tuple(zip(map(str, rest[::2]), rest[1::2], strict=True)))

    on_product = on_sum

    def on_power(self, span: Span, base: ast.Node, exponent: ast.Node) -> ast.Chain:
        return ast.Chain(span, base, (("**", exponent),))

    def on_signed(self, span: Span, sign: Token, operand: ast.Node) -> ast.Function:
        return ast.Function(span, str(sign), (operand,))

    def on_comparison(self, span: Span, left: ast.Node, operator: Token, right: ast.Node) -> ast.Comparison:
        return ast.Comparison(span, left, _OPERATORS.get(operator.value, operator.value), right)

    def on_function(self, span: Span, token: Token, *arguments: ast.Node) -> ast.Function | ast.Call:
        name = token.lower()
        if name in OF_NUMBERS and OF_NUMBERS[name].fits(arguments):
            return ast.Function(span, name, arguments)
        return ast.Call(span, str(token), arguments)

    def on_dice(self, span: Span, count: ast.Node | None, sides: Any, modifiers: Any) -> ast.Dice:
        return ast.Dice(span, count, sides.lower() if isinstance(sides, Token) else sides, modifiers)

    def on_die(self, span: Span, sides: Any, modifiers: Any) -> ast.Dice:
        return self.on_dice(span, None, sides, modifiers)

    def on_group(self, span: Span, *children: Any) -> ast.Group:
        return ast.Group(span, children[:-1], children[-1])

    def on_set_of_one(self, span: Span, member: ast.Node, modifiers: Any) -> ast.Node:
        """Build Avrae's `(4d6)kh3`, which modifies the dice, or its `(1)k1`, which modifies the one value."""
        if isinstance(member, ast.Dice):
            return ast.Dice(span, member.count, member.sides, member.modifiers + modifiers)
        return ast.Group(span, (member,), modifiers)

    def on_modifiers(self, span: Span, *children: Any) -> tuple[ast.Modifier, ...]:
        pieces = []
        for token, amount in zip(children[::2], children[1::2], strict=True):
            piece = Span(self.source, token.start_pos, amount.span.end if amount else token.end_pos)
            if token.type == "MODIFIER_WORD":
                pieces.append(ast.Modifier(piece, token.lower(), "", amount))
            else:
                pieces.append(ast.Modifier(piece, "", _OPERATORS.get(token, str(token)), amount))
        return tuple(pieces)
