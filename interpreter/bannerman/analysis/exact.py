"""Exact odds: every step is played every way, and positions that come out the same are joined."""

from collections import defaultdict
from fractions import Fraction
from functools import partial
from graphlib import CycleError, TopologicalSorter

from msgspec import msgpack

from bannerman.analysis.position import Position, Tally
from bannerman.dice.every_way import ForkingDice, every_way
from bannerman.dice.weights import Budget, TooHard
from bannerman.engine import rounds

_START = b""


def solve(position: Position, budget: Budget) -> Tally:
    """Raises `TooHard` when the positions outgrow the budget."""
    moves = _explore(position, budget)
    try:
        last_to_first = list(TopologicalSorter(moves).static_order())
    except CycleError:
        raise TooHard from None
    tally, reach = Tally(), defaultdict[bytes, Fraction](Fraction, {_START: Fraction(1)})
    for world in reversed(last_to_first):
        chance = reach.pop(world)
        if world not in moves:
            tally.count(position, position.decode(world), chance)
        for following, share in moves.get(world, {}).items():
            reach[following] += chance * share
    return tally


def _explore(position: Position, budget: Budget) -> dict[bytes, dict[bytes, Fraction]]:
    """Each unfinished position, with where it can go next and how likely that is."""
    moves: dict[bytes, dict[bytes, Fraction]] = {}
    waiting = [_START]
    cost = 20 + len(position.world) / 150
    while waiting:
        world = waiting.pop()
        if world in moves:
            continue
        following = moves[world] = {}
        for (after, finished), weight, out_of in every_way(partial(_advance, position, world), budget, cost):
            share = Fraction(weight, out_of)
            following[after] = following[after] + share if after in following else share
            if not finished:
                waiting.append(after)
        # A tie that changes nothing is simply thrown again.
        if again := following.pop(world, 0):
            if again == 1:
                raise TooHard
            moves[world] = {after: share / (1 - again) for after, share in following.items()}
    return moves


def _advance(position: Position, world: bytes, dice: ForkingDice) -> tuple[bytes, bool]:
    """Play until dice have been thrown."""
    game = position.open(world or position.world, dice)
    if world == _START:
        position.begin(game)
    while game.now.agenda and not dice.depth:
        rounds.take_step(game)
    return msgpack.encode(game.world), not game.now.agenda
