"""Odds and advice."""

from msgspec import Struct

from bannerman.event import Answer


class Bar(Struct):
    low: int | float
    high: int | float
    chance: float
    at_least: float
    fraction: str = ""


class FormulaOdds(Answer):
    formula: str
    mean: float
    spread: float
    least: int | float
    most: int | float
    bars: list[Bar]
    """Empty for a condition, whose chance is the mean."""
    fraction: str
    """The exact mean, if it is short enough to write."""
    samples: int
    margin: float
    tail: float


class UnitOdds(Struct):
    name: str
    men: int
    men_lost: float
    fates: dict[str, float]


class FightOdds(Answer):
    kind: str
    sides: list[str]
    win: float
    draw: float
    loss: float
    samples: int
    margin: float
    """Of those three chances."""
    units: list[UnitOdds]
    assumes: list[str]
    margin_of_fates: float = 0


class Choice(Struct):
    orders: str
    win: float
    risk: float
    margin: float
    as_good_as_above: bool = False


class Advice(Answer):
    army: str
    risk: str
    """What the risk of each choice measures."""
    choices: list[Choice]
    assumes: list[str]
