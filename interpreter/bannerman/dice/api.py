"""`bannerman.roll` and `bannerman.distribution`: formulas outside any game."""

from bannerman.dice.distribution import Distribution, distribution_of
from bannerman.dice.notation import read_roll
from bannerman.dice.record import Working
from bannerman.dice.roller import Roller
from bannerman.dice.scope import Scope
from bannerman.dice.source import GameDice, RandomDice, Stream
from bannerman.language.formula import Formula
from bannerman.values.value import show

_UNSEEDED = RandomDice()
_NO_GAME = Scope()


class Roll:
    """A formula that has been rolled. `str()` shows every die."""

    __slots__ = ("_formula", "_roller", "total")

    def __init__(self, formula: Formula, roller: Roller) -> None:
        self._formula = formula
        self._roller = roller
        self.total = roller.roll(formula.root)

    @property
    def working(self) -> Working:
        return self._roller.working(self._formula.text, self.total)

    def __str__(self) -> str:
        return f"{''.join(map(str, self.working.pieces()))} = {show(self.total)}"

    def __repr__(self) -> str:
        return f"<Roll {self}>"


def roll(formula: str, *, dialect: str = "foundry", seed: int | str | None = None) -> Roll:
    """Roll a formula, as `/r` does. Raises `ScriptError` if it cannot be read."""
    dice = _UNSEEDED if seed is None else GameDice(Stream(str(seed)))
    return Roll(read_roll(formula, dialect), Roller(dice, dialect, _NO_GAME))


def distribution(formula: str, *, dialect: str = "foundry") -> Distribution:
    """Return the chance of each total of a formula. Its `exact` is false if it had to be sampled."""
    return distribution_of(read_roll(formula, dialect).root, dialect, _NO_GAME, chat=True)
