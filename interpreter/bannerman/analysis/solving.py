"""Working out several estimates together: each exactly if that is affordable, and otherwise by sampling."""

from collections.abc import Callable
from contextlib import suppress

from bannerman.analysis import exact
from bannerman.analysis.estimate import Estimate
from bannerman.analysis.position import Tally
from bannerman.analysis.sampled import Sampler
from bannerman.dice.weights import Budget, TooHard
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.recurring import FailedWithoutRollback

_BATCHES_FOR_ROUGH_ODDS = 4


def work_out(context: Interpreter, estimates: list[Estimate], exact_allowance: int, so_far: Callable[[], str]) -> None:
    """Fill in some estimates. `so_far` words the rough answer for a front end that shows progress.

    Trials first keep no way to take an event back, which is quicker. If one fails, they start again and keep one.
    """
    front_end = context.options.front_end
    progress = front_end.progress or (lambda words: None)
    sampler = Sampler(estimates, lambda: progress(so_far))
    try:
        with context.released(only_looks=True):
            try:
                if front_end.wants_rough_odds:
                    sampler.give_a_rough_answer(_BATCHES_FOR_ROUGH_ODDS)
                    return
                if front_end.progress:
                    sampler.give_a_rough_answer(1)
                for estimate in estimates:
                    _solve_exactly_if_possible(estimate, exact_allowance)
                sampler.finish(front_end.workers)
            finally:
                progress(None)
    except FailedWithoutRollback:
        for each in estimates:
            each.positions = tuple(position.with_rollback() for position in each.positions)
            each.tally, each.batches, each.is_exact, each.events_failed = Tally(), [], False, True
        work_out(context, estimates, exact_allowance, so_far)


def _solve_exactly_if_possible(estimate: Estimate, allowance: int) -> None:
    if all(each.may_be_exact for each in estimate.positions):
        with suppress(TooHard):
            tally = Tally()
            for position in estimate.positions:
                tally.add(exact.solve(position, Budget(allowance)))
            estimate.tally, estimate.is_exact = tally, True
