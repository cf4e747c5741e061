"""The `commander` statement, and finding the commander that another statement names."""

from bannerman.commands.items import keyed_items, number_in
from bannerman.engine import names
from bannerman.engine.state import Commander, Named
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import CommanderAssumed, CommanderDeclared
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.text.names import fold, typed
from bannerman.text.spelling import closest, did_you_mean

_TOO_ALIKE = 0.75


def new_commander(context: Interpreter, name: st.Name) -> Commander:
    commander = Commander(name=context.scope.new_name(name), id=context.game.new_id())
    context.game.commanders[commander.id] = commander
    names.declare(context.game, Named(commander.name, "commander", commander.id))
    return commander


def commander_called(context: Interpreter, name: st.Name) -> int:
    """Return the id of the commander with this name. An unknown one is created, unless it looks like a slip."""
    text = context.scope.text_of(name)
    if named := names.find(context.game, text):
        if named.kind != "commander":
            raise ScriptError(f"{named.name} is not a commander", name.span, "a leader needs a name of their own")
        return named.id
    if alike := closest(text, context.draft.declared.values(), _TOO_ALIKE):
        otherwise = f"If this is someone else, declare them first: commander {typed(text)}"
        raise ScriptError(f'no commander is called "{text}"', name.span, did_you_mean(text, [typed(alike)], otherwise))
    commander = new_commander(context, name)
    context.game.report(CommanderAssumed(commander.name))
    return commander.id


def family_name(context: Interpreter, name: st.Name) -> str:
    """Return a family's name, and refuse one that has swallowed the word `military` for want of a comma."""
    family = context.scope.text_of(name)
    if fold(family).endswith(" military") and not name.span.plain.startswith('"'):
        raise ScriptError('"military" was read as part of the family\'s name', name.span, "put a comma before it")
    return family


@command(
    "commander NAME: TRAITS",
    "commander Robb: int +2, str +1, deception -1, family Stark, military",
    Trait.MUSTERS,
    topic="Muster",
    who=Who.HOST,
    subject="new",
)
def declare(context: Interpreter, statement: st.Declaration) -> None:
    """Create a commander, with their modifiers."""
    if not statement.items and fold(context.scope.text_of(statement.name)).endswith(" military"):
        raise ScriptError('"military" was read as part of the name', statement.name.span, "put a colon before it")
    commander = new_commander(context, statement.name)
    items = {item.key: item for item in keyed_items(statement)}
    intelligence, strength, deception = (
        number_in(context, items.get(key), -1000, 1000) for key in ("int", "str", "deception")
    )
    commander.intelligence, commander.strength, commander.deception = intelligence, strength, deception
    commander.military = "military" in items
    if "family" in items and isinstance(family := items["family"].value, st.Name):
        commander.family = family_name(context, family)
    context.draft.declared[commander.id] = commander.name
    context.game.report(
        CommanderDeclared(commander.name, intelligence, strength, deception, commander.family, commander.military)
    )


KEYWORDS = {
    "by": "Name the leader",
    "led": "led by a commander",
    **dict.fromkeys(("int", "str", "deception"), "A modifier that the rules can read, like +2"),
    "family": "Their family",
    "military": "Of a military family",
}
