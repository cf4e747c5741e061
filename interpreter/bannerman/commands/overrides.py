"""`set`: the game master overrules the rules."""

from collections.abc import Mapping

from msgspec import structs

from bannerman.commands.commanders import commander_called
from bannerman.commands.tracked import set_tracked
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

_INSTEAD = {
    "name": "write rename NAME to NAME",
    "captor": "release frees a captive",
    **dict.fromkeys(("int", "str", "deception"), "set it for the commander"),
}


def change_of(statement: st.Set, value: Value) -> Change:
    return Change(as_number(value) * (1 if statement.operator == "+=" else -1), statement.is_percent)


@command(
    "set",
    "set NAME.ATTRIBUTE = VALUE",
    "Override anything, visibly; += 2 and -= 10% change it",
    'set Stark.1.men = 900 "a hard winter"',
    Trait.CHANGES_TROOPS,
)
def override(context: Interpreter, statement: st.Set) -> None:
    statement, keys = _follow_path(context, statement) if statement.keys else (statement, [])
    scope, name, node = context.scope, statement.attribute, statement.value
    thing = scope.thing(statement.target)
    if holders := scope.tracked_for(thing, name):
        _require_clear_sign(statement, "+")
        set_tracked(context, statement, thing, holders, keys)
        return
    # What it was is told only to those who may see the change, so reading it makes nothing else secret.
    before = Scope.read(scope, thing, name)
    game, takes = _game_and_sort(context, thing, statement)
    value = node.words if takes != "a number" and isinstance(node, ast.Bare) else context.evaluate(node)
    # It is reported before what it causes, such as a rout.
    reason, is_the_rulebook = context.text(statement.reason), context.trigger.is_the_rulebook
    event = (Affected if is_the_rulebook else Overridden)(thing.name, name, show(before), show(value), reason)
    sufferers = (
        thing.units if is_the_rulebook and name in ("men", "morale") and not isinstance(thing, Commander) else []
    )
    figures_before = _figures(game, sufferers, name)
    if not sufferers:
        game.report(event, thing.id if isinstance(thing, Commander) else thing.formation.army)
    if statement.operator != "=" and (takes != "a number" or isinstance(before, bool)):
        raise Mistake(f"{name} is no number, so it cannot be changed with {statement.operator}", "write =")
    change = None if statement.operator == "=" else change_of(statement, value)
    if isinstance(thing, Commander):
        write = COMMANDER_ATTRIBUTES[name].write
        assert write
        write(thing, change.applied_to(as_number(before)) if change else value)
    else:
        if takes == "a commander":
            value = 0 if fold(show(value)) == "none" else commander_called(context, st.Name(node.span, show(value)))
        _write(context, game, thing, name, change or value)
    if name != "morale" or change:
        event.after = show(Scope.read(scope, thing, name))
    for unit, had, has in zip(sufferers, figures_before, _figures(game, sufferers, name), strict=True):
        if had != has:
            most = _figures(game, [unit], "max_morale")[0] if name == "morale" else None
            is_scored = name == game.book.measure_under(game.figures)
            game.report(Suffered(unit.name, name, had - has, has, most, is_scored, reason), unit.army)
    game.book.settle(game)
    field.end_if_a_side_is_gone(game)


def _figures(game: Game, units: list[Unit], name: str) -> list[int]:
    return [as_whole(game.book.attributes[name].read(game, names.single_unit(game, unit)), name) for unit in units]


def _follow_path(context: Interpreter, statement: st.Set) -> tuple[st.Set, list[Value]]:
    """Find whose attribute a path ends in. Returns the statement for that, and the keys within a tracked value."""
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
    raise Mistake("set changes troops and commanders", "for an item of a variable, write let")


def _game_and_sort(context: Interpreter, thing: Force | Commander, statement: st.Set) -> tuple[Game, str]:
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
        raise Mistake(f"{name} follows from other things, so it cannot be set", hint)


def _require_clear_sign(statement: st.Set, unclear: str) -> None:
    span = statement.value.span
    if statement.operator == "=" and (sign := span.plain[0]) in unclear:
        number = span.text[1:].strip()
        problem = f'it is unclear whether "= {sign}" sets it or changes it'
        raise ScriptError(problem, span, f"write {sign}= {number} or = {number}")


def _write(context: Interpreter, game: Game, force: Force, name: str, value: Value | Change) -> None:
    attribute = context.scope.attribute(name)
    assert attribute.write
    if not isinstance(value, Change):
        attribute.write(game, force, value)
    elif callable(attribute.change):
        attribute.change(game, force, value)
    else:
        is_for_each = attribute.change == FOR_EACH
        for part in [names.single_unit(game, unit) for unit in at_liberty(force)] if is_for_each else [force]:
            attribute.write(game, part, value.applied_to(as_number(attribute.read(game, part))))


VERBS = [override]
