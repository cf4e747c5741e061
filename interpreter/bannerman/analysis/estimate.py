"""What the trials so far say about one question, and how sure that is."""

import math
from dataclasses import dataclass, field
from operator import add, sub
from typing import TypeAlias

from bannerman.analysis.position import DRAW, LOSS, WIN, Position, Tally
from bannerman.dice.distribution import margin_of
from bannerman.dice.stratified import TRIALS_IN_A_SET

Batch: TypeAlias = tuple[Tally, Tally]
"""Two sets of trials. The dice of the second mirror those of the first, for as long as that narrows the margin."""

_FEWEST_BATCHES = 10


@dataclass
class Estimate:
    positions: tuple[Position, ...]
    """The positions that the fight may start from. Each is as likely as another."""
    target: float
    """The margin that is wanted."""
    results: tuple[str, ...] = (WIN, DRAW, LOSS)
    """The results whose chances the margin is for."""
    most_effort: float = math.inf
    """Once the trials have cost so much, twice the margin will do."""
    tally: Tally = field(default_factory=Tally)
    batches: list[list[int]] = field(default_factory=list)
    """How often each result came in each batch."""
    imbalances: list[list[int]] = field(default_factory=list)
    """How much more often it came in the first set of each batch than in the second."""
    is_exact: bool = False
    events_failed: bool = False

    def __str__(self) -> str:
        return f"{self.win:.0%} ±{math.ceil(100 * self.margin)}"

    def add(self, batch: Batch) -> None:
        for each in batch:
            self.tally.add(each)
        first, second = ([int(each.results[result]) for result in self.results] for each in batch)
        self.batches.append(list(map(add, first, second)))
        self.imbalances.append(list(map(sub, first, second)))

    @property
    def win(self) -> float:
        return float(self.tally.chance(WIN))

    @property
    def widest_margin(self) -> float:
        """The margin that holds for any chance in the tally. A trial and its mirror image count as one."""
        return margin_of(self.tally.samples // 2)

    @property
    def margin(self) -> float:
        """The margin at 95%. The trials of a batch depend on one another, so it comes from how the batches differ."""
        count, trials = len(self.batches), self.tally.samples
        if self.is_exact or count < _FEWEST_BATCHES:
            return self.widest_margin
        spread = max(_variances(self.batches)) / (2 * TRIALS_IN_A_SET) ** 2
        # The first term allows for few batches, and for stopping when they happen to agree. The last allows for a
        # result so rare that it has not been seen yet.
        return min(self.widest_margin, (1.96 + 4 / count) * math.sqrt(spread / count + 1 / trials**2))

    @property
    def mirrors(self) -> bool:
        """Whether to go on mirroring. It evens out wins and losses, but the mirror image of a draw is often a draw."""
        if (count := len(self.batches)) < _FEWEST_BATCHES:
            return True
        mirrored, imbalances = _variances(self.batches), _variances(self.imbalances)
        independent: float = max(map(add, mirrored, imbalances)) / 2
        # The fewer the batches, the clearer the harm must be.
        return max(mirrored) <= (1 + 4 / count) * independent

    def batches_to_add(self, best: float) -> int:
        """Return how many batches to play next: fewer than seem to be needed, as that guess gets better on the way.

        If its chance is clearly below the `best` that is known of another estimate, twice the margin will do.
        """
        count = len(self.batches)
        if self.is_exact:
            return 0
        if count < _FEWEST_BATCHES:
            return _FEWEST_BATCHES - count
        target = self.target if self.win + self.margin >= best else 2 * self.target
        needed = count * (self.margin / target) ** 2
        affordable = count * self.most_effort / max(1, self.tally.effort)
        missing = min(needed, max(needed / 4, affordable)) - count
        return min(count, 2 * math.ceil(missing / 4)) if missing > 0 else 0


def _variances(rows: list[list[int]]) -> list[float]:
    """Return each column's sample variance. It uses whole numbers, so that the order of the rows cannot change it."""
    size = len(rows)
    return [
        (size * sum([count**2 for count in counts]) - sum(counts) ** 2) / (size * (size - 1))
        for counts in zip(*rows, strict=True)
    ]
