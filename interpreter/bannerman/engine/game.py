"""What the rules are handed: a world, a rulebook, dice, and somewhere to report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from msgspec import Struct

from bannerman.dice.source import Dice
from bannerman.dice.values import Value
from bannerman.engine.rulings import FIELD_RULINGS, Ruling
from bannerman.engine.state import FIGHTING, Battle, Formation, SceneT, Side, Step, UnitT, World
from bannerman.engine.troops import Troops
from bannerman.event import Event
from bannerman.events.field import Card, RulingApplied
from bannerman.refusal import Refusal

FiguresT = TypeVar("FiguresT")


class Selection(Struct, Generic[UnitT]):
    """The sub units that a name stands for."""

    name: str
    formation: Formation
    units: list[UnitT]
    whole: bool = True
    """False for a numbered sub unit."""

    @property
    def is_army(self) -> bool:
        return self.whole and self.formation.kind == "army"


class Game(Generic[UnitT, SceneT, FiguresT]):
    __slots__ = (
        *("book", "commanders", "dice", "events", "figures", "formations"),
        *("now", "on_standing_orders", "recording", "units", "world"),
    )

    def __init__(
        self,
        book: "Rulebook[UnitT, SceneT, FiguresT]",
        figures: FiguresT,
        world: World[UnitT, SceneT],
        dice: Dice,
        events: list[Event] | None,
    ) -> None:
        """With no list for events it is a trial for the odds: nothing is reported, and nobody is asked."""
        self.book = book
        self.figures = figures
        self.world = world
        self.now = world.now
        self.units = world.units
        self.formations = world.formations
        self.commanders = world.commanders
        self.dice = dice
        self.recording = events is not None
        self.events = [] if events is None else events
        self.on_standing_orders: Callable[[], None] | None = None

    @property
    def open_battle(self) -> Battle | None:
        battle = self.now.battle
        return battle if battle and not battle.over else None

    @property
    def battle(self) -> Battle:
        battle = self.now.battle
        if battle is None or battle.over:
            problem = "the battle is over" if battle else "no battle has begun"
            raise Refusal(problem, "open one with deploy ARMY vs ARMY")
        return battle

    def new_id(self) -> int:
        self.now.last_id += 1
        return self.now.last_id

    def select(self, formation: Formation) -> Selection[UnitT]:
        return Selection(formation.name, formation, [self.units[member] for member in formation.members])

    def army_names(self, side: Side) -> list[str]:
        return [self.formations[army].name for army in side.armies]

    def in_open_battle(self, unit: UnitT) -> bool:
        """Whether it was deployed in the battle under way, even if it has left the field."""
        battle = self.open_battle
        return battle is not None and unit.battle == battle.number

    def report(self, event: Event) -> None:
        if self.recording:
            self.events.append(event)

    def cite(self, name: str) -> None:
        """Tell the reader, once a battle, that a ruling and not the book decided something."""
        if self.recording and name not in self.now.cited:
            self.now.cited.append(name)
            self.events.append(RulingApplied(name, (self.book.rulings.get(name) or FIELD_RULINGS[name]).text))

    def check_standing_orders(self) -> None:
        if self.on_standing_orders and self.now.battle and self.now.battle.standing:
            self.on_standing_orders()

    def both_still_fight(self, first: UnitT, second: UnitT) -> bool:
        """Asked before each roll: standing orders get their turn, and may take a party away."""
        if self.on_standing_orders and first.status == second.status == FIGHTING:
            self.check_standing_orders()
        return first.status == second.status == FIGHTING


AnyGame: TypeAlias = Game[Any, Any, Any]


class Attribute(Struct, Generic[UnitT], frozen=True):
    """What `@X.name` reads and `set X.name` writes."""

    meaning: str
    read: Callable[[Any, Selection[UnitT]], Value]
    write: Callable[[Any, Selection[UnitT], Value], None] | None = None
    is_secret: Callable[[UnitT], bool] | None = None


@dataclass(frozen=True, kw_only=True)
class Rulebook(Generic[UnitT, SceneT, FiguresT]):
    """Everything that the field and the runtime ask of a rulebook."""

    name: str
    title: str
    unit_type: type[UnitT]
    scene_type: type[SceneT]
    figures_type: type[FiguresT]
    check_figures: Callable[[FiguresT], None]
    rulings: Mapping[str, Ruling]
    attributes: Mapping[str, Attribute[UnitT]]
    statuses: tuple[str, ...]
    words: Callable[[FiguresT], Mapping[str, list[str]]]
    """The words that it knows, by sort: troops, races, terrains, tactics."""
    card: Callable[[Game[UnitT, SceneT, FiguresT], UnitT, bool], Card]
    """What players may know of a unit; with True, in full."""
    secrets: Callable[[Game[UnitT, SceneT, FiguresT], UnitT], list[str]]
    """What only the game master may know of it."""

    read_troops: Callable[[Game[UnitT, SceneT, FiguresT], Troops], Troops]
    raise_troops: Callable[[Game[UnitT, SceneT, FiguresT], Formation, list[Troops]], list[Troops]]
    split: Callable[[Game[UnitT, SceneT, FiguresT], Formation, Selection[UnitT], list[Troops]], list[Troops]]
    merge: Callable[[Game[UnitT, SceneT, FiguresT], Selection[UnitT], Selection[UnitT]], None]

    why_unfit: Callable[[Game[UnitT, SceneT, FiguresT], UnitT], str]
    """Why a unit cannot deploy, or nothing if it can."""
    read_terrain: Callable[[Game[UnitT, SceneT, FiguresT], str], str]
    take_the_field: Callable[[Game[UnitT, SceneT, FiguresT]], None]
    engage: str
    """The step that two sub units play when they meet."""
    after_the_line: Callable[[Game[UnitT, SceneT, FiguresT]], list[Step]]
    steps: Mapping[str, Callable[[Game[UnitT, SceneT, FiguresT], Step], None]]
    answer: Callable[[Game[UnitT, SceneT, FiguresT], str], None] | None
    contestants: Callable[[Game[UnitT, SceneT, FiguresT]], tuple[int, ...]]
    """The two in a contest that has paused outside a battle, if there is one."""
    score: Callable[[Game[UnitT, SceneT, FiguresT], list[UnitT]], float]
    """How a side stands: what the report charts."""
    measure: str
    end_round: Callable[[Game[UnitT, SceneT, FiguresT]], None]
    has_round_limit: bool
    conclude: Callable[[Game[UnitT, SceneT, FiguresT], int | None], None]
    may_retreat: Callable[[Game[UnitT, SceneT, FiguresT], UnitT], bool]
    retreat: Callable[[Game[UnitT, SceneT, FiguresT], list[UnitT]], None]
    surrender: Callable[[Game[UnitT, SceneT, FiguresT], list[UnitT]], None]
    recover: Callable[[Game[UnitT, SceneT, FiguresT], int], None] | None


AnyBook: TypeAlias = Rulebook[Any, Any, Any]
