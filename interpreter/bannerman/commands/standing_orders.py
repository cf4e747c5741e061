"""`when`: orders that wait for their moment."""

import re

from bannerman.commands.macros import note_caller
from bannerman.dice.roller import Roller
from bannerman.dice.source import RandomDice
from bannerman.dice.values import as_truth
from bannerman.engine.campaign import restored, stored
from bannerman.engine.state import StandingOrder
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.evaluator.resolver import mistakes
from bannerman.evaluator.saved_code import holds_secrets, parse_saved, to_save
from bannerman.event import Notice
from bannerman.events.table import StandingOrderFired, StandingOrderGiven
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.vocabulary import VERBS, Trait
from bannerman.refusal import Mistake
from bannerman.text.english import counted
from bannerman.text.names import fold


@verb("when")
def give(run: Interpreter, statement: st.Conditional) -> None:
    ((condition, body),) = statement.branches
    # Mistakes are found now, and not in the middle of a later round.
    as_truth(Roller(RandomDice(0), run.dialect, run.scope).evaluate(condition))
    _check_body(run, body)
    values = {name: stored(value) for name, value in run.scope.locals.items()}
    # Its wording shows these values, and one of them may have come from a hidden roll.
    secret = holds_secrets(run.state, body) or not run.scope.secret_locals.isdisjoint(values)
    order = StandingOrder(*to_save(statement), values, secret)
    run.game.battle.standing.append(order)
    run.work += len(run.game.battle.standing) // 100
    run.report(StandingOrderGiven(*wording(order), secret=order.secret))


def _check_body(run: Interpreter, body: st.Block) -> None:
    statements = list(st.walk(body))
    for each in statements:
        entry = VERBS[each.verb]
        if entry.traits & (Trait.PLAYS | Trait.STANDS_ALONE):
            hint = "it is carried out in the middle of a round"
            raise ScriptError(f"a standing order cannot give {entry.words}", each.span, hint)
    if mistake := next(mistakes(run, statements, body), None):
        raise mistake


@verb("when clear")
def cancel(run: Interpreter, statement: st.Order) -> None:
    run.report(Notice(f"{counted(len(run.game.battle.standing), 'standing order')} cancelled."))
    run.game.battle.standing.clear()


def _parsed(order: StandingOrder) -> st.Conditional:
    match parse_saved(order.script, order.origin, order.line):
        case (st.Conditional(verb="when") as statement,):
            return statement
    raise Mistake("a saved standing order is damaged", "when clear cancels the standing orders")


def wording(order: StandingOrder) -> tuple[str, str]:
    """Its condition and what it does, with the parameters of its macro filled in."""
    ((condition, body),) = _parsed(order).branches

    def filled(text: str) -> str:
        def value(found: re.Match[str]) -> str:
            held = order.values.get(fold(found[1]))
            return found[0] if held is None else ("@" if found[2] else "") + held[1] + found[2]

        return " ".join(re.sub(r"@(\w+)(\.?)", value, text).split())

    return filled(condition.span.text), "; ".join(filled(statement.span.text) for statement in body)


def check(run: Interpreter) -> None:
    battle = run.game.battle
    for order in list(battle.standing):
        if not battle.standing:
            return
        statement = _parsed(order)
        ((condition, body),) = statement.branches
        try:
            with run.local_values({name: restored(value) for name, value in order.values.items()}):
                if run.holds(condition) and order in battle.standing:
                    battle.standing.remove(order)
                    _carry_out(run, order, body)
        except ScriptError as error:
            note_caller(error, "in the standing order (when clear cancels it) given at", statement.span)
            raise


def _carry_out(run: Interpreter, order: StandingOrder, body: st.Block) -> None:
    if run.game.recording:
        run.report(StandingOrderFired(wording(order)[0], secret=order.secret))
    run.count_pass()
    run.in_standing_order = True
    run.execute_block(body)
    run.in_standing_order = False
