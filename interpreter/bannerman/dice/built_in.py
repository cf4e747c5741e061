"""Compiling calls of the built-in functions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from bannerman.dice.notation import read_roll
from bannerman.dice.scope import Compiled
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError, formula_at
from bannerman.language.functions import is_built_in, no_such_function
from bannerman.refusal import Mistake, Refusal
from bannerman.values import functions
from bannerman.values.value import Container, ListValue, Value, as_list, size_of

if TYPE_CHECKING:
    from bannerman.dice.roller import Roller

_TICKS_OF_A_CALL = 6
_TICKS_FOR_EACH_ITEM = {"sum": 1, "reverse": 1, "keys": 2, "values": 1, "join": 4, "words": 1, "sort": 8}


def of_numbers(node: ast.Function, arguments: Sequence[Compiled]) -> Compiled:
    """Compile a call of a function such as `floor` or `max`."""
    ticks = _TICKS_OF_A_CALL * (6 if node.name in ("sqrt", "pow", "round") else 1)

    def apply(roller: "Roller", values: list[Value]) -> Value:
        try:
            roller.scope.spend(ticks + 4 * sum(map(size_of, values)))
            return functions.call(node.name, *values)
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    if node.name not in ("min", "max") or len(arguments) != 2:
        return lambda roller: apply(roller, [argument(roller) for argument in arguments])
    choose, (first, second) = min if node.name == "min" else max, arguments

    # Rules use these two at every loss.
    def of_two(roller: "Roller") -> Value:
        one, other = first(roller), second(roller)
        return choose(one, other) if type(one) is int is type(other) else apply(roller, [one, other])

    return of_two


def of_lists(
    node: ast.Call, expression: Callable[[ast.Node], Compiled], glance: Callable[[ast.Node], Compiled]
) -> Compiled:
    """Compile a call of a function of lists, records or text, for use if no macro has its name."""
    name = node.name.lower()
    if not is_built_in(node):
        return partial(_refuse, node)
    if name == "faces":
        return partial(_faces, node.arguments[0])
    only_looks = name in ("len", "get", "pick")
    arguments = [(glance if only_looks else expression)(node.arguments[0]), *map(expression, node.arguments[1:])]
    function, ticks = functions.OF_LISTS.get(name), _TICKS_FOR_EACH_ITEM.get(name, 0)

    def call(roller: "Roller") -> Value:
        values = [argument(roller) for argument in arguments]
        roller.scope.spend(_TICKS_OF_A_CALL + (ticks and ticks * sum(map(size_of, values))))
        result = function(*values) if function else _pick(node, as_list(values[0]), roller)
        if isinstance(result, Container) and not result.is_frozen:
            roller.scope.fuel -= result.size
            result.freeze()
        return result

    return call


def _refuse(node: ast.Call, roller: "Roller") -> Value:
    raise no_such_function(node.name, roller.scope.host.macro_names(), len(node.arguments))


def _pick(node: ast.Call, options: list[Value], roller: "Roller") -> Value:
    if not options:
        raise Refusal("there is nothing to pick from an empty list", "ask for its len() first")
    with formula_at(node.span):
        face, _ = roller.scope.host.roll_apart(read_roll(f"1d{len(options)}", "foundry").root, roller)
    assert isinstance(face, int)
    return options[face - 1]


def _faces(dice: ast.Node, roller: "Roller") -> Value:
    _, rolled = roller.scope.host.roll_apart(dice, roller, needs_record=True)
    if (faces := rolled.counted_faces()) is None:
        raise Mistake("faces needs dice", "write it like faces(4d6kh3)")
    return ListValue(faces)
