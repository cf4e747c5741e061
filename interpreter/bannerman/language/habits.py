"""What people write by habit, and what must not quietly mean something else."""

import re
from collections.abc import Iterable

from bannerman.language import expressions as ast
from bannerman.refusal import Mistake, UnknownName
from bannerman.text.spelling import suggest

FUNCTIONS = ("floor", "ceil", "round", "abs", "min", "max")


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
