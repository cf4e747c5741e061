"""`+=` and `-=`, by a number or by a percentage."""

from msgspec import Struct

from bannerman.values.operators import within_limit
from bannerman.values.value import Number, as_whole


class Change(Struct, frozen=True):
    amount: Number
    """It is negative for `-=`."""
    is_percent: bool

    def applied_to(self, figure: Number) -> Number:
        """Return the figure after the change. A percentage of it is rounded half up."""
        if not self.is_percent:
            return within_limit(figure + self.amount)
        product = figure * self.amount
        step = (50 + product if product > 0 else 50 - product) // 100
        return within_limit(figure + (step if self.amount > 0 else -step))

    def whole(self, figure: int, what: str) -> int:
        result = self.applied_to(figure)
        return result if type(result) is int else as_whole(result, what)
