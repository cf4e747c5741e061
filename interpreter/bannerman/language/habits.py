"""What people write by habit, and what must not quietly mean something else."""

import re
from collections.abc import Iterable
from functools import lru_cache

from bannerman.event import found_in
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.refusal import Mistake, UnknownName
from bannerman.text.spelling import suggest

FUNCTIONS = {
    **dict.fromkeys(("floor", "ceil", "round", "abs", "trunc", "sign", "sqrt"), 1),
    **{"pow": 2, "clamp": 3, "min": 0, "max": 0},
}
"""How many numbers each takes, with 0 for any."""


@lru_cache(maxsize=1024)
def refuse_if_mistaken(node: ast.Node) -> None:
    match node:
        case ast.Logic(_, operator, (ast.Comparison(_, left, symbol, right), *rest)) if any(
            map(_is_only_a_value, rest)
        ):
            options = ", ".join(each.span.text for each in (right, *filter(_is_only_a_value, rest)))
            lone = next(filter(_is_only_a_value, rest)).span.text
            spellings = {"==": f"{left.span.text} in ({options})", "!=": f"not {left.span.text} in ({options})"}
            hint = f"write {spellings.get(symbol, f'… {operator} {left.span.text} {symbol} {lone}')}"
            raise Mistake(f'after "{operator}", {lone} is compared with nothing', hint)
        case ast.Comparison(_, left, "==" | "!=" as symbol, ast.Chain(span, ast.Number(), (("-", ast.Number()),))):
            if (found := re.fullmatch(r"(\d+) ?- ?(\d+)", span.plain)) and int(found[1]) < int(found[2]):
                meant = f"{'not ' * (symbol == '!=')}{left.span.text} in {found[1]}..{found[2]}"
                raise Mistake(f"{span.text} is a subtraction, and not a range", f"write {meant}")


def _is_only_a_value(node: ast.Node) -> bool:
    is_negative = isinstance(node, ast.Function) and node.name == "-" and isinstance(node.arguments[0], ast.Number)
    return is_negative or isinstance(node, ast.Number | ast.Text | ast.Bare)


def unknown_function(name: str, macros: Iterable[str]) -> Mistake:
    hint = suggest(name, [*FUNCTIONS, *macros], f"the functions are {', '.join(FUNCTIONS)}, and any macro or table")
    return UnknownName(name, f'there is no function "{name}"', hint)


def refuse_unclear_comma(call: ast.Function | ast.Call) -> None:
    if "," in call.span.text and call.name not in ("+", "-", "not"):
        for number in (each for each in found_in(call.arguments, ast.Number) if "," in each.span.plain):
            hint = "put a space after it to divide two numbers, or leave it out"
            raise ScriptError("it is unclear whether this comma divides numbers or groups thousands", number.span, hint)
