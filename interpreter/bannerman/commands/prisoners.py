"""Releasing hostages and prisoners, and putting a hostage to death."""

from bannerman.engine import names, rights
from bannerman.engine.game import Selection
from bannerman.engine.state import Commander, Unit
from bannerman.engine.verbs import Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import READY
from bannerman.events.referee import Executed, Released
from bannerman.language import statements as st
from bannerman.refusal import Forbidden, Mistake, Refusal
from bannerman.text.names import typed


@command(
    "release",
    "release NAME",
    "Free a hostage, or send prisoners home as they are",
    "release Lannister",
    topic="Battle",
    who=Who.COMMANDER,
    subject="known",
)
def release(run: Interpreter, statement: st.Order) -> None:
    thing = run.scope.thing(statement.subject)
    if isinstance(thing, Commander):
        _require_hostage(run, thing, "release")
        run.game.report(Released([thing.name], thing.held_by))
        thing.status, thing.held_by = "free", ""
        return
    prisoners = [
        unit for unit in thing.units if unit.status in ("captured", "surrendered") and (unit.men or not unit.in_line)
    ]
    if not prisoners:
        raise Refusal(f"none of {thing.name} is a prisoner", "status shows who is held, and by whom")
    prisoners = [unit for unit in prisoners if _holds(run, unit)] or prisoners
    for unit in prisoners:
        _require_captor(run, unit, run.game.battle_of(unit), "release")
    run.game.report(Released([unit.name for unit in prisoners], prisoners[0].held_by))
    for unit in prisoners:
        unit.status, unit.held_by, run.game.campaign.recovering[unit.id] = READY, "", True


@command(
    "execute",
    "execute COMMANDER",
    "Put a hostage to death",
    "execute Aegon",
    topic="Battle",
    who=Who.COMMANDER,
    subject="known",
)
def execute(run: Interpreter, statement: st.Order) -> None:
    thing = run.scope.thing(statement.subject)
    if not isinstance(thing, Commander):
        raise Mistake(
            f"{thing.name} is no commander, and only a hostage can be executed",
            f"release {typed(thing.name)} frees prisoners",
        )
    _require_hostage(run, thing, "execute")
    run.game.report(Executed(thing.name, thing.held_by))
    thing.status, thing.held_by = "dead", ""


def _require_hostage(run: Interpreter, commander: Commander, verb: str) -> None:
    if commander.status != "hostage":
        raise Refusal(
            f"{commander.name} is {commander.status}, and no hostage", "status shows who is held, and by whom"
        )
    commitment = run.game.campaign.commitments.get(commander.id)
    _require_captor(run, commander, commitment.battle if commitment else 0, verb)


def _holds(run: Interpreter, captive: Unit | Commander) -> bool:
    if run.speaker.role != "player":
        return True
    captor = names.lookup(run.game, captive.held_by) if names.find(run.game, captive.held_by) else None
    return isinstance(captor, Selection) and rights.commands(
        run.game, run.speaker, run.whole.settings, captor.formation
    )


def _require_captor(run: Interpreter, captive: Unit | Commander, battle: int, verb: str) -> None:
    if not _holds(run, captive):
        problem = f"{run.speaker.name} cannot {verb} {captive.name}: {captive.held_by or 'the game master'} holds them"
        raise Forbidden(problem, "only the captor's player, or the game master, can")
    rights.require_between_battles(run.speaker, battle, verb)
    if battle and run.game.referee and not run.mid_round:
        run.game.referee.troops_used_outside(battle, f"{verb}d")


VERBS = [release, execute]
