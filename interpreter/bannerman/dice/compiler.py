"""Compiling an expression or a formula to a Python closure, which takes a `Roller` and gives the value."""

import operator
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NoReturn

from bannerman.dice import built_in, loops
from bannerman.dice.scope import TICKS_IN_A_STEP, Compiled, Scope
from bannerman.dice.source import Dice
from bannerman.language import expressions as ast
from bannerman.language import habits
from bannerman.language.errors import ScriptError
from bannerman.language.formula import FORMULA, parse_formula
from bannerman.language.source import Span
from bannerman.language.statements import TAKEN_NAMES
from bannerman.refusal import Mistake, Refusal
from bannerman.text.names import fold
from bannerman.values import items, operators
from bannerman.values.value import (
    Choice,
    Container,
    ListValue,
    RecordValue,
    Unthrown,
    Value,
    as_number,
    as_text,
    as_truth,
    show,
    size_of,
)

if TYPE_CHECKING:
    from bannerman.dice.roller import Roller

ITEMS_COPIED_IN_A_TICK = 8
_TICKS_OF_A_SLOW_OPERATION = 8
_SMALL = 2**63
_SHORT_TEXT = 80
_ON_INTEGERS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod}
_MOST_NESTED_LINKS = 8
_PLAIN_DICE = re.compile(r"([1-9][0-9]?)?d([1-9][0-9]{0,2})")
_NOT_ALWAYS_VARIABLES = (*TAKEN_NAMES, "player", "campaign")


@lru_cache(maxsize=4096)
def expression(node: ast.Node, label: str = "") -> Compiled:
    """Compile an expression that stands by itself. If it has dice, they are one roll, which a rulebook labels."""
    if not _has_dice(node):
        return _PLAIN.compile(node)
    if _has_dice(node, but_plain_ones=True):
        return lambda roller: roller.scope.host.roll_apart(node, roller, label=label)[0]
    unrecorded = _PLAIN.compile(node)
    return lambda roller: (
        unrecorded(roller) if roller.scope.is_in_a_trial else roller.scope.host.roll_apart(node, roller, label=label)[0]
    )


@lru_cache(maxsize=512)
def part_of_a_roll(node: ast.Node) -> Compiled:
    """Compile what a roller is to evaluate itself. The numbers that it looks up go into its record."""
    return _RECORDING.compile(node)


def _has_dice(node: ast.Node, *, but_plain_ones: bool = False) -> bool:
    """Whether an expression throws dice itself. Those in an item, a key, an argument or a text are rolled apart."""
    parts: Sequence[ast.Node] = ()
    match node:
        case ast.Embedded() | ast.Dice() | ast.Group():
            return not (but_plain_ones and _plain_dice(node))
        case ast.Chain(_, first, rest):
            parts = [first, *(operand for _, operand in rest)]
        case ast.Comparison(_, left, _, right):
            parts = left, right
        case ast.Logic(_, _, operands) | ast.Function(_, _, operands):
            parts = operands
        case ast.Among(_, value, options):
            parts = value, *options
    return any(_has_dice(part, but_plain_ones=but_plain_ones) for part in parts)


def _plain_dice(node: ast.Node) -> tuple[int, ...]:
    """Return the sides of each die of a term like `3d6`, which means the same in every dialect; or else nothing."""
    found = _PLAIN_DICE.fullmatch(node.span.text) if isinstance(node, ast.Embedded) else None
    return (int(found[2]),) * int(found[1] or 1) if found else ()


def _unrecorded(dice: tuple[int, ...]) -> Compiled:
    """Compile plain dice for a trial, which needs only their total."""
    ticks = TICKS_IN_A_STEP * len(dice)

    def throw(roller: "Roller") -> Value:
        roller.scope.fuel -= ticks
        return roller.dice.roll(dice[0]) if len(dice) == 1 else roller.dice.decide(_total_of, dice)

    return throw


def _total_of(dice: Dice, sides: tuple[int, ...]) -> int:
    return dice.total(sides)


def glance(node: ast.Node) -> Compiled:
    """Compile an expression whose value is only looked into, so that it need not be frozen and later copied."""
    if isinstance(node, ast.Reference):
        return _reference(node, freezes=False)
    return _index(node, freezes=False) if isinstance(node, ast.Index) else expression(node)


