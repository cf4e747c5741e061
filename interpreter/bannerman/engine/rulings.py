"""Rulings: our readings of what the rulebooks do not settle. docs/ lists each of them, with its reason."""

from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from bannerman.engine.figures import SharedFigures

if TYPE_CHECKING:
    from bannerman.engine.rulebook import AnyRulebook


class Ruling(Struct, frozen=True):
    text: str
    """It may name a figure, like `{rule.rounds}`, so that it stays true under a house rule."""
    reason: str


FIELD_RULINGS = {
    "spares": Ruling(
        "Sub units pair off in the order of their lines. Those left without an opponent are spare.",
        "Neither book says who faces whom.",
    ),
    "captain": Ruling(
        "The captain sends spare sub units with no order to flank the two ends of the enemy line in turn.",
        "A larger army should not stand idle because nobody typed an order.",
    ),
}


@lru_cache(maxsize=16)
def rulings_under(book: "AnyRulebook", figures: SharedFigures) -> dict[str, Ruling]:
    """Return the field's rulings and a rulebook's, worded with the figures in force."""
    rulings = {**FIELD_RULINGS, **book.rulings}
    return {name: Ruling(each.text.format(rule=figures), each.reason) for name, each in rulings.items()}
