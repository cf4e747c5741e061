"""What the rules are handed: a campaign, a rulebook, dice, the fight that they are in, and a referee."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Generic, Protocol, Self, TypeAlias, TypeVar, TypeVarTuple

from msgspec import Struct

from bannerman.dice.source import Dice
from bannerman.engine.figures import SharedFigures
from bannerman.engine.rulings import rulings_under
from bannerman.engine.state import Battle, CampaignOf, Encounter, Formation, FormationT, Scene, SceneT, Unit, UnitT
from bannerman.event import Event
from bannerman.events.field import FIGHTING, BattleRoll, RulingApplied
from bannerman.events.record import Fact, Move
from bannerman.refusal import Refusal

if TYPE_CHECKING:
    from bannerman.engine.rulebook import Rulebook

FiguresT = TypeVar("FiguresT", bound=SharedFigures, covariant=True)
Facts = TypeVarTuple("Facts")
FactT = TypeVar("FactT", bound=Fact)


class Selection(Struct, Generic[UnitT, FormationT], frozen=True):
    """The sub units that a name stands for."""

    name: str
    formation: FormationT
    units: list[UnitT]
    whole: bool = True
    """False for a numbered sub unit."""

    @property
    def is_army(self) -> bool:
        return self.whole and self.formation.kind == "army"


class Referee(Protocol):
    """The calls by which the rules hand control to whoever runs the statements."""

    def mark(self, game: "Game", event: Event, owner: int) -> None:
        """Give its audience to an event that is not for everyone."""

    def move(self, game: "Game", move: Move, parties: Sequence[int]) -> AbstractContextManager[None]: ...

    def disclosed(self, game: "Game", choice: FactT) -> FactT: ...

    def battle_opened(self, game: "Game") -> None: ...

    def round_begins(self, game: "Game") -> None: ...

    def carry_out_orders(self, game: "Game") -> None:
        """Carry out the standing orders, and then the held orders, at the start of a round."""

    def check_standing_orders(self, game: "Game") -> None: ...

    def engagement_begins(self, game: "Game", first: Unit, second: Unit, role: str) -> bool:
        """Run what is set for every engagement, except a custom rulebook's own. Returns whether there was any."""

    def run_rulebook(self, game: "Game", first: Unit, second: Unit, role: str) -> bool:
        """Run a custom rulebook's own events for an engagement, and return whether it has any."""

    def unit_will_leave(self) -> None: ...

    def unit_routed(self, unit: Unit) -> None:
        """Note a rout. Its events wait for `follow_up_routs`, as the rules may be in the middle of a change."""

    def follow_up_routs(self, game: "Game") -> bool:
        """Run the events of the routs so far. Returns False inside a rule's event, which the battle must outlast."""

    def battle_ends(self, game: "Game") -> None: ...

    def troops_will_arrive(self, game: "Game", units: list[Unit]) -> None: ...

    def armies_will_merge(self, giver: int, taker: int) -> None:
        """Run the `every merge` events, which may refuse to let troops pass from one army to the other."""

    def troops_used_outside(self, battle: int, how: str, troops: list[str]) -> None: ...


