"""`set` and `track`: the game master overrules the rules, and keeps numbers of their own."""

from bannerman.commands.commanders import commander_called
from bannerman.engine import battles, field, names
from bannerman.engine.attributes import COMMANDER_ATTRIBUTES, at_liberty, write_commander
from bannerman.engine.changes import Change
from bannerman.engine.game import Force, Game
from bannerman.engine.rulebook import FOR_EACH
from bannerman.engine.state import Commander, Variable
from bannerman.engine.values import Slot
from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.scope import Scope
from bannerman.event import Audience, Notice
from bannerman.events.players import Advisory
from bannerman.events.table import Overridden
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Mistake
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.values.value import Value, as_number, show


def change_of(statement: st.Set | st.Changing, value: Value) -> Change:
    return Change(as_number(value) * (1 if statement.operator == "+=" else -1), statement.is_percent)


@command(
    "set",
    "set NAME.ATTRIBUTE = VALUE",
    "Override anything, visibly; += 2 and -= 10% change it",
    'set Stark.1.men = 900 "a hard winter"',
    Trait.CHANGES_TROOPS,
)
def override(context: Interpreter, statement: st.Set) -> None:
    scope, name, node = context.scope, statement.attribute, statement.value
    thing = scope.thing(statement.target)
    # What it was is told only to those who may see the change, so reading it makes nothing else secret.
    before = Scope.read(scope, thing, name)
    game, takes = _game_and_sort(context, thing, statement)
    value = node.words if takes != "a number" and isinstance(node, ast.Bare) else context.evaluate(node)
    # It is reported before what it causes, such as a rout.
    event = Overridden(thing.name, name, show(before), show(value), statement.reason)
    if scope.is_tracked(name) and not isinstance(thing, Commander):
        event.audience = Audience(armies=(thing.formation.army,), once_there_are_players=True)
    game.report(event, thing.id if isinstance(thing, Commander) else thing.formation.army)
    if statement.operator != "=" and (takes != "a number" or isinstance(before, bool)):
        raise Mistake(f"{name} is no number, so it cannot be changed with {statement.operator}", "write =")
    change = None if statement.operator == "=" else change_of(statement, value)
    if isinstance(thing, Commander):
        write_commander(thing, name, change.applied_to(as_number(before)) if change else value)
    else:
        if takes == "a commander":
            value = 0 if fold(show(value)) == "none" else commander_called(context, st.Name(node.span, show(value)))
        _write(context, game, thing, name, change or value)
    if name != "morale" or change:
        event.after = show(Scope.read(scope, thing, name))
    field.end_if_a_side_is_gone(game)


def _game_and_sort(context: Interpreter, thing: Force | Commander, statement: st.Set) -> tuple[Game, str]:
    name, node = statement.attribute, statement.value
    if isinstance(thing, Commander):
        commitment = context.game.campaign.commitments.get(thing.id)
        game = context.game.at(commitment.battle if commitment else 0)
        battles.require_not_paused(game, (), "set")
        return game, "a word" if name in ("family", "status") else "a number"
    attribute, is_tracked = context.scope.attribute(name), context.scope.is_tracked(name)
    sign = node.span.plain[0]
    if statement.operator == "=" and not attribute.signed and sign in ("+" if is_tracked else "+-"):
        number = node.span.text[1:].strip()
        raise ScriptError(
            f'it is unclear whether "= {sign}" sets it or changes it',
            node.span,
            f"write {sign}= {number} or = {number}",
        )
    # A tracked number is no part of any battle.
    return context.game.at(0) if is_tracked else context.game_for("set", [thing]), attribute.takes


def _write(context: Interpreter, game: Game, force: Force, name: str, value: Value | Change) -> None:
    attribute = context.scope.attribute(name)
    if not attribute.write:
        settable = (key for key, each in game.book.attributes.items() if each.write)
        raise Mistake(f"{name} follows from other things, so it cannot be set", f"set {listed(settable, 'or')}")
    if not isinstance(value, Change):
        attribute.write(game, force, value)
    elif callable(attribute.change):
        attribute.change(game, force, value)
    else:
        is_for_each = attribute.change == FOR_EACH
        for part in [names.single_unit(game, unit) for unit in at_liberty(force)] if is_for_each else [force]:
            attribute.write(game, part, value.applied_to(as_number(attribute.read(game, part))))


@command(
    "track", "track NAME = VALUE", "Give every army a number, read as @ARMY.NAME", "track gold = 100", Trait.DEFINES
)
def track(context: Interpreter, statement: st.Valued) -> None:
    """With no value it starts at 0, unless it is tracked already."""
    name, tracked = statement.word, context.whole.tracked
    if name in COMMANDER_ATTRIBUTES or any(name in book.attributes for book in context.catalog.books.values()):
        raise Mistake(f'"{name}" is already an attribute', "choose another name")
    if statement.values or name not in tracked:
        start = as_number(context.evaluate(statement.values[0])) if statement.values else 0
        tracked[name] = Variable(Slot(start), allowed=context.scope.is_shared(name))
        # One with no value is a script's own bookkeeping, which the players need not hear of.
        told = Notice if statement.values else Advisory
        context.report(told(f"Every army has {name}, which is {show(start)} until it is set."))


VERBS = [override, track]
