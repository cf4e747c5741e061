"""The state of a campaign, as plain data. Things refer to one another by id, and 0 means none.

draft.py says how each is stored.
"""

from collections.abc import Iterable
from typing import Generic, Literal, TypeAlias, TypeVar

from msgspec import Struct, field

from bannerman.dice.source import SignedDice, Tape
from bannerman.engine.values import Slot, StoredValue
from bannerman.events.field import READY, Question, Status, Troops
from bannerman.events.referee import FIGHTING_PERIODS
from bannerman.text.english import listed
from bannerman.text.names import fold

CommanderStatus: TypeAlias = Literal["free", "hostage", "dead"]
RowChange: TypeAlias = tuple[str, str, bytes | None, bytes | None]
"""A row's kind, its key, and how it was before and after."""


class Speaker(Struct, frozen=True):
    """Somebody who gives statements, or reads a report."""

    role: Literal["game master", "player", "guest"]
    name: str = ""
    """A player's own, or the one that a guest has in chat."""

    @property
    def key(self) -> str:
        """The key of their private rows. Guests have none of their own, and share one."""
        return f"player {fold(self.name)}" if self.role == "player" else self.role


GAME_MASTER, GUEST = Speaker("game master"), Speaker("guest")


class Player(Struct, omit_defaults=True):
    name: str
    aliases: list[str] = []


class OpenLine(Struct, frozen=True, omit_defaults=True):
    """A line of a player's that is not settled: a draft that waits for `confirm`, or a line that was not taken."""

    player: str
    rounds: dict[int, int]
    """The round that it holds up, by battle."""
    text: str = ""
    """What its receipt says of it."""
    statements: str = ""
    """What `confirm` runs. Only a draft has any."""
    troops: tuple[tuple[int, ...], ...] = ()
    """It is settled by an order to all the sub units of any one of these."""
    chooses: str = ""
    """What all the orders of a draft choose. A later order that chooses the same for its troops replaces it."""
    is_waited_for: bool = True
    overtaken: tuple[int, ...] = ()
    """The sub units of a draft that a later line has given a held order. Confirming it leaves them that order."""
    with_later_tactics: tuple[int, ...] = ()
    """The sub units of a draft that a later line has given a tactic. Confirming it leaves them that tactic."""


class Variable(Struct, omit_defaults=True):
    slot: Slot = field(name="value")
    secret: bool = False
    """Whether it was worked out from a secret."""
    by_guest: bool = False
    allowed: bool = False
    """Whether it is shared."""


class LastOdds(Struct):
    facts: dict[str, StoredValue]
    secret: bool
    is_a_guess: bool = False
    """Whether a dry run skipped the work, so that the real figures may differ."""


class GivenBonus(Struct, frozen=True, omit_defaults=True):
    id: int
    """Among the bonuses that count for one sub unit, it grows in the order given."""
    reason: str
    amount: int
    dice: SignedDice
    rounds: int | Literal["battle", "always"]
    """How long it has left."""
    engagements: int | None = None
    """If it is counted in engagements: how many more may begin with it. It is 0 during its last."""


class Commander(Struct, kw_only=True):
    id: int
    name: str
    intelligence: int = 0
    strength: int = 0
    deception: int = 0
    family: str = ""
    military: bool = False
    status: CommanderStatus = "free"
    held_by: str = ""

    @property
    def fate(self) -> str:
        return f"hostage of {self.held_by}" if self.held_by else self.status


class Formation(Struct, kw_only=True):
    """An army, a named unit, or another kind of named troops that a rulebook adds."""

    id: int
    name: str
    kind: str
    army: int
    numbered: dict[int, int] = {}
    """Its own sub units, by the number after the dot."""
    members: list[int] = []
    """Its sub units in the order declared; an army's include those of the formations attached to it."""
    attached: list[int] = []
    leader: int = 0
    player: str = ""
    """A named unit with none is played by its army's."""
    bonuses: tuple[GivenBonus, ...] = ()


class Unit(Struct, kw_only=True):
    """A sub unit. Each rulebook adds fields of its own."""

    id: int = 0
    name: str = ""
    army: int = 0
    formation: int = 0
    men: int = 0
    contingents: tuple[Troops, ...] = ()
    """What its men are. A rulebook may leave it empty for plain men, so ask `Rulebook.made_of`."""
    in_line: bool = True
    status: Status = READY
    battle: int = 0
    """The number of the last battle that it was deployed in."""
    side: int = 0
    opponent: int = 0
    commander: int = 0
    """Its leader in that battle, if they were free when it deployed."""
    held_by: str = ""
    wave: int = 0
    """How many sub units its side had deployed before it arrived in that battle."""
    bonuses: tuple[GivenBonus, ...] = ()

    def set_contingents(self, contingents: Iterable[Troops]) -> None:
        self.contingents = tuple([each for each in contingents if each.count])
        self.men = sum([each.count for each in self.contingents])


