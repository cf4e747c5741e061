"""`set`, with which the game master changes an attribute of troops or of a commander."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias

from msgspec import structs

from bannerman.commands.commanders import commander_called
from bannerman.commands.tracked import set_tracked
from bannerman.dice.compiler import expression
from bannerman.engine import battles, field, names
from bannerman.engine.attributes import AnyAttribute, at_liberty, attributes_under
from bannerman.engine.changes import Change
from bannerman.engine.commander_attributes import COMMANDER_ATTRIBUTES, CommanderAttribute
from bannerman.engine.game import Force, Game
from bannerman.engine.rulebook import FOR_EACH
from bannerman.engine.state import Commander, Unit
from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.scope import Scope
from bannerman.events.referee import Affected, Suffered
from bannerman.events.table import Overridden
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Mistake
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.values.value import Container, Value, as_number, as_whole, show

_Write: TypeAlias = Callable[[Value], None]

_INSTEAD = {
    "name": "write rename NAME to NAME",
    "captor": "release frees a captive",
    **dict.fromkeys(("int", "str", "deception"), "set it for the commander"),
}


def _change_of(statement: st.Set, value: Value) -> Change:
    amount = value if type(value) is int else as_number(value)
    return Change(amount if statement.operator == "+=" else -amount, statement.is_percent)


def _prepare(context: Interpreter, statement: st.Set) -> Callable[[], None]:
    """Find what is to be set, check that it can be, and return the function that sets it."""
    statement, keys = _follow_path(context, statement) if statement.keys else (statement, [])
    scope, name, node = context.scope, statement.attribute, statement.value
    thing = scope.thing(statement.target)
    if holders := scope.tracked_for(thing, name):
        _require_clear_sign(statement, "+")
        return partial(set_tracked, context, statement, thing, holders, keys)
    # The old value is shown only to those who may see the change, so reading it here makes nothing else secret.
    read = scope.reader(thing, name)
    is_a_truth = isinstance(read(), bool)
    game, takes = _game_and_sort(context, thing, statement)
    if statement.operator != "=" and (takes != "a number" or is_a_truth):
        raise Mistake(f"{name} is not a number, so it cannot be changed with {statement.operator}", "write =")
    write = _writer(context, game, thing, statement)
    if takes != "a number" and isinstance(node, ast.Bare):
        node = ast.Text(node.span, node.words)
    evaluate = expression(node)

    def carry_out() -> None:
        if game.events is None:
            write(evaluate(context.roller))
        else:
            scope.fuel -= ast.ticks_of(node)
            _write_and_report(context, game, thing, statement, write, evaluate(context.roller))
        game.book.settle(game)
        field.end_if_a_side_is_gone(game)

    return carry_out


@command("set NAME.ATTRIBUTE = VALUE", 'set Stark.1.men = 900 "a hard winter"', Trait.CHANGES_TROOPS, prepare=_prepare)
def override(context: Interpreter, statement: st.Set) -> None:
    """Change something about troops or a commander by hand; += 2 adds, and -= 10% takes away."""
    _prepare(context, statement)()


def _write_and_report(
    context: Interpreter, game: Game, thing: Force | Commander, statement: st.Set, write: _Write, value: Value
) -> None:
    name, reason, is_the_rulebook = statement.attribute, context.text(statement.reason), context.trigger.is_the_rulebook
    if is_the_rulebook and name in ("men", "morale") and not isinstance(thing, Commander):
        before = _numbers_of(game, thing.units, name)
        write(value)
        for unit, had, has in zip(thing.units, before, _numbers_of(game, thing.units, name), strict=True):
            most = _numbers_of(game, [unit], "max_morale")[0] if name == "morale" else None
            is_scored = name == game.book.measure_under(game.figures)
            if had != has:
                game.report(Suffered(unit.name, name, had - has, has, most, is_scored, reason), unit.army)
        return
    # It is reported before what it causes, such as a rout.
    read = context.scope.reader(thing, name)
    event = (Affected if is_the_rulebook else Overridden)(thing.name, name, show(read()), show(value), reason)
    game.report(event, thing.id if isinstance(thing, Commander) else thing.formation.army)
    write(value)
    if name != "morale" or statement.operator != "=":
        event.after = show(read())
    if is_the_rulebook and event.before == event.after and game.events and game.events[-1] is event:
        game.events.pop()


def _numbers_of(game: Game, units: list[Unit], name: str) -> list[int]:
    """Return the value of a numeric attribute for each of these sub units."""
    return [as_whole(game.book.attributes[name].read(game, names.single_unit(game, unit)), name) for unit in units]


def _follow_path(context: Interpreter, statement: st.Set) -> tuple[st.Set, list[Value]]:
    """Resolve a path such as `A.leader.gear.1` to a statement for one attribute, and the keys inside its value."""
    scope, target, node = context.scope, statement.target, statement.target.text
    path: list[Value] = [statement.attribute, *map(context.evaluate, statement.keys)]
    is_variable = isinstance(node, ast.Index) or (isinstance(node, ast.Reference) and scope.may_be_variable(node.head))
    value = context.evaluate(node) if is_variable and isinstance(node, ast.Node) else ""
    if not isinstance(value, Container):
        value = scope.name_for(scope.known_thing(target))
    while path:
        name, keys = fold(show(path[0])), path[1:]
        if isinstance(value, str) and not name.isdecimal():
            thing = scope.thing(owner := st.Name(target.span, value))
            if not keys or (scope.tracked_for(thing, name) and isinstance(Scope.read(scope, thing, name), Container)):
                return structs.replace(statement, target=owner, attribute=name), keys
        value = scope.part_of(value, path.pop(0))
    raise Mistake("set can change only troops and commanders", "to change an item of a variable, write let")


def _game_and_sort(context: Interpreter, thing: Force | Commander, statement: st.Set) -> tuple[Game, str]:
    """Refuse an attribute that cannot be set. Return the battle that it is set in, and what sort of value it takes."""
    name = statement.attribute
    if isinstance(thing, Commander):
        _require_settable(name, COMMANDER_ATTRIBUTES)
        commitment = context.game.campaign.commitments.get(thing.id)
        game = context.game.at(commitment.battle if commitment else 0)
        battles.require_not_paused(game, (), "set")
        return game, "a word" if COMMANDER_ATTRIBUTES[name].takes_a_word else "a number"
    _require_settable(name, attributes_under(context.game.book))
    attribute = context.scope.attribute(name)
    _require_clear_sign(statement, "" if attribute.signed else "+-")
    return context.game_for("set", [thing]), attribute.takes


def _require_settable(name: str, attributes: Mapping[str, AnyAttribute | CommanderAttribute]) -> None:
    if not attributes[name].write:
        settable = (key for key, each in attributes.items() if each.write)
        hint = _INSTEAD.get(name) or f"set {listed(settable, 'or')}"
        raise Mistake(f"{name} is worked out from other values, so it cannot be set", hint)


def _require_clear_sign(statement: st.Set, unclear: str) -> None:
    """Refuse `= +2` and the like, which could mean either `+= 2` or `= 2`."""
    span = statement.value.span
    if statement.operator == "=" and (sign := span.plain[0]) in unclear:
        number = span.text[1:].strip()
        problem = f'it is unclear whether "= {sign}" sets it or changes it'
        raise ScriptError(problem, span, f"write {sign}= {number} or = {number}")


def _writer(context: Interpreter, game: Game, thing: Force | Commander, statement: st.Set) -> _Write:
    """Return the function that takes the value after the operator, and makes the change."""
    if isinstance(thing, Commander):
        return partial(_write_for_commander, game, thing, statement)
    attribute = context.scope.attribute(statement.attribute)
    write, change = attribute.write, attribute.change
    assert write
    if attribute.takes == "a commander":
        return lambda value: write(game, thing, _commander_id(context, st.Name(statement.value.span, show(value))))
    if statement.operator == "=":
        return partial(write, game, thing)
    if callable(change):
        return lambda value: change(game, thing, _change_of(statement, value))

    def read_and_write(value: Value) -> None:
        by = _change_of(statement, value)
        for part in [names.single_unit(game, unit) for unit in at_liberty(thing)] if change == FOR_EACH else [thing]:
            write(game, part, by.applied_to(as_number(attribute.read(game, part))))

    return read_and_write


def _commander_id(context: Interpreter, name: st.Name) -> int:
    return 0 if fold(context.scope.text_of(name)) == "none" else commander_called(context, name)


def _write_for_commander(game: Game, commander: Commander, statement: st.Set, value: Value) -> None:
    attribute = COMMANDER_ATTRIBUTES[statement.attribute]
    assert attribute.write
    if statement.operator != "=":
        value = _change_of(statement, value).applied_to(as_number(attribute.read(game, commander)))
    attribute.write(commander, value)


VERBS = [override]
