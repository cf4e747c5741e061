"""Working out several scenarios together: each exactly if that is affordable, and otherwise by sampling."""

from collections.abc import Callable
from contextlib import suppress

from bannerman.analysis import exact
from bannerman.analysis.estimate import Estimate
from bannerman.analysis.position import Tally
from bannerman.analysis.sampled import Sampler
from bannerman.dice.weights import Budget, TooHard
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.recurring import FailedWithoutRollback


def work_out(context: Interpreter, estimates: list[Estimate], exact_allowance: int, so_far: Callable[[], str]) -> None:
    """`so_far` words the rough answer."""
    try:
        _work_out(context, estimates, exact_allowance, so_far)
    except FailedWithoutRollback:
        for each in estimates:
            each.positions = tuple(position.with_rollback() for position in each.positions)
            each.tally, each.batches, each.imbalances, each.is_exact, each.events_failed = Tally(), [], [], False, True
        _work_out(context, estimates, exact_allowance, so_far)


def _work_out(context: Interpreter, estimates: list[Estimate], exact_allowance: int, so_far: Callable[[], str]) -> None:
    front_end = context.options.front_end
    progress = front_end.progress or (lambda words: None)
    sampler = Sampler(estimates, lambda: progress(so_far))
    with context.released(only_looks=True):
        try:
            if front_end.progress:
                sampler.give_a_rough_answer()
            for estimate in estimates:
                if all(each.may_be_exact for each in estimate.positions):
                    _solve_exactly(estimate, exact_allowance)
            sampler.finish(front_end.workers)
        finally:
            progress(None)


def _solve_exactly(estimate: Estimate, allowance: int) -> None:
    with suppress(TooHard):
        tally = Tally()
        for position in estimate.positions:
            tally.add(exact.solve(position, Budget(allowance)))
        estimate.tally, estimate.is_exact = tally, True
