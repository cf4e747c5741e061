"""Exact odds: every step is played every way, and positions that come out the same are joined."""

from collections import defaultdict
from fractions import Fraction
from functools import partial
from graphlib import CycleError, TopologicalSorter

from bannerman.analysis.position import Position, Tally
from bannerman.dice.every_way import ForkingDice, every_way
from bannerman.dice.source import Dice
from bannerman.dice.weights import Budget, TooHard

_START = b"start"
_COST_OF_A_STEP, _COST_OF_A_SCRIPTED_STEP = 20, 300


def solve(position: Position, budget: Budget) -> Tally:
    """Raises `TooHard` when the positions outgrow the budget."""
    moves = _explore(position, budget)
    try:
        last_to_first = list(TopologicalSorter(moves).static_order())
    except CycleError:
        raise TooHard from None
    tally, reach = Tally(), defaultdict[bytes, Fraction](Fraction, {_START: Fraction(1)})
    for state in reversed(last_to_first):
        chance = reach.pop(state)
        if state not in moves:
            tally.count(position, position.open(state, Dice()).game, chance)
        for following, share in moves.get(state, {}).items():
            reach[following] += chance * share
    return tally


def _explore(position: Position, budget: Budget) -> dict[bytes, dict[bytes, Fraction]]:
    """Each unfinished position, with where it can go next and how likely that is."""
    moves: dict[bytes, dict[bytes, Fraction]] = {}
    waiting = [_START]
    is_scripted = position.catalog.books[position.book].is_scripted
    cost = (_COST_OF_A_SCRIPTED_STEP if is_scripted else _COST_OF_A_STEP) + len(position.state) / 150
    while waiting:
        state = waiting.pop()
        if state in moves:
            continue
        following = moves[state] = {}
        left_before = budget.left
        for (after, finished), weight, out_of in every_way(partial(_advance, position, state), budget, cost):
            share = Fraction(weight, out_of)
            following[after] = following[after] + share if after in following else share
            if not finished:
                waiting.append(after)
        # A rule that counts men leads to hundreds of positions at each step, each as costly as this one.
        if is_scripted and (left_before - budget.left) * len(set(waiting) - moves.keys()) > budget.left:
            raise TooHard
        # A tie that changes nothing is simply thrown again.
        if again := following.pop(state, 0):
            if again == 1:
                raise TooHard
            moves[state] = {after: share / (1 - again) for after, share in following.items()}
    return moves


def _advance(position: Position, state: bytes, dice: ForkingDice) -> tuple[bytes, bool]:
    """Play until dice have been thrown."""
    trial = position.begin(dice) if state == _START else position.open(state, dice)
    encounter = trial.game.encounter
    while encounter.agenda and not dice.depth:
        trial.step()
    return trial.save(), not encounter.agenda
