"""Parsing a dice formula, and separating it from the label after it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lark import Token
from msgspec import Struct

from bannerman import limits
from bannerman.language.errors import ScriptError
from bannerman.language.expression_builder import ExpressionBuilder
from bannerman.language.expressions import Chain, Embedded, Node
from bannerman.language.keywords import MODIFIERS, any_of
from bannerman.language.parser import Grammar, Parse
from bannerman.language.source import Source, Span
from bannerman.language.statements import nodes

FORMULA = "<formula>"
"""The name of a formula's source."""
_AMOUNT = r"(?:\(*\s*\d|\(*\s*d[\d%]|@\w)"
_NUMBER_WORD = r"(?:one|two|three|four|five|six|seven|eight|nine|ten|half)\b"
_GRAMMAR = Grammar("formula")
_MODIFIER = any_of(MODIFIERS)
_NOT_A_LABEL = re.compile(
    rf"""^{_MODIFIER}[\s\d<>=]*$                                # 2d20 kh, 4d6 kh 3
    | ^(?:{_MODIFIER}[\d<>=]+)+(?:\s|$)                         # 4d6 kh3 strength
    | ^(?:keep|drop|reroll)\s+(?:\d|(?:the\ )?(?:high|low))     # 4d6 drop lowest
    | ^(?:[\d.,]+k?|d[f%])(?:\s|$) | ^@                         # 1d20 5, 1d20 @bonus
    | (?<!\w)\d*d\d                                             # 1d8 fire 1d6 cold
    | ^\([d\s+*/-]*\d[\dd\s+*/-]*\)                             # 2d6 (3)
    | ^(?:x|and|over|by)\s*{_AMOUNT}                            # 2d6 x 2
    | \b(?:plus|minus|times|(?:divided|multiplied)\ by|add|subtract|less)\s+(?:{_AMOUNT}|{_NUMBER_WORD})
    | (?:[+*]|(?<!\w)[-/])\s*{_AMOUNT}                          # 1d8 fire + 1d6
    | ^[^\w\s("'&\[]\s*(?:{_AMOUNT}|$) | ^[;#)}}\]]""",
    re.IGNORECASE | re.VERBOSE,
)
# Foundry's spelling of Dice Maiden's modifiers, in the order that bot applies them however they are written.
_DICE_MAIDEN = {
    "ir": "rr<=",
    "r": "r<=",
    "irg": "rr>=",
    "rg": "r>=",
    "ie": "x>=",
    "e": "xo>=",
    "d": "dl",
    "k": "kh",
    "kl": "kl",
    "t": "cs>=",
    "tl": "cs<=",
    "f": "df<=",
}
_ONLY_IN_DICE_MAIDEN = ("km", "ds", "b")
_DICE_MAIDEN_MODIFIER = rf"(?:({'|'.join([*_DICE_MAIDEN, *_ONLY_IN_DICE_MAIDEN])})(\d+)|(i?e|(?<=\d)ds)\b)\s*"


class Formula(Struct, frozen=True):
    root: Node
    text: str
    label: str


class _JavaScriptBuilder(ExpressionBuilder):
    """Builds a formula of Foundry or Roll20, where `%` keeps the sign of the number that is divided."""

    def on_product(self, span: Span, first: Node, *rest: Any) -> Chain:
        return self.on_sum(span, first, *("remainder" if each == "%" else each for each in rest))


@lru_cache(maxsize=1024)
def parse_formula(text: str, compares_totals: bool = False) -> Formula:
    """Parse a dice formula and its label. With `compares_totals`, `3d6>4` compares the total, as in Avrae.

    Its spans count from the start of `text`.
    """
    source = Source(text, FORMULA)
    if len(text) > limits.FORMULA_CHARACTERS:
        message = f"this formula is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters"
        raise ScriptError(message, source.whole())
    parse = Parse(_GRAMMAR, source)
    for token in parse.tokens():
        if compares_totals:
            _read_as_avrae(token, parse)
    end = len(source.text) if parse.stopped_at is None else parse.stopped_at
    rest = source.whole().part(end).stripped()
    if not parse.complete:
        raise _unfinished(parse, rest)
    if rest.text:
        _check_label(rest)
    builder = ExpressionBuilder if compares_totals else _JavaScriptBuilder
    return Formula(builder(source).build(parse.tree()), source.text[:end].rstrip(), rest.text)


