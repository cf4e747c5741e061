"""Releasing hostages and prisoners, and putting a hostage to death."""

from bannerman.engine import names, rights
from bannerman.engine.attributes import prisoners_in
from bannerman.engine.game import Selection
from bannerman.engine.state import Commander, Unit
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import READY
from bannerman.events.referee import Executed, Released
from bannerman.language import statements as st
from bannerman.refusal import Forbidden, Mistake, Refusal
from bannerman.text.names import typed

_WHERE_TO_LOOK = "status shows who is held, and by whom"


@command(
    "release NAME",
    "release Lannister",
    Trait.ORDER | Trait.CHANGES_TROOPS | Trait.GRAVE,
    topic="Battle",
    who=Who.COMMANDER,
    subject="known",
)
def release(context: Interpreter, statement: st.Order) -> None:
    """Free a hostage, or send prisoners home."""
    thing = context.scope.thing(statement.subject)
    if isinstance(thing, Commander):
        _require_hostage(context, thing, "release")
        context.game.report(Released([thing.name], thing.held_by))
        thing.status, thing.held_by = "free", ""
        return
    if not (prisoners := prisoners_in(thing)):
        raise Refusal(f"none of {thing.name} is a prisoner", _WHERE_TO_LOOK)
    prisoners = [unit for unit in prisoners if _holds(context, unit)] or prisoners
    for unit in prisoners:
        _require_captor(context, unit, context.game.battle_of(unit), "release")
    context.game.report(Released([unit.name for unit in prisoners], prisoners[0].held_by))
    for unit in prisoners:
        unit.status, unit.held_by, context.game.campaign.recovering[unit.id] = READY, "", True


@command(
    "execute COMMANDER",
    "execute Aegon",
    Trait.ORDER | Trait.CHANGES_TROOPS | Trait.GRAVE,
    topic="Battle",
    who=Who.COMMANDER,
    subject="known",
)
def execute(context: Interpreter, statement: st.Order) -> None:
    """Put a hostage to death."""
    thing = context.scope.thing(statement.subject)
    if not isinstance(thing, Commander):
        problem = f"{thing.name} is not a commander, and only a hostage can be executed"
        raise Mistake(problem, f"release {typed(thing.name)} frees prisoners")
    _require_hostage(context, thing, "execute")
    context.game.report(Executed(thing.name, thing.held_by))
    thing.status, thing.held_by = "dead", ""


def _require_hostage(context: Interpreter, commander: Commander, verb: str) -> None:
    if commander.status != "hostage":
        raise Refusal(f"{commander.name} is {commander.status}, and is not a hostage", _WHERE_TO_LOOK)
    commitment = context.game.campaign.commitments.get(commander.id)
    _require_captor(context, commander, commitment.battle if commitment else 0, verb)


def _holds(context: Interpreter, captive: Unit | Commander) -> bool:
    """Return whether the speaker may decide a captive's fate."""
    game, speaker = context.game, context.speaker
    if speaker.role != "player":
        return True
    captor = names.lookup(game, captive.held_by) if names.find(game, captive.held_by) else None
    return isinstance(captor, Selection) and rights.commands(game, speaker, context.whole.settings, captor.formation)


def _require_captor(context: Interpreter, captive: Unit | Commander, battle: int, verb: str) -> None:
    if not _holds(context, captive):
        captor = captive.held_by or "the game master"
        problem = f"{context.speaker.name} cannot {verb} {captive.name}: {captor} holds them"
        raise Forbidden(problem, "only the captor's player, or the game master, can")
    rights.require_between_battles(context.speaker, battle, verb)
    if battle and context.game.referee and not context.mid_round:
        context.game.referee.troops_used_outside(battle, f"{verb}d", [captive.name])


VERBS = [release, execute]
