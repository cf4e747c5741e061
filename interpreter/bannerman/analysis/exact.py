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
_ROLLS_TO_EXPECT = 3
"""The search goes roll by roll, and gives up early if the budget would not pay for so many more."""


def solve(position: Position, budget: Budget) -> Tally:
    """Return the exact chance of each ending. Raises `TooHard` when the states outgrow the budget."""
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
    """Return each unfinished state, with where it can go next and how likely that is."""
    moves: dict[bytes, dict[bytes, Fraction]] = {}
    is_scripted = position.catalog.books[position.book].is_scripted
    cost = (_COST_OF_A_SCRIPTED_STEP if is_scripted else _COST_OF_A_STEP) + len(position.state) / 150
    states = [_START]
    while states:
        left_before, unfinished = budget.left, dict[bytes, None]()
        for state in states:
            following = moves[state] = {}
            for (after, finished), weight, out_of in every_way(partial(_advance, position, state), budget, cost):
                share = Fraction(weight, out_of)
                following[after] = following[after] + share if after in following else share
                if not finished:
                    unfinished[after] = None
            # A tie that changes nothing is simply thrown again.
            if again := following.pop(state, 0):
                if again == 1:
                    raise TooHard
                moves[state] = {after: share / (1 - again) for after, share in following.items()}
        cost_of_a_state = (left_before - budget.left) / len(states)
        states = [state for state in unfinished if state not in moves]
        if _ROLLS_TO_EXPECT * len(states) * cost_of_a_state > budget.left:
            raise TooHard
    return moves


def _advance(position: Position, state: bytes, dice: ForkingDice) -> tuple[bytes, bool]:
    """Play from a state until dice have been thrown. Return the new state, and whether the fight is over."""
    trial = position.begin(dice) if state == _START else position.open(state, dice)
    encounter = trial.game.encounter
    while encounter.agenda and not dice.depth:
        trial.step()
    return trial.save(), not encounter.agenda
