"""The `deadline` and `autoplay` statements. They change settings, and service/table/ keeps the time."""

import re

from bannerman import limits
from bannerman.engine import players, rounds
from bannerman.engine.game import Game
from bannerman.engine.verbs import Plan, Trait, command, order
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.players import (
    AutoplaySet,
    DeadlineExtended,
    DeadlineMissed,
    DeadlinePaused,
    DeadlineResumed,
    DeadlineSet,
)
from bannerman.language import statements as st
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import MINUTES_IN
from bannerman.text.names import fold

_MINUTES_IN = {"week": 7 * MINUTES_IN["day"], **MINUTES_IN}
_SHORT_UNITS = {"w": "week", "wk": "week", "d": "day", "h": "hour", "hr": "hour", "m": "minute", "min": "minute"}


def _minutes(context: Interpreter, statement: st.Valued) -> int:
    """Return the length of a deadline that is written like `24 hours` or `1d12h`."""
    most = limits.DEADLINE_DAYS * MINUTES_IN["day"]
    if not statement.values:
        parts = re.findall("([0-9]+)([a-z])", statement.word)
        minutes = sum(int(count) * _MINUTES_IN[_SHORT_UNITS[unit]] for count, unit in parts)
        if not 1 <= minutes <= most:
            problem = f"a deadline is at least 1 minute and at most {limits.DEADLINE_DAYS} days"
            raise Mistake(problem, "for none, write deadline off")
        return minutes
    # One letter takes no plural: `ms` is not minutes.
    unit = statement.word.removesuffix("s") if len(statement.word) > 2 else statement.word
    unit = _SHORT_UNITS.get(unit, unit)
    if unit not in _MINUTES_IN:
        hint = "write minutes, hours, days or weeks, or a short form such as 48h or 1d12h"
        raise Mistake(f'a deadline is not counted in "{statement.word}"', hint)
    length = _MINUTES_IN[unit]
    return length * context.number_within(statement.values[0], f"the {unit}s", 1, most // length)


@command("deadline COUNT hours", "deadline 24 hours", topic="Players")
def set_deadline(context: Interpreter, statement: st.Valued) -> None:
    """Set how long players have to give their orders or answer a question."""
    context.whole.settings.deadline = _minutes(context, statement)
    context.game.report(DeadlineSet(context.whole.settings.deadline))
    if context.whole.settings.deadline_paused:
        context.game.report(DeadlinePaused())


@command("deadline off", "deadline off", topic="Players")
def end_deadlines(context: Interpreter, statement: st.Order) -> None:
    """Remove the deadline, so that each round waits until everyone is ready."""
    context.whole.settings.deadline = 0
    context.whole.settings.deadline_paused = False
    context.game.report(DeadlineSet(0))


@command("deadline extend COUNT hours", "deadline extend 12 hours", topic="Players")
def extend(context: Interpreter, statement: st.Valued) -> None:
    """Give the current battle more time, this once."""
    minutes, game = _minutes(context, statement), context.game.at(context.current_battle())
    if not context.whole.settings.deadline:
        raise Refusal("there is no deadline to extend", "set one like this: deadline 24 hours")
    game.battle.minutes_extended += minutes
    game.report(DeadlineExtended(minutes))


@command("deadline pause", "deadline pause", topic="Players")
def pause(context: Interpreter, statement: st.Order) -> None:
    """Stop the clock in every battle."""
    settings = context.whole.settings
    if not settings.deadline:
        raise Refusal("there is no deadline to pause", "set one like this: deadline 24 hours")
    if settings.deadline_paused:
        raise Refusal("deadlines are paused already", "deadline resume starts the clock again")
    settings.deadline_paused = True
    context.game.report(DeadlinePaused())


@command("deadline resume", "deadline resume", topic="Players")
def resume(context: Interpreter, statement: st.Order) -> None:
    """Start the clock again, with the time that was left."""
    if not context.whole.settings.deadline_paused:
        raise Refusal("deadlines are not paused", "deadline pause stops the clock")
    context.whole.settings.deadline_paused = False
    context.game.report(DeadlineResumed())


@order("deadline now", "deadline now", Trait.PLAYS | Trait.IN_CURRENT_BATTLE, topic="Players")
def run_out(game: Game) -> Plan:
    """Fight the round as if time had run out; silent players' troops are directed automatically."""
    battle, fielded, the_round = game.battle, players.fielded(game), rounds.plan(game, to_the_end=False)
    heard_from = {*battle.readiness, *(each.player for each in battle.held if not each.player)}
    silent = {number: name for number, name in fielded.items() if name not in heard_from}

    def carry_out() -> None:
        named = set(game.disclosed([game.formations[number].name for number in silent]))
        battle.left_to_the_captain = [number for number in fielded if game.formations[number].name in named]
        game.report(DeadlineMissed(sorted({name or "the game master" for name in silent.values()}, key=fold)))
        the_round.carry_out()

    return Plan(carry_out)


@command("autoplay on", "autoplay on", topic="Players")
def start_autoplay(context: Interpreter, statement: st.Order) -> None:
    """Have the bot or the browser table fight each round as soon as everyone is ready."""
    context.whole.settings.autoplay = True
    context.game.report(AutoplaySet(True))


@command("autoplay off", "autoplay off", topic="Players")
def stop_autoplay(context: Interpreter, statement: st.Order) -> None:
    """Have the bot or the browser table wait for you to start each round."""
    context.whole.settings.autoplay = False
    context.game.report(AutoplaySet(False))


VERBS = [set_deadline, end_deadlines, extend, pause, resume, run_out, start_autoplay, stop_autoplay]
