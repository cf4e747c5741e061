"""Rulings: our readings of what the rulebooks do not settle. docs/ lists each of them, with its reason."""

from msgspec import Struct


class Ruling(Struct, frozen=True):
    text: str
    reason: str


FIELD_RULINGS = {
    "spares": Ruling(
        "Sub units pair off in line order, and those left over are spare.", "Neither book says who faces whom."
    ),
    "captain": Ruling(
        "Under fight, a spare with no order flanks, at each end of the enemy line in turn.",
        "A larger army should not stand idle because nobody typed an order.",
    ),
}
