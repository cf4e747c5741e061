"""Saying whose a script's roll is and what it decides, for dice that are thrown at the table."""

from bannerman.engine import names
from bannerman.evaluator.context import Context
from bannerman.event import found_in
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.text.names import fold

_LONGEST_QUOTATION = 60


def of_statement(context: Context, statement: st.Statement) -> tuple[str, str]:
    """Return the thrower and the purpose of any roll in a statement, or in the macros that it calls for a value."""
    if isinstance(statement, st.Set):
        target = statement.target
        name = target.text if isinstance(target.text, str) else _named_by(context, target.text)
        if name:
            number = "" if target.number is None else f".{target.number}"
            change = {"-=": "loses", "+=": "gains"}.get(statement.operator, "has")
            return _thrower(context, statement.value), f"for the {statement.attribute} that {name}{number} {change}"
    return "", f'for "{_shortened(statement.span.text)}"' if isinstance(statement, st.Chat | st.Bonus) else ""


def of_roll(context: Context, node: ast.Node, purpose: str) -> tuple[str, str]:
    """Return the thrower and the purpose of one roll. One that has no other purpose is known by its line."""
    thrower, outer_purpose = context.trace.roll_purpose
    thrower = _thrower(context, node) or thrower
    line = node.span.source.text[node.span.line_start :].partition("\n")[0]
    purpose = purpose or outer_purpose or f'for "{_shortened(line)}"'
    parties = [str(context.scope.locals.get(name, "")) for name in ("first", "second")]
    if context.trigger.is_recurring and all(parties):
        enemies = [party for party in parties if party != thrower]
        purpose += f", against {enemies[0]}" if len(enemies) == 1 else f", in {parties[0]} against {parties[1]}"
    return thrower or context.caller.name or "The game master", purpose


def _thrower(context: Context, node: ast.Node) -> str:
    """Return the troops or the commander that a roll names first among what it adds up, if it names any."""
    chains = (each for each in st.nodes(node) if isinstance(each, ast.Chain))
    added = (operand for chain in chains for symbol, operand in chain.rest if symbol == "+")
    references = (reference for operand in added for reference in found_in(operand, ast.Reference))
    return next(filter(None, (_named_by(context, reference) for reference in references)), "")


def _named_by(context: Context, node: ast.Node) -> str:
    """Return the name of the troops or the commander that a reference is about, or nothing."""
    if not isinstance(node, ast.Reference):
        return ""
    name = context.scope.locals.get(fold(node.head), node.head)
    if not isinstance(name, str):
        return ""
    name = ".".join([name, *(part for part in node.path[:1] if part.isdecimal())])
    return name if names.exists(context.game, name) else ""


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUOTATION else text[:_LONGEST_QUOTATION] + "…"