class _Compiler:
    """Compiles the operators. If it `records`, each value that is looked up goes into the record of the roll."""

    def __init__(self, *, records: bool) -> None:
        self._records = records

    def compile(self, node: ast.Node) -> Compiled:
        match node:
            case ast.Number(value=value) | ast.Text(value=value) | ast.Truth(value=value):
                return lambda roller: value
            case ast.Embedded() if not self._records:
                return _unrecorded(_plain_dice(node))
            case ast.Embedded():
                return lambda roller: roller.embedded(node)
            case ast.Dice():
                return _dice_term(node)
            case ast.Group():
                return _with_place(node.span, lambda roller: roller.group(node))
            case ast.Chain():
                return self._chain(node)
        try:
            habits.refuse_if_mistaken(node)
        except (Refusal, ScriptError):
            return _with_place(node.span, partial(_refuse, node))
        match node:
            case ast.Comparison():
                return self._comparison(node.span, node.operator, self.compile(node.left), node.right)
            case ast.Logic():
                return self._logic(node)
            case ast.Among():
                return self._among(node)
            case ast.Function():
                return self._function(node)
        find = _SHOWN_AS_ONE_VALUE[type(node)](node)
        return (lambda roller: roller.look_up(node, find)) if self._records else find

    def _chain(self, node: ast.Chain) -> Compiled:
        first, span = self.compile(node.first), node.span
        links = [(symbol, self.compile(operand)) for symbol, operand in node.rest]
        if not links and span.text.startswith("[["):
            return lambda roller: roller.note_inline_total(first(roller), node)
        if len(links) <= _MOST_NESTED_LINKS:
            for symbol, operand in links:
                first = _link(span, first, symbol, operand)
            return first

        def long_chain(roller: "Roller") -> Value:
            value = first(roller)
            for symbol, operand in links:
                value = _calculate(roller.scope, span, symbol, value, operand(roller))
            return value

        return long_chain

    def _comparison(self, span: Span, symbol: str, left: Compiled, right_node: ast.Node) -> Compiled:
        right, on_integers = self.compile(right_node), operators.COMPARISONS[symbol]
        word = right_node.words if isinstance(right_node, ast.Bare) else None
        is_equality = symbol in ("==", "!=")
        if isinstance(right_node, ast.Number) and type(number := right_node.value) is int:

            def compare_with_a_number(roller: "Roller") -> Value:
                one = left(roller)
                if type(one) is int:
                    return on_integers(one, number)
                return _compare(roller.scope, span, symbol, one, number)

            return compare_with_a_number

        def compare(roller: "Roller") -> Value:
            one = left(roller)
            other = word if word and isinstance(one, Choice) else right(roller)
            if type(one) is int is type(other):
                return on_integers(one, other)
            if is_equality and type(one) is str is type(other) and len(one) + len(other) < _SHORT_TEXT:
                return on_integers(fold(one), fold(other))
            return _compare(roller.scope, span, symbol, one, other)

        return compare

    def _among(self, node: ast.Among) -> Compiled:
        subject, span = self.compile(node.value), node.span
        options = [(each.words if isinstance(each, ast.Bare) else "", self.compile(each)) for each in node.options]

        def among(roller: "Roller") -> Value:
            value, scope = subject(roller), roller.scope
            others = (word if word and isinstance(value, Choice) else option(roller) for word, option in options)
            if node.is_range:
                is_high_enough = _compare(scope, span, ">=", value, next(others))
                return _compare(scope, span, "<=", value, next(others)) and is_high_enough
            for other in others:
                if isinstance(other, Container) and len(options) == 1:
                    return _contains(scope, span, other, value)
                if _compare(scope, span, "==", value, other):
                    return True
            return False

        return among

    def _logic(self, node: ast.Logic) -> Compiled:
        operands, decisive = [as_condition(each, self.compile(each)) for each in node.operands], node.operator == "or"

        def logic(roller: "Roller") -> Value:
            for operand in operands:
                if operand(roller) is decisive:
                    return decisive
            return not decisive

        return logic

    def _function(self, node: ast.Function) -> Compiled:
        if node.name == "not":
            holds = as_condition(node.arguments[0], self.compile(node.arguments[0]))
            return lambda roller: not holds(roller)
        function = built_in.of_numbers(node, [self.compile(each) for each in node.arguments])
        if node.name in ("+", "-"):
            return function

        def call(roller: "Roller") -> Value:
            macros = roller.scope.macros
            if macro := macros[node] if node in macros else roller.scope.host.find_macro(node):
                return roller.look_up(node, macro) if self._records else macro(roller)
            return function(roller)

        return call


def as_condition(node: ast.Node, value: Compiled) -> Compiled:
    """Return a closure that gives exactly True or False."""
    if isinstance(node, ast.Comparison | ast.Logic | ast.Among | ast.Contains):
        return value

    def holds(roller: "Roller") -> Value:
        try:
            return as_truth(value(roller))
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    return holds


def _dice_term(node: ast.Dice) -> Compiled:
    """Compile a dice term. Most are like `3d6`, and then what they throw is known in advance."""
    plain = None if node.modifiers else _PLAIN_DICE.fullmatch(node.span.text)
    count, shows = (int(plain[1] or 1), range(1, int(plain[2]) + 1)) if plain else (0, ())

    def throw(roller: "Roller") -> Value:
        try:
            return roller.sum_of_dice(node, count, shows) if count else roller.dice_term(node)
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    return throw


