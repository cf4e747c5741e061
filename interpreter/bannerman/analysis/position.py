"""A position to play on from, again and again, and the tally of how it ends."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial

from msgspec import Struct, msgpack

from bannerman.dice.source import Dice
from bannerman.engine import rounds
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import Game, GameOf
from bannerman.engine.rulebook import AnyRulebook
from bannerman.engine.state import Campaign, CampaignOf
from bannerman.evaluator.catalog import Catalog

WIN, DRAW, LOSS = "win", "draw", "loss"


class Trial(Struct):
    """One playing of a position."""

    game: Game
    save: Callable[[], bytes]
    """Returns its present state, which the position can open again."""

    @property
    def round(self) -> int:
        return self.game.campaign.battles[self.game.number].round if self.game.number else 0

    def step(self) -> None:
        """Take one step. Nobody is asked: a pause gets its first answer."""
        if question := self.game.encounter.question:
            self.game.book.answer(self.game, question.answers[0])
        else:
            rounds.take_step(self.game)

    def play(self) -> None:
        rounds.play(self.game)
        while self.game.encounter.agenda:
            self.step()
            rounds.play(self.game)


@dataclass(frozen=True)
class Position:
    """A fight to play on from. It is plain data, apart from the campaign, so another process can be given it."""

    catalog: Catalog
    book: str
    figures: SharedFigures
    state: bytes
    battle: int
    """The number of the battle, or 0 for a contest outside any."""
    side: int
    """In a battle, the side whose chances are meant."""
    contestants: tuple[int, ...]
    """If a contest is asked about: the sub unit whose chances are meant, and the other."""
    watched: tuple[int, ...]
    """The sub units whose fates are counted."""
    may_be_exact: bool

    def open(self, state: bytes, dice: Dice) -> Trial:
        """Return a trial at a state that `Trial.save` gave."""
        book = self.catalog.books[self.book]
        campaign = _decoder(book).decode(state)
        return Trial(
            GameOf(book, self.figures, campaign, dice, None, None, self.battle), partial(msgpack.encode, campaign)
        )

    def begin(self, dice: Dice) -> Trial:
        """Return a trial at the start, set to be fought to the end."""
        return self.fight_to_the_end(self.open(self.state, dice))

    def trials(self, dice: Dice) -> Iterator[Trial]:
        """Begin one trial after another. Each is over when the next is asked for."""
        while True:
            yield self.begin(dice)

    def with_rollback(self) -> "Position":
        """Return the same position, in whose trials an event that fails is taken back."""
        return self

    def fight_to_the_end(self, trial: Trial) -> Trial:
        """Put the rest of a trial's battle on its agenda, as `fight` would."""
        if trial.game.in_battle and not self.contestants:
            rounds.plan(trial.game, to_the_end=True).carry_out()
        return trial

    def result(self, game: Game) -> str:
        if self.contestants:
            return {self.contestants[0]: WIN, self.contestants[1]: LOSS}.get(game.encounter.victor, DRAW)
        return {self.side: WIN, None: DRAW}.get(game.campaign.battles[self.battle].winner, LOSS)


@cache
def _decoder(book: AnyRulebook) -> msgpack.Decoder[Campaign]:
    return msgpack.Decoder(CampaignOf[book.unit_type, book.formation_type, book.scene_type])  # type: ignore[name-defined]


@dataclass
class Tally:
    """How trials ended: weighted by their exact chances, or counted one by one."""

    total: int | Fraction = 0
    samples: int = 0
    effort: int = 0
    """The rounds that the samples have played, times the sub units in each."""
    mirrored: int = 0
    """How many samples had the dice of another, with high and low exchanged."""
    mirrored_draws: int = 0
    """How many of those were draws both ways."""
    results: defaultdict[str, int | Fraction] = field(default_factory=lambda: defaultdict(int))
    fates: defaultdict[tuple[int, str, int], int | Fraction] = field(default_factory=lambda: defaultdict(int))
    """The weight of each ending of a sub unit, by its id, status and men."""

    def count(self, position: Position, game: Game, weight: int | Fraction) -> str:
        """Count how a game has ended, and return its result."""
        self.total += weight
        self.results[result := position.result(game)] += weight
        for number in position.watched:
            if unit := game.units.get(number):
                self.fates[number, unit.status, unit.men] += weight
        return result

    def add(self, other: "Tally") -> None:
        self.total += other.total
        self.samples += other.samples
        self.effort += other.effort
        self.mirrored += other.mirrored
        self.mirrored_draws += other.mirrored_draws
        for result, count in other.results.items():
            self.results[result] += count
        for fate, count in other.fates.items():
            self.fates[fate] += count

    def chance(self, result: str) -> Fraction:
        return Fraction(self.results[result], self.total)
