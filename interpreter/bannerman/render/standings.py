"""How a battle stood at its opening, after each round and at its end, with the fighting that led there."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct, field

from bannerman.event import Event
from bannerman.events.field import (
    FIGHTING,
    READY,
    Array,
    BattleEnded,
    BattleOpened,
    Card,
    Combat,
    ContestEnded,
    Left,
    RoundEnded,
    RoundUndone,
    Status,
    Strike,
)
from bannerman.render.wording import phrases
from bannerman.text.english import decimal, listed, men, told_apart
from bannerman.text.names import split_number


class SideStanding(Struct):
    name: str
    cards: list[Card]
    """What is still on the field."""
    gone: dict[str, Status]
    score: str
    """The figure that decides the battle, like `score 1.67` or `250 men`."""
    figure: float
    """The score as a number."""


class Fighting(Struct):
    """Who struck whom since the last standing, and what each lost."""

    strikes: list[Strike] = []
    losses: Counter[str] = field(default_factory=Counter)
    involved: set[str] = set()
    captions: list[str] = []
    """What no arrow can tell, such as who won a duel."""


class ShownOrder(Struct, frozen=True):
    words: str
    """Like `flank Lannister.1`."""
    target: str = ""
    """The sub unit that its arrow points at, if any."""
    is_held: bool = True
    """Whether it waits for the round. If not, it is in force from an earlier one."""


class Standing(Struct):
    moment: str
    sides: list[SideStanding]
    fighting: Fighting
    where: str = ""
    orders: dict[str, ShownOrder] = {}
    """By sub unit: those that the reader may see."""
    amends_the_last: bool = False
    """Whether it is the end of the battle, in the round of the standing before."""
    men_deployed: dict[str, int] = {}
    """By sub unit, for those that were seen when the battle opened."""

    @property
    def title(self) -> str:
        return " vs ".join(side.name for side in self.sides)


class Tracker:
    """Follows the events of battles in order, to give each standing with the fighting that led to it."""

    def __init__(self) -> None:
        self.fighting: dict[int, Fighting] = defaultdict(Fighting)
        """By battle, since its last standing."""
        self._last_round: dict[int, tuple[int, Fighting]] = {}
        self._men_deployed: dict[int, dict[str, int]] = defaultdict(dict)

    def follow(self, event: Event) -> Standing | None:
        """Note an event. Return the standing that it shows, if it opens or ends a battle or ends a round."""
        battle = event.in_battle
        if isinstance(event, Combat | Left) and battle:
            _note(self.fighting[battle], event)
        if isinstance(event, ContestEnded) and battle:
            self.fighting[battle].captions.append(event.caption())
        if not isinstance(event, BattleOpened | RoundEnded | BattleEnded | RoundUndone):
            return None
        fighting = self.fighting.pop(battle, Fighting())
        number, earlier = self._last_round.pop(battle, (-1, fighting))
        if isinstance(event, RoundUndone):
            return None
        if isinstance(event, RoundEnded):
            self._last_round[battle] = event.number, fighting
        # The score, or a departure, can end a battle straight after a round.
        if amends := isinstance(event, BattleEnded) and event.round == number:
            fighting = Fighting(earlier.strikes, earlier.losses, earlier.involved | fighting.involved, earlier.captions)
        if isinstance(event, BattleOpened):
            self._men_deployed[battle] = {card.name: card.men for side in event.sides for card in side.cards}
        place = where(event.place, event.terrain)
        return Standing(_moment(event), sides_of(event.sides), fighting, place, {}, amends, self._men_deployed[battle])


def where(place: str, terrain: str) -> str:
    return ", ".join(filter(None, [place and f"at {place}", terrain and f"in {terrain}"]))


def sides_of(arrays: list[Array]) -> list[SideStanding]:
    return list(map(_side, arrays, _scores(arrays)))


def _scores(sides: list[Array]) -> list[str]:
    """Word each side's score. Where sub units have no morale, it is the number of men on the field."""
    if {card.morale for side in sides for card in side.cards} == {None}:
        return [men(int(side.score)) for side in sides]
    return [f"score {score}" for score in told_apart([side.score for side in sides])]


def _side(array: Array, score: str) -> SideStanding:
    """Sort a side's sub units into those on the field and those that left it. The `ready` held it to the end."""
    gone = {card.name: card.status for card in array.cards if card.status not in (FIGHTING, READY)}
    on_field = [card for card in array.cards if card.name not in gone]
    return SideStanding(listed(array.armies), on_field, array.gone | gone, score, array.score)


def _note(fighting: Fighting, event: Combat | Left) -> None:
    if isinstance(event, Left):
        fighting.involved.add(event.unit)
    elif strike := event.strike():
        fighting.strikes.append(strike)
        fighting.involved |= {strike.attacker, strike.target}
    elif loss := event.loss():
        fighting.losses[loss[0]] += loss[1]
        fighting.involved.add(loss[0])


def _moment(event: BattleOpened | RoundEnded | BattleEnded) -> str:
    if isinstance(event, BattleEnded):
        return phrases.outcome(event)
    return f"After round {event.number}" if isinstance(event, RoundEnded) else "As deployed"


def by_formation(cards: Iterable[Card]) -> list[tuple[str, list[Card]]]:
    return [(name, list(group)) for name, group in groupby(cards, lambda card: split_number(card.name)[0])]


def summed(cards: list[Card]) -> str:
    """Return the mean morale of several sub units, or else the sum of their men."""
    morale = [card.morale for card in cards if card.morale is not None]
    return f"morale {decimal(round(sum(morale) / len(morale), 1))}" if morale else men(sum(card.men for card in cards))
