"""Working out a published roll again, from the dice that it shows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from bannerman.dice.dialects import TITLES
from bannerman.dice.notation import read_roll
from bannerman.dice.record import Working
from bannerman.dice.roller import Roller
from bannerman.dice.scope import Compiled, Scope
from bannerman.dice.source import Dice, Throw
from bannerman.event import found_in
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.values.value import Value


class NotShown(Exception):
    """The roll depends on something that its record does not hold."""


class _ShownDice(Dice):
    def __init__(self, throws: Sequence[Throw]) -> None:
        self.left = list(reversed(throws))

    def throw(self, sides: int) -> Throw:
        if not self.left or self.left[-1].sides != sides or not 0 < self.left[-1].face <= sides:
            raise Refusal("the formula calls for another die")
        return self.left.pop()


class _ShownRoller(Roller):
    """A roller that takes the values of references and functions from a published record."""

    def __init__(self, working: Working, dice: Dice, dialect: str) -> None:
        super().__init__(dice, dialect, Scope())
        self._working = working

    def look_up(self, node: ast.Node, find: Compiled) -> Value:
        return super().look_up(node, lambda _: self._value_of(node))

    def _value_of(self, node: ast.Node) -> Value:
        for term in self._working.terms[self.terms_recorded :][:1]:
            if self._working.formula[: term.end].endswith(node.span.text) and term.faces:
                value = term.faces[0].value
                return value if isinstance(value, int) else Fraction(value).limit_denominator(10**9)
        raise NotShown


def follows(working: Working, parse_expression: Callable[[str], ast.Node]) -> bool:
    """Whether a published roll's formula calls for just its dice, in that order, and gives its total."""
    throws = list(found_in(working, Throw))
    if not all(die.position for die in throws) and any(face.marks for term in working.terms for face in term.faces):
        raise NotShown
    in_order = sorted(throws, key=lambda die: die.position or 0) if all(die.position for die in throws) else throws
    return any(
        (again.terms, again.total) == (working.terms, working.total)
        for again in _readings(working, in_order, parse_expression)
    )


def _readings(working: Working, throws: list[Throw], parse_expression: Callable[[str], ast.Node]) -> Iterator[Working]:
    """Yield the roll as each dialect gives it, in chat and in a script, as the record does not say which it was."""
    for is_chat, dialect in ((is_chat, dialect) for is_chat in (True, False) for dialect in TITLES):
        roller = _ShownRoller(working, _ShownDice(throws), dialect)
        with suppress(ScriptError, Refusal):
            if is_chat and (formula := read_roll(working.formula, dialect)).text == working.formula:
                yield roller.working(working.formula, roller.roll(formula.root))
            elif not is_chat:
                node = parse_expression(working.formula)
                yield roller.working(working.formula, roller.evaluate(node), node.span.start)


def bonus_follows(formula: str, throws: Sequence[Throw], amount: int) -> bool:
    """Whether the formula of a bonus gives this amount with just these dice."""
    dice = _ShownDice(throws)
    with suppress(ScriptError):
        return Roller(dice, "foundry", Scope()).roll(read_roll(formula, "foundry").root) == amount and not dice.left
    return False