def nodes_in(holder: Struct) -> Iterator[Node]:
    """Yield the nodes of a statement or an expression, and also those of the dice formulas in it."""
    for node in nodes(holder):
        yield node
        if isinstance(node, Embedded):
            yield from nodes(parse_formula(node.span.text).root)


def _read_as_avrae(token: Token, parse: Parse) -> None:
    """Make a comparison straight after dice compare their total, and refuse the ambiguous `!=`."""
    if token.type == "MODIFIER_COMPARE" and parse.last and parse.last.type != "MODIFIER_WORD":
        token.type = "COMPARE"
    if token == "!" and parse.source.plain.startswith("=", token.end_pos):
        hint = "put a space before != to compare the total, or write e to explode"
        raise ScriptError('"!=" right after dice could compare or explode', parse.span(token), hint)


def _unfinished(parse: Parse, rest: Span) -> ScriptError:
    """Return the error for a formula that stops before it is complete."""
    last = parse.last
    example = "a formula looks like 1d20 + 5; put # before words that go with it"
    if last is None:
        problem = f'"{rest.text[:40]}" is not a dice formula' if rest.text else "there is nothing to roll"
        return ScriptError(problem, rest, example)
    if "NUMBER" in parse.expected() or "INTEGER" in parse.expected():
        return ScriptError(f'"{last}" needs a number or dice after it', parse.span(last), example)
    if parse.open_brackets and not rest.text:
        bracket = parse.open_brackets[-1]
        return ScriptError(f'this "{bracket}" is never closed', parse.span(bracket))
    return ScriptError(f'"{rest.text[:40]}" does not fit in the formula here', rest, example)


def _check_label(label: Span) -> None:
    """Refuse a label that looks like more of the formula, so that no modifier is silently dropped."""
    if hint := _hint_for_dice_maiden(label.plain):
        problem = f'"{label.text[:40]}" looks like part of the formula, as another dice bot writes it'
        raise ScriptError(problem, label, f"{hint}; or put # before a label")
    touches = not label.source.plain[label.start - 1].isspace()
    if touches or _NOT_A_LABEL.search(" ".join(label.plain.split())):
        hint = "join a modifier to its dice (2d20kh), write arithmetic with + - * /, or put # before a label"
        raise ScriptError(f'"{label.text[:40]}" looks like part of the formula, but cannot be read as one', label, hint)


def _hint_for_dice_maiden(label: str) -> str:
    """Return what to write for the Dice Maiden modifiers that a label starts with, such as `t7` or `ie6`."""
    if re.match(r"d(?:[468]|\d\d+)\b|B\d", label):
        return ""  # It is more likely a die whose plus sign was left out, or a square on a map.
    run = re.match(rf"(?:{_DICE_MAIDEN_MODIFIER})+(?:(?<=\s)|(?=[-+*/!]))", f"{label[:100].lower()} ")
    written = {bare or word: number for word, number, bare in re.findall(_DICE_MAIDEN_MODIFIER, run[0] if run else "")}
    if lacking := [word for word in _ONLY_IN_DICE_MAIDEN if word in written]:
        return f"there is no modifier like {lacking[0]} here, so leave it out"
    spelled = "".join(
        f"{ours}{written[word]}" if written[word] else ours.removesuffix(">=")
        for word, ours in _DICE_MAIDEN.items()
        if word in written
    )
    return spelled and f"in the foundry dialect, join {spelled} to the dice"
