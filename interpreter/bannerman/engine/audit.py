"""Following a battle through its published events, to check that each follows from those before it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Generic, TypeVar

from msgspec import Struct

from bannerman.dice.source import Throw
from bannerman.engine.figures import SharedFigures
from bannerman.event import Event
from bannerman.events import field as events
from bannerman.events.field import FIGHTING, READY, Array, Status
from bannerman.events.referee import TruceCalled

N = TypeVar("N", bound=SharedFigures)
Fact = TypeVar("Fact")


class Discrepancy(Exception):
    """The record says something that its dice and the rules do not give."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Discrepancy(problem)


def agree(what: str, claimed: Fact, derived: Fact | None) -> Fact:
    """What could not be derived is taken from the record."""
    require(derived is None or claimed == derived, f"{what} is given as {claimed!r}, and should be {derived!r}")
    return claimed


def require_dice(name: str, dice: Iterable[Throw], wanted: Iterable[int]) -> None:
    agree(f"the list of sides of the dice of {name}", [die.sides for die in dice], list(wanted))


def _agree_on_status(name: str, claimed: Status, derived: Status | None) -> Status:
    """Prisoners may have been released in a statement that belongs to no battle's record."""
    is_released = claimed == READY and derived in ("captured", "surrendered")
    return claimed if is_released else agree(f"the status of {name}", claimed, derived)


class Condition(Struct):
    """A sub unit, as far as the record has shown it. None is for what is not known."""

    side: int | None = None
    status: Status | None = None
    men: int | None = None
    morale: int | None = None
    in_line: bool | None = None


