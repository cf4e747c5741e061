"""The tree of an expression or a dice formula."""

from fractions import Fraction

from msgspec import Struct

from bannerman.language.source import Span


class Node(Struct, frozen=True, eq=False):
    span: Span


class Number(Node, frozen=True):
    value: int | Fraction


class Text(Node, frozen=True):
    value: str


class Truth(Node, frozen=True):
    value: bool


class Bare(Node, frozen=True):
    """Words with no quotes and no `@`: a name, a status, or a reference that lacks its `@`."""

    words: str


class Reference(Node, frozen=True):
    """`@Stark.1.men` has the head `Stark` and the path `("1", "men")`."""

    head: str
    path: tuple[str, ...]


class Chain(Node, frozen=True):
    """A sum or a product. It is flat, so that 5,000 terms need no deep stack."""

    first: Node
    rest: tuple[tuple[str, Node], ...]


class Comparison(Node, frozen=True):
    left: Node
    operator: str
    right: Node


class Logic(Node, frozen=True):
    operator: str
    operands: tuple[Node, ...]


class Function(Node, frozen=True):
    """`floor(x)` and its kin; also `not x`, `-x` and `+x`."""

    name: str
    arguments: tuple[Node, ...]


class Call(Node, frozen=True):
    """A macro or a table, used as a function."""

    name: str
    arguments: tuple[Node, ...]


class Among(Node, frozen=True):
    """`x in (1, 4)`, or `x in 1..3` with the two ends as its options."""

    value: Node
    options: tuple[Node, ...]
    is_range: bool


class Modifier(Node, frozen=True):
    """A piece of a run of modifiers: letters or a comparison, and the number that follows."""

    letters: str
    comparison: str
    amount: Node | None


class Dice(Node, frozen=True):
    count: Node | None
    sides: Node | str
    modifiers: tuple[Modifier, ...]


class Group(Node, frozen=True):
    members: tuple[Node, ...]
    modifiers: tuple[Modifier, ...]


class Embedded(Node, frozen=True):
    """Dice inside an expression. They are read as a formula once the dialect is known."""
