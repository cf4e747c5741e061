"""What the trials so far say about one question, and how sure that is."""

import math
from dataclasses import dataclass, field

from bannerman.analysis.position import DRAW, LOSS, WIN, Position, Tally
from bannerman.dice.distribution import margin_of
from bannerman.dice.stratified import TRIALS_IN_A_SET

_FEWEST_BATCHES = 8
_CLOSE = 0.3
"""A fight is close if each side has at least this chance."""
_VARIANCE_OF_A_CLOSE_WIN = 0.16
"""For one trial. Free dice would give 0.25, and spreading them takes about a third off."""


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
    def widest_margin(self) -> float:
        """The margin that holds for any chance in the tally. A trial and its mirror image count as one."""
        return margin_of(self.tally.samples - self.tally.mirrored)

    @property
    def margin(self) -> float:
        """The margin at 95%. The trials of a batch depend on one another, so it comes from how the batches differ."""
        count, trials = len(self.batches), self.tally.samples
        if self.is_exact or count < _FEWEST_BATCHES:
            return self.widest_margin
        spread = max(map(_variance, zip(*self.batches, strict=True))) / (2 * TRIALS_IN_A_SET) ** 2
        # The first term allows for few batches, and for stopping when they happen to agree. The last allows for a
        # result so rare that it has not been seen yet.
        return min(self.widest_margin, (1.96 + 4 / count) * math.sqrt(spread / count + 1 / trials**2))

    def should_mirror(self) -> bool:
        """Return whether the second set of trials in each further batch should mirror the first.

        That evens out the wins and losses of a close fight. But the mirror image of a draw may be a draw too, and then
        the chance of a draw could vary more than that of a win does without mirroring.
        """
        tally = self.tally
        if len(self.batches) < _FEWEST_BATCHES or min(tally.chance(WIN), tally.chance(LOSS)) < _CLOSE:
            return False
        draw = tally.chance(DRAW)
        both = tally.mirrored_draws / tally.mirrored if tally.mirrored else draw**2
        return DRAW not in self.results or draw + both - 2 * draw**2 < _VARIANCE_OF_A_CLOSE_WIN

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


def _variance(counts: tuple[int, ...]) -> float:
    """Return the sample variance. It uses whole numbers, so that the order of the batches cannot change it."""
    size = len(counts)
    return (size * sum([count**2 for count in counts]) - sum(counts) ** 2) / (size * (size - 1))
