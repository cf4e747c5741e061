"""The `Rulebook` protocol: all that the rest of the program asks of a rulebook."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Final, Generic, Literal, Protocol, TypeAlias, TypeVar

from msgspec import Struct

from bannerman.engine.changes import Change
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import GameOf, Selection
from bannerman.engine.rulings import Ruling
from bannerman.engine.state import Formation, Scene, Step, Unit
from bannerman.engine.verbs import Order, Plan, Verb
from bannerman.events.field import Card, Troops
from bannerman.events.odds import UnitOdds
from bannerman.render.narration import Wording
from bannerman.values.value import Value

U = TypeVar("U", bound=Unit)
F = TypeVar("F", bound=Formation)
S = TypeVar("S", bound=Scene)
N = TypeVar("N", bound=SharedFigures)


class Attribute(Struct, Generic[U, F, S, N], frozen=True):
    """What `@X.name` reads and `set X.name` writes."""

    meaning: str
    read: Callable[[GameOf[U, F, S, N], Selection[U, F]], Value]
    write: Callable[[GameOf[U, F, S, N], Selection[U, F], Value], None] | None = None
    takes: Literal["a number", "a word", "a commander"] = "a number"
    """A word needs no quotes. A commander reaches `write` as their id."""
    options: tuple[str, ...] = ()
    change: Callable[[GameOf[U, F, S, N], Selection[U, F], Change], None] | Literal["for each"] | None = None
    """How `+=` works, if it does not simply read the formation's figure and write it."""
    is_public: bool = False
    """Whether anybody may read it of an army that they cannot see."""
    signed: bool = False
    """Whether `= +1` is a value, and no slip for `+= 1`."""


FOR_EACH: Final = "for each"
"""The change is made to each sub unit's own figure."""


