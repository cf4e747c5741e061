"""The statements of the language, as the parser hands them on."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

from msgspec import Struct, structs

from bannerman.language.expressions import Loop, Node
from bannerman.language.keywords import HIDDEN_ROLLS, WHISPERS
from bannerman.language.source import Span

TAKEN_NAMES = ("battle", "dice", "odds", "last")
ROLES = ("pair", "flank", "reinforce", "dragon")
EVENT_LOCALS = {
    "engagement": {
        "first": "The party that rolls first",
        "second": "The party that it rolls against",
        "role": "pair, flank, reinforce or dragon",
    },
    "rout": {"unit": "The sub unit that has routed"},
    "merge": {"first": "The army that gives the troops", "second": "The army that takes them"},
}
"""What an event of each period is handed."""


class Name(Struct, frozen=True):
    """A name as written, or the expression that gives it, with a sub unit's number if it has one."""

    span: Span
    text: str | Node
    number: int | None = None


class Statement(Struct, frozen=True, eq=False):
    span: Span
    verb: str
    """The key of its verb."""


Block: TypeAlias = tuple[Statement, ...]


class Order(Statement, frozen=True):
    """A statement of a verb and names, as most are. The names are in the order written, with None for one left out."""

    names: tuple[Name | None, ...] = ()

    @property
    def subject(self) -> Name:
        assert self.names[0], "the grammar gives this verb a name"
        return self.names[0]


class Unread(Statement, frozen=True):
    """A statement with an error of syntax. It keeps the names that it may have declared, and its block."""

    names: tuple[str, ...]
    body: Block = ()


class Item(Struct, frozen=True):
    """One part of a declaration or a house rule, such as `led by Robb`, `int +2`, `veteran` or `rounds = 3`."""

    span: Span
    key: str
    value: Node | Name | str | None = None


class Leader(Item, frozen=True):
    """An item that names a commander, who need not have been declared."""


class Troops(Struct, frozen=True):
    span: Span
    count: Node
    words: str
    level: Node | None


class Declaration(Statement, frozen=True):
    name: Name
    parent: Name | None
    items: tuple[Item | Troops, ...]


class Deploy(Statement, frozen=True):
    sides: tuple[tuple[Name, ...], tuple[Name, ...]]
    terrain: Name | None
    place: Name | None


class Valued(Statement, frozen=True):
    """A verb with expressions, and perhaps a word: `print x`, `let n = x`, `dice 1, 2`, `advance 2 weeks`."""

    values: tuple[Node, ...] = ()
    word: str = ""


class Assignment(Valued, frozen=True):
    """`let` or `local`. Its word is the variable, and its keys lead to the item that is set: `let a[2].key += 1`."""

    keys: tuple[Node, ...] = ()
    operator: str = "="
    is_percent: bool = False
    only_if_unset: bool = False


class Track(Valued, frozen=True):
    holders: str = "armies"
    only_if_unset: bool = False


class Set(Statement, frozen=True):
    target: Name
    attribute: str
    value: Node
    reason: Node | None
    operator: str = "="
    is_percent: bool = False
    keys: tuple[Node, ...] = ()
    """What follows the attribute: `set Stark.leader.int`, or `set Stark.stores["grain"]`."""


class Bonus(Statement, frozen=True):
    target: Name
    value: Node
    reason: Node
    lasts: Node | Literal["battle", "always"]
    counts_engagements: bool = False


class Every(Statement, frozen=True):
    """An event set with `every`, or with `after`, in which case its period is "after"."""

    period: str
    name: Node
    body: Block
    delay: Node | None = None
    unit: str = ""


class Announce(Statement, frozen=True):
    value: Node
    to: Name | None


class HouseRule(Statement, frozen=True):
    changes: tuple[Item, ...]


class Conditional(Statement, frozen=True):
    """`if` with its `else if` branches; or the single branch of `while`, `repeat` or `when`."""

    branches: tuple[tuple[Node, Block], ...]
    otherwise: Block = ()


class As(Statement, frozen=True):
    speaker: Name
    body: Block
    may_fail: bool = False
    """Whether the script goes on after a failure that came after dice, as the game did that `save` wrote down."""


class For(Statement, frozen=True):
    loop: Loop
    body: Block


class Parameter(Struct, frozen=True):
    name: str
    default: Node | None = None
    takes_any: bool = False
    """Whether a player who calls an allowed macro may give it somebody else's troops."""
    joining_word: str = ""


class Macro(Statement, frozen=True):
    name: str
    parameters: tuple[Parameter, ...]
    body: Block


class Row(Struct, frozen=True):
    span: Span
    bounds: tuple[int, int | None] | None
    text: Node
    body: Block


class RollTable(Macro, frozen=True):
    """A table to roll on, which is saved and called as a macro is. Its body holds every row's statements."""

    formula: Span | None
    rows: tuple[Row, ...]
    as_foundry: bool = False
    """Whether it has Foundry's dice, all the rows for a total apply, and a total with no row is rolled again."""


class Odds(Statement, frozen=True):
    """The chances of the battle, duel or clash that is under way once `orders` have been given."""

    orders: Block = ()
    sides: Deploy | None = None


class Chat(Statement, frozen=True):
    """A roll or speech. Its text is read when it runs, under the dialect then in force."""

    command: str
    body: Span

    @property
    def may_be_hidden(self) -> bool:
        """Return whether it may be secret. A query or an attribute at its start could turn out to be `/w gm`."""
        return self.command in (*HIDDEN_ROLLS, *WHISPERS) or self.span.text.startswith(("?{", "@{"))


def walk(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Yield each statement, followed by every statement inside it."""
    for statement in statements:
        yield statement
        yield from walk(children(statement))


def children(statement: Statement) -> list[Statement]:
    """Return the statements that stand directly in its blocks."""
    return [part for part in parts(statement) if isinstance(part, Statement)]


def has_block(statement: Statement) -> bool:
    return bool(children(statement))


def nodes(holder: Struct) -> Iterator[Node]:
    """Yield every node of an expression, or of a statement's own expressions, with the outermost first."""
    if isinstance(holder, Node):
        yield holder
    for part in parts(holder):
        if isinstance(part, Node | Name | Item | Troops | Parameter | Row):
            yield from nodes(part)


def parts(holder: Struct | tuple[object, ...]) -> Iterator[object]:
    """Yield the fields of a statement or a node, with tuples flattened."""
    for field in holder if isinstance(holder, tuple) else structs.astuple(holder):
        if isinstance(field, tuple):
            yield from parts(field)
        else:
            yield field
