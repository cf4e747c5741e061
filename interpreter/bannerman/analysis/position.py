"""A position to play on from, again and again, and the tally of how it ends."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any

from msgspec import msgpack

from bannerman.dice.source import Dice
from bannerman.engine import books, rounds
from bannerman.engine.game import AnyGame, Game
from bannerman.engine.state import World

WIN, DRAW, LOSS = "win", "draw", "loss"


@dataclass(frozen=True)
class Position:
    """Plain data, so that another process can be sent it."""

    book: str
    figures: object
    world_type: type[World[Any, Any]]
    world: bytes
    side: int
    """Whose chances are meant, in a battle."""
    contestants: tuple[int, ...]
    """For a duel or a clash and not the battle: the one whose chances are meant, and the other."""
    watched: tuple[int, ...]

    def open(self, world: bytes, dice: Dice) -> AnyGame:
        return Game(books.load(self.book), self.figures, self.decode(world), dice, None)

    def decode(self, world: bytes) -> Any:
        return _decoder(self.world_type, self.book).decode(world)

    def begin(self, game: AnyGame) -> None:
        """Answer any open question as by default, and leave the rest to the captain."""
        if game.now.question and game.book.answer:
            game.book.answer(game, game.now.question.answers[0])
        if game.open_battle and not self.contestants:
            rounds.schedule(game, to_the_end=True)

    def result(self, world: World[Any, Any]) -> str:
        now = world.now
        if self.contestants:
            return {self.contestants[0]: WIN, self.contestants[1]: LOSS}.get(now.victor, DRAW)
        assert now.battle
        return {self.side: WIN, None: DRAW}.get(now.battle.winner, LOSS)


@cache
def _decoder(world_type: Any, name: str) -> msgpack.Decoder[Any]:
    book = books.load(name)
    return msgpack.Decoder(world_type[book.unit_type, book.scene_type])


@dataclass
class Tally:
    """Endings, weighted by their exact chances or counted one by one."""

    total: int | Fraction = 0
    samples: int = 0
    results: defaultdict[str, int | Fraction] = field(default_factory=lambda: defaultdict(int))
    fates: defaultdict[tuple[int, str, int], int | Fraction] = field(default_factory=lambda: defaultdict(int))
    """By unit, status and men."""

    def count(self, position: Position, world: World[Any, Any], weight: int | Fraction) -> None:
        self.total += weight
        self.results[position.result(world)] += weight
        for number in position.watched:
            if unit := world.units.get(number):
                self.fates[number, unit.status, unit.men] += weight

    def add(self, other: "Tally", weight: int | Fraction = 1) -> None:
        self.total += other.total * weight
        self.samples += other.samples
        for result, count in other.results.items():
            self.results[result] += count * weight
        for fate, count in other.fates.items():
            self.fates[fate] += count * weight

    def chance(self, result: str) -> Fraction:
        return Fraction(self.results[result], self.total)