class FieldAudit(Generic[N]):
    """One battle, or the contests outside any. A rulebook extends it with its own rolls."""

    def __init__(self, figures: N) -> None:
        self.figures = figures
        self.forget()

    def forget(self) -> None:
        """After something that the rules did not do, such as an override or an undo."""
        self.units: dict[str, Condition] = defaultdict(Condition)
        self.armies: list[list[str]] | None = None
        self.round: int | None = None
        self._where: tuple[str, str] | None = None
        self._is_mid_round: bool | None = None
        self.knows_the_field = False
        self.ending: tuple[int | None, str] | None = None
        """The winner and the reason, where something other than an empty side has decided the battle."""
        self.final_scores: list[float] | None = None

    def concerns(self, name: str) -> bool:
        """Whether a formation of this name may be on the field."""
        names = {*(each.rpartition(".")[0] for each in self.units), *self.units, *chain(*self.armies or ())}
        return name in names or name.rpartition(".")[0] in names or not self.knows_the_field

    def check_roll(self, event: Event) -> None:
        """What holds for one roll by itself, under the rules of every release."""

    def require_nothing_due(self) -> None:
        """That all the consequences of the last roll have been shown."""

    def score(self, units: list[Condition]) -> float | None:
        return None

    def follow(self, event: Event) -> None:
        match event:
            case events.BattleOpened(sides=sides):
                self.forget()
                self._take_stock(sides)
                self.round, self._is_mid_round = 0, False
                self._where = event.place, event.terrain
            case events.RoundBegan(number):
                self.require_nothing_due()
                require(not self._is_mid_round, "the round before has not ended")
                self._is_mid_round = True
                self.round = agree("the round", number, None if self.round is None else self.round + 1)
            case events.RoundEnded(number, sides):
                self.require_nothing_due()
                require(self._is_mid_round is not False, "no round is being fought")
                self._is_mid_round = False
                self.round = agree("the round", number, self.round)
                self._check_place(event)
                self._take_stock(sides)
            case events.Left(unit, status):
                self.leave(unit, status)
            case TruceCalled():
                self.ending = None, "truce"
            case events.BattleEnded():
                self._check_place(event)
                self._check_outcome(event)

    def fighting(self, name: str) -> Condition:
        require(name in self.units or not self.knows_the_field, f"{name} is not in this battle")
        unit = self.units[name]
        unit.status = agree(f"the status of {name}", FIGHTING, unit.status)
        return unit

    def enemies(self, first: str, second: str) -> tuple[Condition, Condition]:
        one, other = self.fighting(first), self.fighting(second)
        require(first != second and (one.side is None or one.side != other.side), f"{second} is no enemy of {first}")
        return one, other

    def leave(self, name: str, status: Status) -> None:
        self.fighting(name).status = status

    def side(self, index: int) -> list[Condition]:
        return [unit for unit in self.units.values() if unit.side == index]

    def on_field(self, index: int) -> list[str]:
        return [name for name, unit in self.units.items() if unit.side == index and unit.status == FIGHTING]

    def _take_stock(self, sides: list[Array]) -> None:
        require(len(sides) == 2 and all(side.cards for side in sides), "a battle needs two sides on the field")
        self._check_names(sides)
        for index, side in enumerate(sides):
            for name, status in side.gone.items():
                unit = self.units[name]
                unit.side, unit.status = index, _agree_on_status(name, status, unit.status)
            for card in side.cards:
                # They are kept in line order, which is the order in which they rout.
                unit = self.units[card.name] = self.units.pop(card.name, Condition())
                unit.side, unit.status = index, agree(f"the status of {card.name}", card.status, unit.status)
                self._check_card(card, unit, unit.morale)
            agree("the score", side.score, self.score(self.side(index)))
        self.knows_the_field = True

    def _check_place(self, event: events.RoundEnded | events.BattleEnded) -> None:
        """A record from 0.3.0 or before names the place only when the battle opens."""
        if event.place or event.terrain:
            agree("the place with its terrain", (event.place, event.terrain), self._where)

    def _check_names(self, sides: list[Array]) -> None:
        self.armies = agree("the list of armies", [side.armies for side in sides], self.armies)
        for index, side in enumerate(sides if self.knows_the_field else ()):
            known = sorted(name for name, unit in self.units.items() if unit.side == index)
            agree("a side", sorted([*side.gone, *(card.name for card in side.cards)]), known)

    def _check_card(self, card: events.Card, unit: Condition, morale: int | None) -> None:
        unit.men = agree(f"the number of men of {card.name}", card.men, unit.men)
        unit.morale = agree(f"the morale of {card.name}", card.morale, morale)
        unit.in_line = agree(f"whether {card.name} is in the line", card.in_line, unit.in_line)

    def _who_holds_the_field(self, event: events.BattleEnded) -> tuple[int | None, str]:
        if self.knows_the_field:
            holders = [index for index in (0, 1) if self.on_field(index)]
        else:
            # Prisoners who were set free are ready too.
            ready = (
                index for index, side in enumerate(event.sides) if any(card.status == READY for card in side.cards)
            )
            holders = [index for index in ready if index == event.winner]
        require(len(holders) < 2, "the battle ends, though both sides are on the field")
        return (holders[0], "holds the field") if holders else (None, "empty field")

    def _check_outcome(self, event: events.BattleEnded) -> None:
        require(len(event.sides) == 2, "a battle needs two sides")
        if event.because != "truce":
            self.require_nothing_due()
        agree("the last round", event.round, self.round)
        self._check_names(event.sides)
        agree("the number of the battle", event.number, event.in_battle)
        agree("the outcome", (event.winner, event.because), self.ending or self._who_holds_the_field(event))
        for index, side in enumerate(event.sides):
            scores = self.final_scores
            agree(
                "the score",
                side.score,
                scores[index] if scores else self.score(self.side(index)) if self.knows_the_field else None,
            )
            for card in side.cards:
                unit = self.units[card.name]
                _agree_on_status(card.name, card.status, READY if unit.status == FIGHTING else unit.status)
                capped = None if unit.morale is None or card.max_morale is None else min(unit.morale, card.max_morale)
                self._check_card(card, unit, capped)
