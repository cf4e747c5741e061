"""What a loop visits, and the loops of a comprehension."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec import Struct

from bannerman import limits
from bannerman.dice.scope import Compiled
from bannerman.language import expressions as ast
from bannerman.language.errors import pointing_at
from bannerman.refusal import Mistake
from bannerman.values.value import ListValue, RecordValue, Value, as_whole, described

if TYPE_CHECKING:
    from bannerman.dice.roller import Roller

TICKS_OF_A_TURN = 2
_TICKS_TO_START = 20
_Fill: TypeAlias = Callable[["Roller", list[Any]], None]


class Clause(Struct, frozen=True):
    variable: str
    visited: Callable[["Roller"], Sequence[Value]]
    condition: Compiled | None


def require_turns(count: int) -> None:
    if count > limits.LOOP_STEPS:
        raise Mistake(f"this would pass the limit of {limits.LOOP_STEPS:,} loop steps")


def visited(loop: ast.Loop, first: Compiled, last: Compiled | None, roller: "Roller") -> Sequence[Value]:
    """Return a range's numbers, a list's items, a record's keys or a formation's sub units."""
    scope = roller.scope
    scope.fuel -= _TICKS_TO_START
    with pointing_at(loop.items.span):
        if last:
            low, high = (as_whole(end(roller), "an end of the range") for end in (first, last))
            require_turns(high - low + 1)
            return range(low, high + 1)
        value = "" if scope.is_troops(loop.items) else first(roller)
        if isinstance(value, ListValue):
            return value.items
        if isinstance(value, RecordValue):
            scope.fuel -= len(value.keys) // 8
            return list(value.keys.values())
        if not isinstance(value, str):
            raise Mistake(f"{described(value)}, and has nothing to visit", "to count, write a range like 1..3")
        return scope.sub_units(loop.items, value)


def collector(
    node: ast.Comprehension, item: Callable[["Roller"], Any], clauses: list[Clause]
) -> Callable[["Roller"], list[Any]]:
    """Return a function that lists what `item` gives at each turn of the innermost loop."""
    fill: _Fill | None = None
    for loop, clause in reversed(list(zip(node.loops, clauses, strict=True))):
        ticks = TICKS_OF_A_TURN + sum(ast.ticks_of(part) for part in (loop.condition, node.item) if part)
        fill = _filler(clause, ticks + ast.ticks_of(loop.items), fill, item)

    def collect(roller: "Roller") -> list[Any]:
        made: list[Any] = []
        assert fill, "the grammar gives it a loop"
        fill(roller, made)
        return made

    return collect


def _filler(clause: Clause, ticks: int, inner: _Fill | None, item: Callable[["Roller"], Any]) -> _Fill:
    name, condition = clause.variable, clause.condition

    def fill(roller: "Roller", made: list[Any]) -> None:
        scope, values = roller.scope, clause.visited(roller)
        own, shadowed = scope.locals, scope.locals.get(name)
        try:
            for own[name] in values:
                scope.fuel -= ticks
                if scope.fuel < 0:
                    scope.host.check_limits(scope)
                if condition is None or condition(roller):
                    if inner:
                        inner(roller, made)
                    else:
                        made.append(item(roller))
        finally:
            put_back(own, name, shadowed)

    return fill


def put_back(local_values: dict[str, Value], name: str, shadowed: Value | None) -> None:
    """Give a loop's variable the value that it had before the loop, or remove it if it had none."""
    if shadowed is None:
        local_values.pop(name, None)
    else:
        local_values[name] = shadowed
