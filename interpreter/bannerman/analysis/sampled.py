"""Sampled odds: positions are played out in batches, each with its own seed, until the answer is sure enough."""

import timeit
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import TypeAlias

from bannerman.analysis.estimate import Estimate
from bannerman.analysis.helper_process import HelperProcess, can_fork
from bannerman.analysis.position import Position, Tally
from bannerman.dice.source import RandomDice
from bannerman.dice.stratified import TRIALS_IN_A_BATCH, StratifiedDice

Task: TypeAlias = tuple[int, int]
"""The number of an estimate, and a seed."""

_SECONDS_WORTH_A_FORK, _SECONDS_WORTH_A_FRESH_PROCESS = 0.05, 0.5
_TRIALS_TO_EXPECT = 30 * TRIALS_IN_A_BATCH


class Sampler(ExitStack):
    """Shares out long work among `workers` processes. The answer is the same however it is shared.

    Every estimate gets the same seeds, so that luck favours none of several that are compared.
    """

    def __init__(self, estimates: Sequence[Estimate], workers: int, show: Callable[[], None]) -> None:
        super().__init__()
        self._estimates, self._workers, self._show = estimates, workers, show
        self._helpers: list[HelperProcess[list[Task], list[Tally]]] = []

    def give_a_rough_answer(self) -> None:
        """One batch for each, before any helper is started."""
        for estimate in (each for each in self._estimates if not (each.batches or each.is_exact)):
            estimate.add(play_batch(estimate.positions, 0))
            self._show()

    def finish(self) -> None:
        self._start_helpers_if_worth_it()
        while tasks := self._next_tasks():
            for (number, _), batch in self._played(tasks):
                self._estimates[number].add(batch)
                self._show()

    def _next_tasks(self) -> list[Task]:
        """An estimate that is clearly behind another is worth only twice the margin."""
        best = max((each.win - each.margin for each in self._estimates if each.tally.total), default=0)
        return [
            (number, len(each.batches) + more)
            for number, each in enumerate(self._estimates)
            if each.is_rough or each.win + each.margin >= best or each.margin > 2 * each.target
            for more in range(each.batches_to_add())
        ]

    def _played(self, tasks: list[Task]) -> Iterator[tuple[Task, Tally]]:
        """This process plays a share too."""
        count = 1 + len(self._helpers)
        own, *others = (tasks[first::count] for first in range(count))
        for helper, share in zip(self._helpers, others, strict=True):
            helper.send(share)
        for number, seed in own:
            yield (number, seed), play_batch(self._estimates[number].positions, seed)
        for helper, share in zip(self._helpers, others, strict=True):
            yield from zip(share, helper.result(), strict=True)

    def _start_helpers_if_worth_it(self) -> None:
        if self._workers == 1:
            return
        worth_it = _SECONDS_WORTH_A_FORK if can_fork() else _SECONDS_WORTH_A_FRESH_PROCESS
        seconds = sum(_seconds_for_a_trial(each.positions[0]) for each in self._estimates if not each.is_exact)
        for _ in range(self._workers - 1 if seconds * _TRIALS_TO_EXPECT > worth_it else 0):
            helper = HelperProcess(partial(_play_share, [each.positions for each in self._estimates]))
            self._helpers.append(self.enter_context(closing(helper)))


def _seconds_for_a_trial(position: Position) -> float:
    """The quicker of two counts, as the first fills caches."""
    return min(timeit.repeat(lambda: position.begin(RandomDice(0)).play(), repeat=2, number=1))


def _play_share(positions: list[tuple[Position, ...]], tasks: list[Task]) -> list[Tally]:
    return [play_batch(positions[number], seed) for number, seed in tasks]


def play_batch(positions: tuple[Position, ...], seed: int) -> Tally:
    dice, tally = StratifiedDice(seed), Tally(samples=TRIALS_IN_A_BATCH)
    trials = [position.trials(dice) for position in positions]
    for number in range(TRIALS_IN_A_BATCH):
        dice.begin_trial(number)
        chosen = dice.roll(len(positions)) - 1
        position, trial = positions[chosen], next(trials[chosen])
        first_round = trial.round
        trial.play()
        tally.effort += len(position.watched) * (1 + trial.round - first_round)
        tally.count(position, trial.game, 1)
    return tally