class GameOf(Generic[UnitT, FormationT, SceneT, FiguresT]):
    """A campaign as the rules see it from one fight, with its rulebook, figures and dice.

    A trial for the odds has no list of events, and needs a referee only for standing orders or events.
    """

    __slots__ = (
        *("book", "campaign", "commanders", "dice", "encounter", "events", "figures", "formations"),
        *("number", "obeys_held_order", "prefers", "referee", "units"),
    )

    def __init__(
        self,
        book: "Rulebook[UnitT, FormationT, SceneT, FiguresT]",
        figures: FiguresT,
        campaign: CampaignOf[UnitT, FormationT, SceneT],
        dice: Dice,
        events: list[Event] | None = None,
        referee: Referee | None = None,
        number: int = 0,
    ) -> None:
        self.book = book
        self.figures = figures
        self.campaign = campaign
        self.units = campaign.units
        self.formations = campaign.formations
        self.commanders = campaign.commanders
        self.dice = dice
        self.events = events
        self.referee = referee
        self.prefers: Callable[[Unit], bool] | None = None
        """Which sub units are the speaker's own, for an order that leaves it open who is to carry it out."""
        self.obeys_held_order = False
        """Whether the order being planned was found legal earlier, when the enemy line may have been shorter."""
        self.number = number
        """The number of its battle, or 0 outside any."""
        self.encounter: Encounter[SceneT] = campaign.battles[number] if number else campaign.contest

    def at(self, number: int) -> Self:
        """Return the same game, seen from one battle or, with 0, from outside any."""
        return type(self)(self.book, self.figures, self.campaign, self.dice, self.events, self.referee, number)

    @property
    def in_battle(self) -> bool:
        return isinstance(self.encounter, Battle) and not self.encounter.over

    @property
    def battle(self) -> Battle[SceneT]:
        battle = self.encounter
        if not isinstance(battle, Battle) or battle.over:
            problem = "the battle is over" if self.campaign.counters.battles else "no battle has begun"
            raise Refusal(problem, "the game master can open one with deploy ARMY vs ARMY")
        return battle

    def battle_of(self, unit: Unit) -> int:
        """Return the open battle that a sub unit was deployed in, even if it has left the field; or 0."""
        commitment = self.campaign.commitments.get(unit.army)
        return unit.battle if commitment and commitment.battle == unit.battle else 0

    def preferred(self, units: list[UnitT]) -> list[UnitT]:
        """Return the speaker's own among these sub units, or all if they have none."""
        return [unit for unit in units if self.prefers and self.prefers(unit)] or units

    def new_id(self) -> int:
        self.campaign.counters.last_id += 1
        return self.campaign.counters.last_id

    def select(self, formation: Formation) -> Selection[UnitT, FormationT]:
        units = [self.units[member] for member in formation.members]
        return Selection(formation.name, self.formations[formation.id], units)

    def report(self, event: Event, owner: int = 0) -> None:
        """Add an event to the report.

        One with an `about` needs its `owner`, the army or the commander, as another may have that name.
        """
        if self.events is not None:
            event.in_battle = self.number
            if isinstance(event, BattleRoll) and self.in_battle:
                self.battle.rolls += 1
                event.roll_number = f"{self.battle.round}.{self.battle.rolls}"
            if event.privacy != "everyone" and self.referee:
                self.referee.mark(self, event, owner)
            self.events.append(event)

    def explain(self, write: Callable[[Self, *Facts], None], *facts: *Facts) -> None:
        """Call a function that reports what happened, unless nobody will read it."""
        if self.events is not None:
            write(self, *facts)

    def move(self, move: Move, parties: Sequence[int] = ()) -> AbstractContextManager[None]:
        """Mark where a statement sets the rules going, so that `verify` can do the same.

        Outside a battle, `parties` are the sub units that the rules will need.
        """
        return self.referee.move(self, move, parties) if self.referee else nullcontext()

    def disclosed(self, choice: FactT) -> FactT:
        """Return a secret choice that is now taking effect. A sealed record keeps it, and gives it back to `verify`."""
        return self.referee.disclosed(self, choice) if self.referee else choice

    def cite(self, name: str) -> None:
        """Tell the reader, once a battle, that a ruling and not the book decided something."""
        if self.events is not None and name not in self.encounter.cited:
            self.encounter.cited.append(name)
            self.report(RulingApplied(name, rulings_under(self.book, self.figures)[name].text))

    def both_still_fight(self, first: Unit, second: Unit) -> bool:
        """Check the standing orders before a roll, and return whether both parties are still on the field."""
        if self.referee and first.status == second.status == FIGHTING:
            self.referee.check_standing_orders(self)
        return first.status == second.status == FIGHTING


Game: TypeAlias = GameOf[Unit, Formation, Scene, SharedFigures]
"""A game under any rulebook."""
Force: TypeAlias = Selection[Unit, Formation]
