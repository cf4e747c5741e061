"""Finding the commander that a script names, or assuming one."""

from bannerman.engine.state import Commander
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import CommanderAssumed
from bannerman.language.errors import ScriptError
from bannerman.language.statements import Name
from bannerman.storage.tables import shelf
from bannerman.text.names import fold, typed
from bannerman.text.spelling import closest

_TOO_ALIKE = 0.75


def new_commander(run: Interpreter, name: Name) -> Commander:
    number = run.game.new_id()
    run.scope.declare(
        name, "commander", lambda text: run.state.commanders.setdefault(number, Commander(id=number, name=text)).id
    )
    return run.state.commanders[number]


def commander_called(run: Interpreter, name: Name) -> int:
    text = run.scope.text_of(name)
    if named := run.scope.find(text):
        if named.kind != "commander":
            raise ScriptError(f"{named.name} is not a commander", name.span, "a leader needs a name of their own")
        return named.id
    if alike := closest(text, shelf(run.state.declared).load_all().values(), _TOO_ALIKE):
        hint = f"did you mean {typed(alike)}? If this is someone else, declare them first: commander {typed(text)}"
        raise ScriptError(f'no commander is called "{text}"', name.span, hint)
    commander = new_commander(run, name)
    run.report(CommanderAssumed(commander.name))
    return commander.id


def family_name(run: Interpreter, name: Name) -> str:
    family = run.scope.text_of(name)
    if fold(family).endswith(" military") and not name.span.plain.startswith('"'):
        raise ScriptError('"military" was read as part of the family\'s name', name.span, "put a comma before it")
    return family
