"""Sampled odds: positions are played out in batches, each with its own seed, until the answer is sure enough."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import TypeAlias

from bannerman.analysis.estimate import Estimate
from bannerman.analysis.helper_process import HelperProcess, can_fork
from bannerman.analysis.position import DRAW, Position, Tally, Trial
from bannerman.dice.stratified import TRIALS_IN_A_SET, StratifiedDice

Task: TypeAlias = tuple[int, int, bool]
"""The number of an estimate, the seed of a batch, and whether its second set mirrors its first."""

_SECONDS_WORTH_A_FORK, _SECONDS_WORTH_A_FRESH_PROCESS = 0.05, 0.5
_BATCHES_TO_EXPECT = 30


class Sampler:
    """Adds batches to some estimates. Each gets the same seeds, so that luck favours none of those compared."""

    def __init__(self, estimates: Sequence[Estimate], show_progress: Callable[[], None]) -> None:
        self._estimates, self._show_progress = estimates, show_progress
        self._batches = Batches([each.positions for each in estimates])

    def give_a_rough_answer(self, batches: int) -> None:
        """Play until each estimate has so many batches."""
        for number, estimate in enumerate(self._estimates):
            while len(estimate.batches) < batches and not estimate.is_exact:
                self._play(number, len(estimate.batches), False)

    def finish(self, workers: int) -> None:
        """Play until every estimate is sure enough. Long work is shared among processes, with the same answer."""
        with ExitStack() as stack:
            count = workers - 1 if workers > 1 and self._is_worth_sharing() else 0
            helpers = [stack.enter_context(closing(HelperProcess(self._batches.play_all))) for _ in range(count)]
            while tasks := self._next_tasks():
                own, *others = (tasks[first :: count + 1] for first in range(count + 1))
                for helper, share in zip(helpers, others, strict=True):
                    helper.send(share)
                for task in own:
                    self._play(*task)
                for helper, share in zip(helpers, others, strict=True):
                    for (number, *_), batch in zip(share, helper.result(), strict=True):
                        self._add(number, batch)

    def _play(self, number: int, seed: int, mirrors: bool) -> None:
        self._add(number, self._batches.play(number, seed, mirrors))

    def _add(self, number: int, batch: Tally) -> None:
        self._estimates[number].add(batch)
        self._show_progress()

    def _next_tasks(self) -> list[Task]:
        best = max((each.win - each.margin for each in self._estimates if each.tally.total), default=0)
        tasks: list[Task] = []
        for number, each in enumerate(self._estimates):
            played, mirrors = len(each.batches), each.should_mirror()
            tasks += [(number, played + more, mirrors) for more in range(each.batches_to_add(best))]
        return tasks

    def _is_worth_sharing(self) -> bool:
        """Time the next batch, and guess from it whether the rest would repay the start of other processes."""
        unsolved = [number for number, each in enumerate(self._estimates) if not each.is_exact]
        started = time.process_time()
        for number in unsolved[:1]:
            self._play(number, len(self._estimates[number].batches), False)
        seconds = (time.process_time() - started) * len(unsolved) * _BATCHES_TO_EXPECT
        return seconds > (_SECONDS_WORTH_A_FORK if can_fork() else _SECONDS_WORTH_A_FRESH_PROCESS)


class Batches:
    """Plays batches of trials. It keeps each position's source of trials, which may hold a warm interpreter."""

    def __init__(self, positions: list[tuple[Position, ...]]) -> None:
        self._positions, self._dice = positions, StratifiedDice()
        self._trials: list[list[Iterator[Trial]]] = [[each.trials(self._dice) for each in own] for own in positions]

    def __reduce__(self) -> tuple[type["Batches"], tuple[list[tuple[Position, ...]]]]:
        return Batches, (self._positions,)

    def play_all(self, tasks: list[Task]) -> list[Tally]:
        return [self.play(*task) for task in tasks]

    def play(self, number: int, seed: int, mirrors: bool) -> Tally:
        """Play two sets of trials for an estimate. The second has dice of its own, or else mirrors the first."""
        tally = Tally(samples=2 * TRIALS_IN_A_SET)
        self._dice.begin_set(2 * seed)
        first = self._play_set(number, tally)
        self._dice.begin_set(2 * seed if mirrors else 2 * seed + 1, is_mirrored=mirrors)
        second = self._play_set(number, tally)
        if mirrors:
            tally.mirrored = TRIALS_IN_A_SET
            tally.mirrored_draws = sum(one == other == DRAW for one, other in zip(first, second, strict=True))
        return tally

    def _play_set(self, number: int, tally: Tally) -> list[str]:
        positions, results = self._positions[number], []
        for index in range(TRIALS_IN_A_SET):
            self._dice.begin_trial(index)
            chosen = self._dice.roll(len(positions)) - 1
            position, trial = positions[chosen], next(self._trials[number][chosen])
            first_round = trial.round
            trial.play()
            tally.effort += len(position.watched) * (1 + trial.round - first_round)
            results.append(tally.count(position, trial.game, 1))
        return results