class Rulebook(Protocol[U, F, S, N]):
    """A set of rules, generic in its sub units, formations, scene and figures.

    A method with a body here need not be overridden.
    """

    name: str
    title: str
    folder: Path
    """It holds figures.war, and grammar.lark if it adds statements."""
    unit_type: type[U]
    formation_type: type[F]
    scene_type: type[S]
    figures_type: type[N]
    verbs: Sequence[Verb]
    keywords: Mapping[str, str]
    """What the words inside its statements are for."""
    wording: Wording
    rulings: Mapping[str, Ruling]
    attributes: Mapping[str, Attribute[U, F, S, N]]
    """Its own, beside those that engine/attributes.py gives every rulebook."""
    steps: Mapping[str, Callable[[GameOf[U, F, S, N], Step], None]]
    """By action. Two sub units that meet play `rounds.ENGAGE`."""
    measure: str
    """What its score measures."""
    contest: str
    """The verb for a fight between two sub units, if it has one."""
    risk: str
    """What the risk in its advice measures."""
    typical_army: int
    has_commanders: bool = False
    has_round_limit: bool = False
    has_pauses: bool = False
    heals_with_time: bool = False
    is_scripted: bool = False
    """Whether it has no rolls of its own, so that the events of the fighting are its rules."""
    roving_verbs: tuple[str, ...] = ()
    """The verbs that direct what is not in the line. The first takes a target."""
    is_replayed: bool = False
    """Whether `verify` fights its battles again. If not, it proves only the dice and each roll's total."""
    moves: Mapping[str, Callable[..., object]] = {}
    """The rules that its statements set going with `game.move`, by name. Each takes the game and the move's facts."""
    fields_with_ids: tuple[str, ...] = ()
    """Those of its own fields that hold ids. A sealed record has names there."""

    def __hash__(self) -> int:
        return hash(self.name)

    def title_under(self, figures: N, /) -> str:
        return self.title

    def measure_under(self, figures: N, /) -> str:
        return self.measure

    def check_figures(self, figures: N, /) -> None: ...

    def words(self, figures: N, /) -> Mapping[str, list[str]]:
        """Return the words that it knows, by sort: troops, races, terrains, tactics."""

    # Mustering

    def read_troops(self, game: GameOf[U, F, S, N], troops: Troops, /) -> Troops: ...

    def raise_troops(self, game: GameOf[U, F, S, N], formation: F, troops: list[Troops], /) -> list[Troops]: ...

    def as_raised(self, game: GameOf[U, F, S, N], troops: Troops, /) -> Troops:
        """Return troops with what was left unsaid filled in."""
        return troops

    def sub_unit_size(self, game: GameOf[U, F, S, N], formation: F, /) -> int:
        """Return the men in each of a formation's sub units, or 0 if its troops stay whole."""

    def add_troops(self, game: GameOf[U, F, S, N], formation: F, troops: Troops, /) -> None:
        """Add new sub units to a formation that has been raised."""
        self.raise_troops(game, formation, [troops])

    def split(
        self, game: GameOf[U, F, S, N], new: F, donor: Selection[U, F], troops: list[Troops], /
    ) -> list[Troops]: ...

    def plan_merge(self, game: GameOf[U, F, S, N], source: Selection[U, F], target: Selection[U, F], /) -> Plan: ...

    def families(self, game: GameOf[U, F, S, N], army: F, /) -> list[str]:
        return []

    def troops_of(self, game: GameOf[U, F, S, N], formation: F, /) -> list[Troops]:
        """Return a formation's own troops, as they would be raised again."""
        return [each for member in formation.numbered.values() for each in self.made_of(game, game.units[member])]

    def roster_cells(self, game: GameOf[U, F, S, N], formation: F, /) -> Iterator[dict[str, str | int]]:
        """Yield the rows of a roster for what a formation has beside troops and a leader."""
        return iter(())

    def made_of(self, game: GameOf[U, F, S, N], unit: U, /) -> Sequence[Troops]:
        """Return its men by kind."""
        return unit.contingents

    def add_family(self, formation: F, family: str, /) -> None:
        return

    # Showing

    def card(self, game: GameOf[U, F, S, N], unit: U, full: bool, /) -> Card:
        """Return what players may know of a unit, briefly or in full."""

    def kinds_in(self, unit: U, /) -> list[str]:
        """List the races and classes that a player might call a unit by, in the singular or the plural."""
        return []

    def secrets(self, game: GameOf[U, F, S, N], unit: U, /) -> list[str]:
        """List what a unit's enemies do not know of it, in words."""
        return []

    def choices_of(self, unit: U, /) -> list[str]:
        """List what a unit has been told to do until further notice, whether or not its enemies know."""
        return []

    def without_secrets(self, unit: U, /) -> U:
        """Return the unit as its enemies know it: a copy, or itself if it has no secret."""
        return unit

    def as_contestant(self, game: GameOf[U, F, S, N], unit: U, /) -> U:
        """Return only as much of a unit as a contest outside any battle shows."""
        return self.without_secrets(unit)

    def without_choices(self, formation: F, /) -> F:
        """Return the formation as its enemies know it."""
        return formation

    def choices(self, army: F, /) -> list[str]:
        """List what `without_choices` takes out, in words."""
        return []

    def army_notes(self, game: GameOf[U, F, S, N], army: Selection[U, F], /) -> list[str]:
        return []

    def score(self, figures: N, units: list[U], /) -> float:
        """Return how well a side stands, which is what the report charts."""

    # Fighting

    def why_unfit(self, game: GameOf[U, F, S, N], unit: U, /) -> str:
        """Say why a unit cannot deploy, or nothing if it can."""

    def read_terrain(self, game: GameOf[U, F, S, N], name: str, /) -> str: ...

    def take_the_field(self, game: GameOf[U, F, S, N], units: list[U], /) -> None:
        """Prepare units that have just been deployed, or have arrived."""

    def after_the_line(self, game: GameOf[U, F, S, N], /) -> list[Step]:
        """Return the steps of a round that come after the pairs and the spares."""
        return []

    def answer(self, game: GameOf[U, F, S, N], answer: str, /) -> None:
        """Go on from a pause."""
        return

    def settle(self, game: GameOf[U, F, S, N], /) -> None:
        """Take off the field whatever `set` has left unable to fight."""
        return

    def end_round(self, game: GameOf[U, F, S, N], /) -> None: ...

    def conclude(self, game: GameOf[U, F, S, N], winner: int | None, /) -> None:
        return

    def plan_retreat(self, game: GameOf[U, F, S, N], units: list[U], /) -> Plan: ...

    def surrender(self, game: GameOf[U, F, S, N], units: list[U], /) -> None: ...

    def cut_morale(self, figures: N, unit: U, /) -> None:
        """Lower a unit's morale to its maximum, if it is above that."""
        return

    def recover(self, game: GameOf[U, F, S, N], unit: U, weeks: int, /) -> bool:
        """Heal a unit for so many weeks, and return whether more time would do it more good."""
        return False

    def pass_a_week(self, game: GameOf[U, F, S, N], /) -> None:
        """Do what the turn of a week does. It is called once, however many weeks have passed."""
        return

    # Advice

    def orders_to_try(self, game: GameOf[U, F, S, N], army: F, side: int, /) -> Iterator[Order]: ...

    def risk_to(self, units: list[UnitOdds], /) -> float: ...

    def guesses(self, game: GameOf[U, F, S, N], side: int, /) -> list[str]:
        """List what a side's unseen choice might be."""
        return [""]

    def assume(self, game: GameOf[U, F, S, N], side: int, guess: str, /) -> None:
        """Put a guess in place of a side's secrets."""
        return


AnyRulebook: TypeAlias = Rulebook[Any, Any, Any, Any]
"""For lists of rulebooks. To use one, go through `Game.book`, which is typed."""