def _refuse(node: ast.Node, roller: "Roller") -> NoReturn:
    """Raise the mistake in an expression. This waits until it is run, as it may be in a branch that never is."""
    habits.refuse_if_mistaken(node)
    raise AssertionError("it was found to be mistaken when it was compiled")


# Operators


def _link(span: Span, left: Compiled, symbol: str, right: Compiled) -> Compiled:
    """Compile one operator of a sum or a product, with a quick way for small whole numbers."""
    on_integers, takes_zero = _ON_INTEGERS.get(symbol), symbol in ("+", "-", "*")

    def link(roller: "Roller") -> Value:
        one, other = left(roller), right(roller)
        if on_integers and type(one) is int is type(other) and (other or takes_zero):
            result: int = on_integers(one, other)
            if -_SMALL < result < _SMALL:
                return result
        return _calculate(roller.scope, span, symbol, one, other)

    return link


def _calculate(scope: Scope, span: Span, symbol: str, left: Value, right: Value) -> Value:
    try:
        scope.spend(ticks_to_calculate(symbol, left, right))
        result = operators.calculate(symbol, left, right)
    except Refusal as refusal:
        raise ScriptError.of(refusal, span) from None
    if isinstance(result, Container):
        # All its items are frozen already.
        result.is_frozen = True
    elif symbol == "**":
        scope.fuel -= size_of(result)
    return result


def ticks_to_calculate(symbol: str, left: Value, right: Value) -> int:
    """Return what an operation costs against the limit on work."""
    if isinstance(left, Container) and symbol == "+":
        each_item = _TICKS_OF_A_SLOW_OPERATION * 4 if isinstance(left, RecordValue) else 1
        return size_of(right) * each_item + left.size * left.is_frozen // ITEMS_COPIED_IN_A_TICK
    return _TICKS_OF_A_SLOW_OPERATION + (8 if isinstance(left, RecordValue) else 3) * (size_of(left) + size_of(right))


def _compare(scope: Scope, span: Span, symbol: str, left: Value, right: Value) -> bool:
    try:
        scope.spend(2 * (size_of(left) + size_of(right)))
        return operators.compare(symbol, left, right)
    except Refusal as refusal:
        raise ScriptError.of(refusal, span) from None


