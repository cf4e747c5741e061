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
    """A read with `@`. `@Stark.1.men` has the head `Stark` and the path `("1", "men")`."""

    head: str
    path: tuple[str, ...]


class Template(Node, frozen=True):
    """Text with references or rolls in it."""

    pieces: tuple[Node, ...]


class Faulty(Node, frozen=True):
    """A reference or a roll in quoted text that cannot be read. It fails only if used, so saved code always loads."""

    problem: str
    hint: str


class List(Node, frozen=True):
    items: tuple[Node, ...]


class Entry(Node, frozen=True):
    key: Node
    value: Node


class Record(Node, frozen=True):
    entries: tuple[Entry, ...]


class Loop(Node, frozen=True):
    """The head of a loop: `for x in ITEMS if CONDITION`, or a range from `items` to `last`."""

    variable: str
    items: Node
    last: Node | None = None
    condition: Node | None = None


class Comprehension(Node, frozen=True):
    """`[ITEM for x in ITEMS]`. It makes a record if its `item` is an entry, and otherwise a list."""

    item: Node
    loops: tuple[Loop, ...]


class Index(Node, frozen=True):
    """`HOLDER[KEY]` or `HOLDER.key`."""

    holder: Node
    key: Node


class Contains(Node, frozen=True):
    value: Node
    holder: Node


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
    """A built-in function of numbers, such as `floor(x)`; or `not x`, `-x` or `+x`."""

    name: str
    arguments: tuple[Node, ...]


class Call(Node, frozen=True):
    """A call of a macro, a table or a function of lists."""

    name: str
    arguments: tuple[Node, ...]


class Joined(Node, frozen=True):
    """An argument with a word before it in place of a comma: `to Twins`."""

    word: str
    value: Node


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


def ticks_of(node: Node) -> int:
    """Estimate what it costs to evaluate, from its length. Work that depends on its values is counted as it is done."""
    return 1 if isinstance(node, Text) else 1 + (node.span.end - node.span.start) // 3
