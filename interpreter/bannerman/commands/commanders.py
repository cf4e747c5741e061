"""Finding the commander that a script names, or assuming one."""

from bannerman.engine import names
from bannerman.engine.state import Commander, Named
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import CommanderAssumed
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
    text = context.scope.text_of(name)
    if named := names.find(context.game, text):
        if named.kind != "commander":
            raise ScriptError(f"{named.name} is not a commander", name.span, "a leader needs a name of their own")
        return named.id
    if alike := closest(text, context.draft.declared.values(), _TOO_ALIKE):
        hint = did_you_mean(
            text, [typed(alike)], f"If this is someone else, declare them first: commander {typed(text)}"
        )
        raise ScriptError(f'no commander is called "{text}"', name.span, hint)
    commander = new_commander(context, name)
    context.game.report(CommanderAssumed(commander.name))
    return commander.id


def family_name(context: Interpreter, name: st.Name) -> str:
    family = context.scope.text_of(name)
    if fold(family).endswith(" military") and not name.span.plain.startswith('"'):
        raise ScriptError('"military" was read as part of the family\'s name', name.span, "put a comma before it")
    return family