def _contains(scope: Scope, span: Span, holder: Value, wanted: Value) -> bool:
    try:
        searched = 0 if isinstance(holder, RecordValue) else size_of(holder)
        scope.spend(2 * size_of(wanted) + (searched // ITEMS_COPIED_IN_A_TICK if type(wanted) is int else 2 * searched))
        return items.contains(holder, wanted)
    except Refusal as refusal:
        raise ScriptError.of(refusal, span) from None


# Expressions that a roll's record shows as one value


def _freeze(scope: Scope, value: Container) -> None:
    """Freeze a list or a record, and pay now for the copy that its next change will need."""
    scope.fuel -= value.size // (1 if value.depth > 1 else ITEMS_COPIED_IN_A_TICK)
    value.freeze()


def _throw_bonus_dice(roller: "Roller", total: Unthrown) -> Value:
    """Return a total of bonuses, after throwing the dice among them."""
    roll = roller.scope.host.roll_apart
    return int(total) + sum(
        as_number(roll(parse_formula(text).root, roller, label=label)[0]) for label, text in total.rolls
    )


def _reference(node: ast.Reference, *, freezes: bool = True) -> Compiled:
    name, path, span = fold(node.head), node.path, node.span
    if name in _NOT_ALWAYS_VARIABLES:
        name = ""
    shared_name = f"{name}." if path else name
    has_a_label = span.source.name == FORMULA and span.source.plain.startswith("[", span.end)

    def read(roller: "Roller") -> Value:
        scope = roller.scope
        value = scope.locals.get(name)
        if value is None and (slot := scope.readable.get(shared_name)):
            value = slot.value
        if (type(value) is int or type(value) is str) and not path:
            return value
        try:
            if type(value) is str and (reader := scope.readers.get((node, value))):
                scope.fuel -= _TICKS_OF_A_SLOW_OPERATION
                if type(value := reader()) is int:
                    return value
            elif value is None or (path and not isinstance(value, Container)):
                value = scope.reference(node)
            elif path:
                for key in path:
                    value = scope.part_of(value, key)
        except Refusal as refusal:
            raise ScriptError.of(refusal, span) from None
        if type(value) is Unthrown:
            return _throw_bonus_dice(roller, value)
        if isinstance(value, Container):
            if has_a_label:
                hint = f"for an item, write @{{{span.text.lstrip('@')}[…]}}"
                raise ScriptError("in a roll, brackets after a reference are a label", span, hint)
            if freezes and not value.is_frozen:
                _freeze(scope, value)
        return value

    return read


def _index(node: ast.Index, *, freezes: bool = True) -> Compiled:
    get_holder, get_key = glance(node.holder), expression(node.key)

    def read(roller: "Roller") -> Value:
        holder, key = get_holder(roller), get_key(roller)
        value = None
        if type(holder) is ListValue and type(key) is int and 0 < key <= len(holder.items):
            value = holder.items[key - 1]
        elif type(holder) is RecordValue and type(key) is str:
            value = holder.items.get(key)
        if value is None:
            try:
                value = roller.scope.part_of(holder, key)
            except Refusal as refusal:
                raise ScriptError.of(refusal, node.span) from None
            if type(value) is Unthrown:
                return _throw_bonus_dice(roller, value)
        if freezes and isinstance(value, Container) and not value.is_frozen:
            _freeze(roller.scope, value)
        return value

    return read


def _with_place(span: Span, make: Compiled) -> Compiled:
    """Return a closure that turns a refusal into an error at this place."""

    def made(roller: "Roller") -> Value:
        try:
            return make(roller)
        except Refusal as refusal:
            raise ScriptError.of(refusal, span) from None

    return made


def _bare(node: ast.Bare) -> Compiled:
    return _with_place(node.span, lambda roller: roller.scope.bare(node))


def _template(node: ast.Template) -> Compiled:
    pieces = [expression(piece) for piece in node.pieces]

    def fill(roller: "Roller") -> Value:
        text = ""
        for piece in pieces:
            roller.scope.spend(_TICKS_OF_A_SLOW_OPERATION + 3 * size_of(value := piece(roller)))
            text = as_text(text + show(value))
        return text

    return _with_place(node.span, fill)


def _faulty(node: ast.Faulty) -> Compiled:
    def refuse(roller: "Roller") -> NoReturn:
        raise Mistake(node.problem, node.hint)

    return _with_place(node.span, refuse)


def _list(node: ast.List) -> Compiled:
    parts = [expression(item) for item in node.items]

    def make(roller: "Roller") -> Value:
        roller.scope.fuel -= _TICKS_OF_A_SLOW_OPERATION + 2 * len(parts)
        return ListValue([part(roller) for part in parts])

    return _with_place(node.span, make)


def _entry(node: ast.Entry) -> Callable[["Roller"], tuple[str, Value]]:
    key, value = expression(node.key), expression(node.value)

    def make(roller: "Roller") -> tuple[str, Value]:
        name = items.as_key(key(roller))
        roller.scope.fuel -= _TICKS_OF_A_SLOW_OPERATION + len(name) // 10
        return name, value(roller)

    return make


def _record(node: ast.Record) -> Compiled:
    entries = [_entry(entry) for entry in node.entries]
    return _with_place(node.span, lambda roller: RecordValue([entry(roller) for entry in entries]))


def _comprehension(node: ast.Comprehension) -> Compiled:
    is_record = isinstance(node.item, ast.Entry)
    item: Callable[[Roller], Any] = _entry(node.item) if isinstance(node.item, ast.Entry) else expression(node.item)
    collect = loops.collector(node, item, [_loop(each) for each in node.loops])
    return _with_place(node.span, lambda roller: (RecordValue if is_record else ListValue)(collect(roller)))


def _loop(node: ast.Loop) -> loops.Clause:
    condition = as_condition(node.condition, expression(node.condition)) if node.condition else None
    return loops.Clause(node.variable, visited_by(node), condition)


def visited_by(loop: ast.Loop) -> Callable[["Roller"], Sequence[Value]]:
    """Compile the values that a loop visits."""
    return partial(loops.visited, loop, expression(loop.items), expression(loop.last) if loop.last else None)


def _membership(node: ast.Contains) -> Compiled:
    get_wanted, get_holder = expression(node.value), glance(node.holder)

    def contains(roller: "Roller") -> Value:
        wanted = get_wanted(roller)
        return _contains(roller.scope, node.span, get_holder(roller), wanted)

    return contains


def _call(node: ast.Call) -> Compiled:
    function = _with_place(node.span, built_in.of_lists(node, expression, glance))

    def call(roller: "Roller") -> Value:
        macros = roller.scope.macros
        return ((macros[node] if node in macros else roller.scope.host.find_macro(node)) or function)(roller)

    return call


_SHOWN_AS_ONE_VALUE: dict[type, Callable[[Any], Compiled]] = {
    ast.Reference: _reference,
    ast.Index: _index,
    ast.Bare: _bare,
    ast.Template: _template,
    ast.Faulty: _faulty,
    ast.List: _list,
    ast.Record: _record,
    ast.Comprehension: _comprehension,
    ast.Contains: _membership,
    ast.Call: _call,
}
_PLAIN, _RECORDING = _Compiler(records=False), _Compiler(records=True)