class Named(Struct, frozen=True, omit_defaults=True):
    """What a name stands for."""

    name: str
    kind: str
    id: int
    namesakes: tuple["Named", ...] = ()
    """Younger units of this name, which players raised without knowing that it was in use."""
    yields_to_variable: bool = False
    """Whether the game master had a variable of this name first, which `@NAME` then still means for them."""


class Assignment(Struct, frozen=True):
    """What a sub unit with no opponent has been ordered to do each round."""

    kind: str
    unit: int = 0
    formation: int = 0
    """A whole formation as the target, from which a sub unit is picked each round."""


class HeldOrder(Struct):
    """An order that waits for the round."""

    verb: str
    arguments: tuple[str | None, ...]
    side: int
    units: list[int]
    """The sub units that it is for, less any that have been given a later order."""
    assigns: bool
    """Whether it uses up a spare."""
    player: str = ""
    """Who gave it, if the game master did not."""
    narrowed: bool = False
    """Whether it is for only some of the formation that it names."""


class Step(Struct, frozen=True, gc=False):
    """Something still to be played. Steps are data, so a round can be saved half fought."""

    action: str
    actor: int = 0
    target: int = 0
    role: str = ""
    count: int = 1


class Scene(Struct):
    """What a rulebook remembers about one fight. Each rulebook adds its own."""


SceneT = TypeVar("SceneT", bound=Scene, covariant=True)


class Encounter(Struct, Generic[SceneT], kw_only=True):
    """A fight that is played step by step: a battle, or a contest between two outside any battle."""

    scene: SceneT
    agenda: list[Step] = []
    """The next step is the last."""
    question: Question | None = None
    cited: list[str] = []
    """The rulings that its report has already given."""
    contestants: tuple[int, ...] = ()
    """The two in its last contest."""
    victor: int = 0


class Side(Struct):
    names: list[str]
    armies: list[int] = []
    deployed: list[int] = []
    line: dict[int, None] = {}
    """The sub units that are still in the line, as an ordered set."""
    roving: dict[int, None] = {}
    """Those that are on the field, but not in the line."""


class Battle(Encounter[SceneT], Generic[SceneT], kw_only=True):
    number: int
    sides: tuple[Side, Side]
    terrain: str = ""
    place: str = ""
    week: int = 0
    round: int = 1
    """The round being fought, or about to be."""
    rounds_begun: int = 0
    rolls: int = 0
    """How many have been reported in this round."""
    orders: dict[int, Assignment] = {}
    held: list[HeldOrder] = []
    readiness: dict[str, Literal["ordered", "ready"]] = {}
    """By player, with "" for the game master. Those who are not here are silent."""
    left_to_the_captain: list[int] = []
    """The formations whose player missed this round's deadline."""
    minutes_extended: int = 0
    """All the time that has been added to its deadlines."""
    reopened_after: int = 0
    """How many rounds had been played in it, undone ones too, when the game master last gave `reopen`."""
    committed: list[int] = []
    """The armies and commanders that it keeps out of other battles."""
    captain: bool = False
    """Whether `fight` is running it to the end."""
    over: bool = False
    winner: int | None = None

    def captain_directs(self, unit: Unit) -> bool:
        """Whether a sub unit is given something to do if it has no order."""
        return self.captain or unit.formation in self.left_to_the_captain

    @property
    def title(self) -> str:
        first, second = (listed(side.names) for side in self.sides)
        return f"{first} vs {second}" + (f" at {self.place}" if self.place else "")


class Commitment(Struct, frozen=True):
    """The open battle that an army or a commander is in."""

    battle: int
    side: int


class Imported(Struct):
    """What a roster said of a formation or a commander when it was last imported."""

    roster: str
    """The name of the file."""
    key: tuple[str, str]
    troops: list[Troops] = []
    cells: dict[str, str] = {}
    present: list[str] = []
    """What the sheet had for it, in the words that are used if that goes."""


class SavedCode(Struct):
    """A statement kept as its own text, and parsed again when it is needed."""

    script: str
    origin: str
    line: int


class SavedMacro(SavedCode, omit_defaults=True):
    author: Speaker = GAME_MASTER
    allowed: bool = False
    help: str = ""
    """The comment above it."""
    sharing: Literal["", "shared", "library"] = ""
    """Why everybody may read and call it, if they may."""
    dialect: str = ""
    """That of the program which it was imported from."""

    @property
    def is_shared(self) -> bool:
        return bool(self.sharing)


