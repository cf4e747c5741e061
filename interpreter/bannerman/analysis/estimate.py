"""What the trials so far say about one question, and how sure that is."""

import math
from dataclasses import dataclass, field

from bannerman.analysis.position import DRAW, LOSS, WIN, Position, Tally
from bannerman.dice.distribution import margin_of
from bannerman.dice.stratified import TRIALS_IN_A_BATCH

_FEWEST_BATCHES = 10


@dataclass
class Estimate:
    positions: tuple[Position, ...]
    """Each is as likely as another."""
    target: float
    """The margin that is wanted."""
    results: tuple[str, ...] = (WIN, DRAW, LOSS)
    """Those whose chances the margin is for."""
    most_effort: float = math.inf
    """Once the trials have cost so much, twice the margin will do."""
    tally: Tally = field(default_factory=Tally)
    batches: list[list[int]] = field(default_factory=list)
    """How often each result came in each."""
    is_exact: bool = False
    events_failed: bool = False

    def __str__(self) -> str:
        return f"{self.win:.0%} ±{math.ceil(100 * self.margin)}"

    def add(self, batch: Tally) -> None:
        self.tally.add(batch)
        self.batches.append([int(batch.results[result]) for result in self.results])

    @property
    def win(self) -> float:
        return float(self.tally.chance(WIN))

    @property
    def is_rough(self) -> bool:
        return not self.is_exact and len(self.batches) < _FEWEST_BATCHES

    @property
    def margin(self) -> float:
        """At 95%. The trials of a batch depend on one another, so it comes from how much the batches differ."""
        count, trials = len(self.batches), self.tally.samples
        if self.is_exact or self.is_rough:
            return margin_of(trials)
        spread = max(map(_variance, zip(*self.batches, strict=True))) / TRIALS_IN_A_BATCH**2
        # The first term allows for few batches, and for stopping when they happen to agree. The last allows for a
        # result so rare that it has not been seen yet.
        return min(margin_of(trials), (1.96 + 4 / count) * math.sqrt(spread / count + 1 / trials**2))

    def batches_to_add(self) -> int:
        """Fewer than seem to be needed, as that guess gets better on the way."""
        count = len(self.batches)
        if self.is_rough:
            return _FEWEST_BATCHES - count
        needed = count * (self.margin / self.target) ** 2
        affordable = count * self.most_effort / max(1, self.tally.effort)
        missing = min(needed, max(needed / 4, affordable)) - count
        return min(count, 2 * math.ceil(missing / 4)) if missing > 0 else 0


def _variance(counts: tuple[int, ...]) -> float:
    """In whole numbers until the end, so that the order of the batches cannot change it."""
    size = len(counts)
    return (size * sum([count**2 for count in counts]) - sum(counts) ** 2) / (size * (size - 1))
