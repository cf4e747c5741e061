"""Declaring a verb: its help, its arguments, when it is legal, and what it does."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, Flag, auto
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, get_args, get_origin

from msgspec import Struct

from bannerman.engine.game import Selection
from bannerman.engine.state import Unit
from bannerman.language.statements import Statement
from bannerman.language.vocabulary import Description, Topic, first_keywords
from bannerman.text.names import typed

if TYPE_CHECKING:
    from bannerman.evaluator.blocks import Step
    from bannerman.evaluator.catalog import Catalog
    from bannerman.evaluator.interpreter import Interpreter

StatementT = TypeVar("StatementT", bound=Statement)


class Trait(Flag):
    NONE = 0

    STANDS_ALONE = auto()
    """It cannot be inside a block, a macro or an imported file."""
    PLAYS = auto()
    """It plays the fighting on, really or for the odds, so a standing order cannot give it."""
    ANSWERS = auto()
    """It answers a pause."""
    IN_CURRENT_BATTLE = auto()
    """If it names no formation, it is meant for the current battle."""
    BETWEEN_BATTLES = auto()
    """A player cannot give it for troops whose battle is open."""
    LOOKS = auto()
    """It changes nothing, and is not kept in the history."""
    SHOWS_THE_GAME = auto()
    """What it shows depends on the reader, so under `--for` it is asked as they would ask it."""
    SLOW = auto()
    """It works out chances, which can take seconds."""
    REWINDS = auto()
    """It moves through the history by itself, and is no step in it."""
    SECRET = auto()
    """Its text must not reach the players."""
    PUBLIC = auto()
    """Everyone may read its text when it is undone, as they may that of any verb with a plan."""
    ORDER = auto()
    """It gives troops an order, although it has no plan."""
    MUSTERS = auto()
    """It raises or rearranges troops."""
    CHANGES_TROOPS = auto()
    """It changes troops in several steps, so a failure could leave them half changed."""
    DEFINES = auto()
    """It changes a variable, a macro, a tracked value or a recurring event."""
    GRAVE = auto()
    """Under a claimed name or in plain English, it waits for `confirm`."""
    TALKS = auto()
    """It only says, prints or rolls something, so no later statement builds on it."""


class Who(Enum):
    """Who may give a verb, beside the game master. rights.py decides from this."""

    GAME_MASTER = "nobody else"
    HOST = "a guest, until a player is declared"
    COMMANDER = "a player, for their own troops; a guest, until a player is declared"
    AUTHOR = "a player, for names of their own; a guest, until a player is declared"
    PLAYER = "a player"
    ANYONE = "anyone"
    """Unlike the others, such a verb is handed only the speaker's view."""


class Stage(Enum):
    """When a held order is carried out, in this order."""

    WITHDRAW = auto()
    RETREAT = auto()
    SURRENDER = auto()
    PAIR = auto()
    ASSIGN = auto()


class Plan(Struct, frozen=True):
    """An order that has been found legal."""

    carry_out: Callable[[], object]
    actors: Sequence[Unit] = ()
    """The sub units that it is given to."""
    roll: Callable[[], None] | None = None
    """What is thrown first. Of orders that are carried out together, all are rolled for before any takes effect."""


class Order(Struct, frozen=True):
    """An order as data: its verb, and the text of each argument."""

    verb: str
    arguments: tuple[str | None, ...] = ()


class Parameter(Struct, frozen=True):
    kind: Literal["formation", "army", "word"]
    optional: bool
    marks: tuple[str, ...]
    """What `Annotated` adds: `OWN`, `SUB_UNIT`, or the sort of word that it takes."""


OWN = "own"
"""Marks the argument that an order is given to. It covers only what the speaker commands."""


SUB_UNIT = "sub unit"
"""Marks an argument for which completion offers single sub units, and no whole formations."""


FOLLOWS_AN_ANSWER = "names in the question"
"""Marks a word for which completion offers the names that the open question lists."""


