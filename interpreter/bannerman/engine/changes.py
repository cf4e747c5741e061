"""`+=` and `-=`, by a number or by a percentage."""

import math
from fractions import Fraction

from msgspec import Struct

from bannerman.values.operators import within_limit
from bannerman.values.value import Number, as_whole


class Change(Struct, frozen=True):
    amount: Number
    """It is negative for `-=`."""
    is_percent: bool

    def applied_to(self, figure: Number) -> Number:
        """A percentage of a figure is rounded half up."""
        if not self.is_percent:
            return within_limit(figure + self.amount)
        step = math.floor(abs(Fraction(figure * self.amount)) / 100 + Fraction(1, 2))
        return within_limit(figure + (step if self.amount > 0 else -step))

    def whole(self, figure: int, what: str) -> int:
        return as_whole(self.applied_to(figure), what)
