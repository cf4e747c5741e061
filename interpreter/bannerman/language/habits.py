"""Catching what people write out of habit from English or from other programming languages."""

import re
from collections.abc import Iterable

from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.refusal import Mistake


def refuse_if_mistaken(node: ast.Node) -> None:
    """Refuse an expression that parses but is surely a slip, such as `@x == 1 or 2`, `@x == 1-3` or `max(1,200)`."""
    match node:
        case ast.Function(_, name, arguments) | ast.Call(_, name, arguments) if name not in ("+", "-", "not"):
            refuse_unclear_comma(arguments)
        case ast.Logic(_, operator, (ast.Comparison(_, left, symbol, right), *rest)):
            if lone := [each.span.text for each in rest if _is_only_a_value(each)]:
                among = f"{left.span.text} in ({', '.join([right.span.text, *lone])})"
                repeated = f"… {operator} {left.span.text} {symbol} {lone[0]}"
                meant = {"==": among, "!=": f"not {among}"}.get(symbol, repeated)
                raise Mistake(f'after "{operator}", {lone[0]} is compared with nothing', f"write {meant}")
        case ast.Comparison(_, left, "==" | "!=" as symbol, ast.Chain(span, ast.Number(), (("-", ast.Number()),))):
            if (found := re.fullmatch(r"(\d+) ?- ?(\d+)", span.plain)) and int(found[1]) < int(found[2]):
                meant = f"{'not ' * (symbol == '!=')}{left.span.text} in {found[1]}..{found[2]}"
                raise Mistake(f"{span.text} is a subtraction, and not a range", f"write {meant}")


def _is_only_a_value(node: ast.Node) -> bool:
    is_negative = isinstance(node, ast.Function) and node.name == "-" and isinstance(node.arguments[0], ast.Number)
    return is_negative or isinstance(node, ast.Number | ast.Text | ast.Bare)


def refuse_unclear_comma(items: Iterable[ast.Node]) -> None:
    """Refuse `1,200` where commas also divide items."""
    for item in (each for each in items if "," in each.span.plain):
        match item:
            case ast.Number():
                problem = "it is unclear whether this comma divides numbers or groups thousands"
                raise ScriptError(problem, item.span, "put a space after it to divide two numbers, or leave it out")
            case ast.Chain(_, first, rest) if rest:
                refuse_unclear_comma([first, *(operand for _, operand in rest)])
            case ast.Comparison(_, left, _, right):
                refuse_unclear_comma([left, right])
            case ast.Function(_, _, operands) | ast.Logic(_, _, operands):
                refuse_unclear_comma(operands)
            case ast.Joined(value=value):
                refuse_unclear_comma([value])


_OTHER_LANGUAGES = {
    r"@?(\w+)\.(?:append|push|add)\(": r"to add an item, write let \1 += [ITEM]",
    r"@?(\w+)\.(?:remove|delete)\(": r"to take items or keys away, write let \1 -= [ITEM]",
    r"@?(\w+)\.(keys|values|sort|reverse)\(": r"write \2(@\1)",
    r"@?(\w+)\.(get|join)\(": r"write \2(@\1, …)",
    r"@?(\w+)\.(?:includes|contains|has)\(": r"write ITEM in @\1",
    r"@?(\w+)\.(?:map|filter|forEach)\(": r"write [@x for x in @\1 if CONDITION], or a for loop",
    r"@?(\w+)\.items\(|for\s+\w+\s*,\s*\w+\s+in\s+@?(\w+)": r"write for key in @\1\2, and read @\1\2[@key]",
    r"@(\w+)\[[^\[\]:]*(?::|\.\.)": r"for a part of a list, write [@\1[@i] for i in 2..4]",
    r"(?<![@\w.])(?<!let )(?<!local )([a-z]\w*)\[(?!.*[+-]?=[^=])": r"a variable is read with @, like @\1[1]",
    r"^\s*@?(\w+(?:\[[^\[\]]*\]|\.\w+)*)\s*([+-]?=)(?!=)": r"a variable is set with let: let \1 \2 …",
    r"@?(\w+)(\+|-)\2\s*(?:$|[;}])": r"write let \1 \2= 1",
    r"&&|\|\|": 'write "and" or "or"',
    r"^\s*\}?\s*elif\b": "write else if",
    r"^\s*(?:def|function)\s+(\w+)\s*\(": r"write macro \1(…) { … }",
    r"\sif\s[^{}]*\selse\s(?!\s*\{|if)|\s\?\s.*:": "to choose between two values, use an if with { }, or a macro",
    r"let\s+(\S+?)\s*([*/])=": r"write let \1 = @\1 \2 …",
    r"([^\s<]+)\s*(<=?)\s*([^\s<]+)\s*(<=?)": r"write \1 \2 \3 and \3 \4 …",
    r"\[[^\[\]:]+:[^\[\]:]+,[^\[\]:]+\]": "in a record, each value needs a key and a colon before it",
    r"(@\w+) +\[": r"leave out the space: \1[…]",
    r"""[=(,]\s*\{\s*(?:\}|["']?[\w ]+["']?\s*:|$)|(?:print|return)\s+\{\s*(?:\}|["']?[\w ]+["']?\s*:)""": (
        "a record has square brackets, like [cavalry: 3], and [:] is the empty one"
    ),
}


def hint_for_habit(line: str) -> str:
    """Return a hint with this language's spelling, if a line looks like Python or JavaScript."""
    matches = ((re.search(pattern, line[:500], re.I), hint) for pattern, hint in _OTHER_LANGUAGES.items())
    return next((found.expand(hint) for found, hint in matches if found), "")
