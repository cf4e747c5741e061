"""Sampled odds: positions are played out in batches, each with its own seed, until the answer is sure enough."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Self, TypeAlias

from bannerman.analysis.estimate import Estimate
from bannerman.analysis.helper_process import HelperProcess, can_fork
from bannerman.analysis.position import Position, Tally
from bannerman.dice.stratified import TRIALS_IN_A_BATCH, StratifiedDice

Task: TypeAlias = tuple[int, int]
"""The number of an estimate, and a seed."""

_SECONDS_WORTH_A_FORK, _SECONDS_WORTH_A_FRESH_PROCESS = 0.05, 0.5
_BATCHES_TO_EXPECT = 30


class Sampler:
    """Shares out long work among `workers` processes. The answer is the same however it is shared.

    Every estimate gets the same seeds, so that luck favours none of several that are compared.
    """

    def __init__(self, estimates: Sequence[Estimate], workers: int, show: Callable[[], None]) -> None:
        self._estimates, self._workers, self._show = estimates, workers, show
        self._helpers: list[HelperProcess[list[Task], list[Tally]]] = []
        self._seconds_for_a_batch = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for helper in self._helpers:
            helper.close()

    def begin(self) -> None:
        """One batch for each, for a rough answer."""
        for estimate in (each for each in self._estimates if not (each.batches or each.is_exact)):
            started = time.process_time()
            estimate.add(play_batch(estimate.positions, 0))
            self._seconds_for_a_batch += time.process_time() - started
            self._show()

    def finish(self) -> None:
        self.begin()
        while tasks := self._next_tasks():
            for (number, _), batch in self._played(tasks):
                self._estimates[number].add(batch)
                self._show()

    def _next_tasks(self) -> list[Task]:
        """An estimate that is clearly behind another is worth only twice the margin."""
        best = max(each.win - each.margin for each in self._estimates)
        return [
            (number, len(each.batches) + more)
            for number, each in enumerate(self._estimates)
            if each.win + each.margin >= best or each.is_rough or each.margin > 2 * each.target
            for more in range(each.batches_to_add())
        ]

    def _played(self, tasks: list[Task]) -> Iterator[tuple[Task, Tally]]:
        """This process plays a share too."""
        self._start_helpers_if_worth_it()
        count = 1 + len(self._helpers)
        own, *others = (tasks[first::count] for first in range(count))
        for helper, share in zip(self._helpers, others, strict=True):
            helper.send(share)
        for number, seed in own:
            yield (number, seed), play_batch(self._estimates[number].positions, seed)
        for helper, share in zip(self._helpers, others, strict=True):
            yield from zip(share, helper.result(), strict=True)

    def _start_helpers_if_worth_it(self) -> None:
        worth_it = _SECONDS_WORTH_A_FORK if can_fork() else _SECONDS_WORTH_A_FRESH_PROCESS
        while self._seconds_for_a_batch * _BATCHES_TO_EXPECT > worth_it and len(self._helpers) < self._workers - 1:
            self._helpers.append(HelperProcess(partial(_play_share, [each.positions for each in self._estimates])))


def _play_share(positions: list[tuple[Position, ...]], tasks: list[Task]) -> list[Tally]:
    return [play_batch(positions[number], seed) for number, seed in tasks]


def play_batch(positions: tuple[Position, ...], seed: int) -> Tally:
    dice, tally = StratifiedDice(seed), Tally(samples=TRIALS_IN_A_BATCH)
    for number in range(TRIALS_IN_A_BATCH):
        dice.begin_trial(number)
        position = positions[dice.roll(len(positions)) - 1]
        trial = position.begin(dice)
        trial.play()
        tally.count(position, trial.game, 1)
    return tally
