"""`set`: the game master overrules the rules."""

from bannerman.commands.commanders import commander_called
from bannerman.dice.values import show
from bannerman.engine import battles, field
from bannerman.engine.attributes import write_commander
from bannerman.engine.state import Commander
from bannerman.engine.verbs import command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.scope import Scope
from bannerman.events.table import Overridden
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.refusal import Mistake
from bannerman.text.english import listed
from bannerman.text.names import fold


@command("set", "set NAME.ATTRIBUTE = VALUE", "Override anything, visibly", 'set Stark.1.men = 900 "a hard winter"')
def override(run: Interpreter, statement: st.Set) -> None:
    scope, name, node = run.scope, statement.attribute, statement.value
    thing = scope.thing(statement.target)
    # What it was is told only to those who may see the change, so reading it makes nothing else secret.
    before = show(Scope.read(scope, thing, name))
    if isinstance(thing, Commander):
        commitment = run.game.campaign.commitments.get(thing.id)
        game = run.game.at(commitment.battle if commitment else 0)
        battles.require_not_paused(game, (), "set")
        takes = "a word" if name in ("family", "status") else "a number"
    else:
        game, takes = run.game_for("set", [thing]), scope.attribute(name).takes
    value = node.words if takes != "a number" and isinstance(node, ast.Bare) else run.evaluate(node)
    # It is reported before what it causes, such as a rout.
    event = Overridden(thing.name, name, before, show(value), statement.reason)
    game.report(event)
    if isinstance(thing, Commander):
        write_commander(thing, name, value)
    elif write := scope.attribute(name).write:
        if takes == "a commander":
            value = 0 if fold(show(value)) == "none" else commander_called(run, st.Name(node.span, show(value)))
        write(game, thing, value)
    else:
        settable = (key for key, each in game.book.attributes.items() if each.write)
        raise Mistake(f"{name} follows from other things, so it cannot be set", f"set {listed(settable, 'or')}")
    if name != "morale":
        event.after = show(Scope.read(scope, thing, name))
    field.end_if_a_side_is_gone(game)


VERBS = [override]
