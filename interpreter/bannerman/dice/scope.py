"""What compiled expressions need from their surroundings. These defaults serve a roll outside any game."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from bannerman.language import expressions as ast
from bannerman.refusal import Mistake
from bannerman.values import items
from bannerman.values.value import Value

if TYPE_CHECKING:
    from bannerman.dice.roller import Roller

Compiled: TypeAlias = Callable[["Roller"], Value]

FULL_TANK = 4096
"""How many ticks may pass between two looks at the limits. A tick is about what one small sum costs."""
TICKS_IN_A_STEP = 8
_TICKS_WORTH_A_LOOK = 200


class HasValue(Protocol):
    value: Value


class Host:
    """Whoever runs an expression: it finds macros, reports rolls and enforces the limits."""

    def find_macro(self, call: ast.Call | ast.Function) -> Compiled | None:
        """Return a function that makes this call, if a macro or a table answers it."""
        return None

    def macro_names(self) -> Iterable[str]:
        return ()

    def roll_apart(
        self, node: ast.Node, outer: "Roller", *, needs_record: bool = False, label: str = ""
    ) -> tuple[Value, "Roller"]:
        """Evaluate an expression whose dice are no part of the roll around it."""
        roller = outer.sibling(keeps_record=needs_record)
        value = roller.evaluate(node)
        outer.work += roller.work
        return value, roller

    def try_out(self, node: ast.Node, roller: "Roller") -> tuple[Value, int]:
        """Evaluate one trial for the odds, with its own allowance. Returns the value and the steps of work."""
        return roller.evaluate(node), roller.work

    def check_limits(self, scope: "Scope") -> None:
        scope.fuel = FULL_TANK


class Scope:
    """The variables, names and remaining work that compiled expressions use."""

    def __init__(self) -> None:
        self.host = Host()
        self.locals: dict[str, Value] = {}
        self.readable: Mapping[str, HasValue] = {}
        """Variables whose rights and secrets have been settled. `NAME.` is there if `@NAME.key` reads the variable."""
        self.macros: dict[ast.Node, Compiled | None] = {}
        """The macro that each call has been found to mean, if any."""
        self.readers: dict[tuple[ast.Node, str], Callable[[], Value]] = {}
        """For a reference like `@first.men` and the name in its local: what reads it with no more looking up."""
        self.is_in_a_trial = False
        """Whether a rule is being run for the odds, where nothing is reported and nothing is secret."""
        self.fuel = FULL_TANK
        """Ticks that are left. Each turn of a loop and each call has the limits checked once it is below zero."""

    def spend(self, ticks: int) -> None:
        self.fuel -= ticks
        if ticks > _TICKS_WORTH_A_LOOK and self.fuel < 0:
            self.host.check_limits(self)

    def reference(self, node: ast.Reference) -> Value:
        raise Mistake(f'nothing is called "{node.head}"', "references need a game: use a script or --campaign")

    def bare(self, node: ast.Bare) -> Value:
        raise Mistake(f'"{node.words}" is not a number or a die')

    def part_of(self, holder: Value, key: Value) -> Value:
        return items.item_of(holder, key)

    def is_unused(self, words: str) -> bool:
        """Whether bare words stand for nothing yet."""
        return True

    def is_troops(self, node: ast.Node) -> bool:
        """Whether it is `@NAME` for a formation, which has no value but can be visited."""
        return False

    def sub_units(self, node: ast.Node, name: str) -> Sequence[Value]:
        """Return what a loop visits in the formation that an expression has named."""
        raise Mistake(f'nothing is called "{name}"')