class Recurring(SavedCode, omit_defaults=True):
    """An event that `every` or `after` has set."""

    id: int
    name: str
    period: str
    values: dict[str, StoredValue]
    """The locals and parameters of the macro that gave it."""
    secret: bool
    week: int = 0
    """When it is due, if `after` set it."""
    is_of_the_rulebook: bool = False
    """Whether it is part of a rulebook that is written in the language. It then runs after the others."""
    meant: dict[str, int] = {}
    """For each name among its values, the id of what it stood for, or 0 if its giver could not see that."""

    @property
    def is_a_rule(self) -> bool:
        """Whether it is a rule of the fighting, which counts in everybody's odds."""
        return self.period in FIGHTING_PERIODS or (self.is_of_the_rulebook and self.period == "round")


class StandingOrder(SavedCode, omit_defaults=True):
    """An order that `when` has set."""

    values: dict[str, StoredValue]
    """The parameters of the macro that gave it."""
    secret: bool
    """Whether it was worked out from something that only the game master knows."""
    rights: Speaker = GAME_MASTER
    giver: Speaker = GAME_MASTER
    """These two differ when it comes from an allowed macro."""
    side: int | None = None
    """Whose it is. One of the game master's that orders no single side is nobody's."""
    units: list[int] = []
    """The sub units that it names to carry it out."""
    is_unconfirmed: bool = False
    """Whether it came under a claimed name or in plain English, so that it may do nothing grave."""


class RoundsSeen(Struct):
    """How far a battle with players has ever been played. Undo leaves this alone, as it cannot make them forget."""

    round: int = 0
    played: int = 0
    key: str = ""
    position: int = 0
    """The dice that had been used when it was last played."""
    is_fought_again: bool = False
    """Whether the round that began last had been seen before."""


class Checkpoint(Struct, omit_defaults=True):
    """What `undo round` needs to take one round back."""

    rows: bytes
    """The battle's rows as the round began, compressed."""
    dice: Tape
    outside: list[RowChange] = []
    """Each other row that the round changed."""
    ending: bytes = b""
    """Hashes of the troops as the battle left them, if it has ended."""
    used_outside: str = ""
    """What has been done to its troops outside the battle since, if anything has."""
    troops_used: str = ""
    misses_outside_changes: bool = False
    """Whether Bannerman 0.3.0 saved it, which did not note what recurring events did to its troops."""


class Counters(Struct):
    last_id: int = 0
    battles: int = 0
    weeks: int = 0
    days: int = 0
    has_bonuses: bool = False
    """Whether any has ever been given. Until then no roll need look for one."""


class Settings(Struct, omit_defaults=True):
    rulebook: str
    dialect: str = "foundry"
    house_rules: dict[str, str | None] = {}
    """The cells that differ from the book; None for one that was taken out."""
    has_players: bool = False
    """Whether any has ever been declared."""
    gamemaster_aliases: list[str] = []
    deadline: int = 0
    """The minutes that the bot gives each round and each pause; 0 for no end."""
    autoplay: bool = True
    """Whether the bot plays a round by itself."""
    deadline_paused: bool = False
    rulebook_script: str = ""
    """The name of the script that `rules` has loaded, if any."""
    own_figures: dict[str, str] = {}
    """Those of `house_rules` that a custom rulebook set for itself, and that nobody need be told of."""

    @property
    def shown_house_rules(self) -> dict[str, str]:
        changed = self.house_rules.items()
        return {name: value or "none" for name, value in changed if value != self.own_figures.get(name, "")}


UnitT = TypeVar("UnitT", bound=Unit, covariant=True)
FormationT = TypeVar("FormationT", bound=Formation, covariant=True)


class CampaignOf(Struct, Generic[UnitT, FormationT, SceneT], kw_only=True, omit_defaults=True):
    """The part of a campaign that the rules read. They only index its tables, so a draft can load rows as needed."""

    counters: Counters
    contest: Encounter[SceneT]
    """The contest that is fought outside any battle."""

    units: dict[int, UnitT] = {}
    formations: dict[int, FormationT] = {}
    commanders: dict[int, Commander] = {}
    battles: dict[int, Battle[SceneT]] = {}
    open_battles: dict[int, bool] = {}
    commitments: dict[int, Commitment] = {}
    recovering: dict[int, bool] = {}
    """The units that time may heal, so that `advance` need not visit all the others."""
    names: dict[str, Named] = {}
    open_lines: dict[int, OpenLine] = {}
    """By the number of the entry in the history that made each."""


Campaign: TypeAlias = CampaignOf[Unit, Formation, Scene]