class Verb(Description, frozen=True, kw_only=True, eq=False):
    traits: Trait = Trait.NONE
    who: Who = Who.GAME_MASTER
    stage: Stage | None = None
    """For an order that is held until the round, in a battle with players."""
    plan: Callable[..., Plan] | None = None
    """For an order: checks it against a game, and changes nothing until the plan is carried out."""
    run: Callable[[Any, Any], None] | None = None
    """For any other statement: takes the interpreter and the statement."""
    compile: Callable[[Any, Any], "Step"] | None = None
    """For a statement that loops and macros repeat: takes the statement and the catalog, and is called only once."""
    prepare: Callable[[Any, Any], Callable[[], None]] | None = None
    """For a statement with a `target` that rules give at each engagement: looks up and checks the target, and returns
    the rest of `run`. Trials for the odds prepare it once, and repeat only the rest."""
    subject: Literal["new", "known", "word"] = "word"
    """Whether the first name in such a statement is one that it declares, one that must exist, or neither."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return _parameters(self.plan) if self.plan else ()

    @property
    def is_an_order(self) -> bool:
        has_a_plan_for_others = self.plan is not None and self.who is not Who.GAME_MASTER
        return has_a_plan_for_others or Trait.ORDER in self.traits or Trait.MUSTERS in self.traits

    @property
    def changes_troops(self) -> bool:
        """Whether it could fail with troops half changed. Most orders cannot, as they are checked first."""
        return Trait.CHANGES_TROOPS in self.traits or (Trait.MUSTERS in self.traits and not self.plan)

    @property
    def is_a_move(self) -> bool:
        """Whether `verify` gives it to the rules again. What any other verb changes is taken as given."""
        return self.plan is not None and bool(self.stage or self.traits & (Trait.PLAYS | Trait.IN_CURRENT_BATTLE))

    def spell(self, order: Order) -> str:
        """Write an order as a statement."""
        arguments, words = iter(order.arguments), list[str]()
        for keywords, placeholder in re.findall(r"([a-z ]*)([A-Z]*)", self.usage):
            argument = next(arguments, None) if placeholder else ""
            if argument is not None or not words:
                words += [*keywords.split(), *([typed(argument)] if argument else [])]
        return " ".join(words)


@cache
def _parameters(plan: Callable[..., Plan]) -> tuple[Parameter, ...]:
    _game, *annotations, _result = plan.__annotations__.values()
    return tuple(map(_parameter, annotations))


def _parameter(annotation: Any) -> Parameter:
    if optional := type(None) in get_args(annotation):
        annotation = get_args(annotation)[0]
    shape, *marks = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    is_formation = get_origin(shape) is Selection
    return Parameter("word" if shape is str else "formation" if is_formation else "army", optional, tuple(marks))


def _declare(function: Callable[..., object], usage: str, key: str, **facts: Any) -> Verb:
    """Make a verb whose summary in help is the first line of its function's docstring.

    Its key, which is its alias in the grammar, is the keywords that its usage starts with, unless another is given.
    """
    summary = (function.__doc__ or "").partition("\n")[0].removesuffix(".")
    return Verb(key=key or first_keywords(usage), usage=usage, summary=summary, **facts)


def order(
    usage: str,
    example: str,
    traits: Trait = Trait.NONE,
    *,
    key: str = "",
    topic: Topic = "Battle",
    who: Who = Who.GAME_MASTER,
    stage: Stage | None = None,
) -> Callable[[Callable[..., Plan]], Verb]:
    """Declare a verb that takes only names. Its function takes the game, and then one argument for each name:
    a `Selection` for any formation, a `Formation` for an army, or a `str` for a word.

    The function raises `Refusal` if the order is not legal. It should check its arguments in the order written,
    as completion asks it about orders that are only half typed.
    """
    facts = {"example": example, "traits": traits, "topic": topic, "who": who, "stage": stage}
    return lambda plan: _declare(plan, usage, key, plan=plan, **facts)


def command(
    usage: str,
    example: str,
    traits: Trait = Trait.NONE,
    *,
    key: str = "",
    topic: Topic = "Game master",
    who: Who = Who.GAME_MASTER,
    subject: Literal["new", "known", "word"] = "word",
    aliases: tuple[str, ...] = (),
    prepare: Callable[["Interpreter", Any], Callable[[], None]] | None = None,
) -> Callable[[Callable[["Interpreter", StatementT], None]], Verb]:
    """Declare any other verb. Its function takes the interpreter and the statement."""
    facts = {"example": example, "traits": traits, "topic": topic, "who": who, "subject": subject, "aliases": aliases}
    return lambda run: _declare(run, usage, key, run=run, prepare=prepare, **facts)


def compiled(
    usage: str,
    example: str,
    traits: Trait = Trait.NONE,
    *,
    key: str = "",
    topic: Topic = "Values and macros",
    who: Who = Who.ANYONE,
    aliases: tuple[str, ...] = (),
) -> Callable[[Callable[[StatementT, "Catalog"], "Step"]], Verb]:
    """Declare a verb whose function compiles a statement to a closure."""
    facts = {"example": example, "traits": traits, "topic": topic, "who": who, "aliases": aliases}
    return lambda compile: _declare(compile, usage, key, compile=compile, **facts)
