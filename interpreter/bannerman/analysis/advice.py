"""`advise`: trying each sensible order, and ranking them."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise

from bannerman.analysis.odds import assumptions, unit_odds
from bannerman.analysis.position import WIN, Tally
from bannerman.analysis.sampled import Sampler
from bannerman.analysis.scenario import Outlook, book_verbs, look_ahead, work_out
from bannerman.dice.distribution import margin_of
from bannerman.engine import field
from bannerman.engine import spares as orders
from bannerman.engine.game import AnyGame
from bannerman.engine.state import Formation
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.events import table as events
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.script import parse_script
from bannerman.language.source import Source
from bannerman.refusal import Refusal
from bannerman.text.names import typed

_SAMPLES = 2_400
_EXACT_ALLOWANCE = 300_000
_SEEDS_FOR_EACH_GUESS = 1000
_MOST_FRIENDS = 3
HOLD = "hold: give no new order"


@verb("advise")
def advise(run: Interpreter, statement: st.Order) -> None:
    game, army = run.game, run.scope.army(statement.subject)
    side = field.fighting(game, game.select(army))[0].side
    guesses = book_verbs(game).guesses(game, 1 - side)
    outlooks = {
        text: found for text in _orders_to_try(game, army, side) if (found := _try(run, text, army, side, guesses))
    }
    if run.options.rehearsing:
        return
    with Sampler(run.options.workers, _SAMPLES * len(outlooks), run.options.progress) as sampler:
        choices = [_weigh(game, text, each, army, sampler) for text, each in outlooks.items()]
    run.work += 2_000 * len(choices)
    choices.sort(key=lambda choice: (-choice.win, choice.risk))
    for better, worse in pairwise(choices):
        worse.as_good_as_above = bool(worse.win) and better.win - worse.win <= math.hypot(better.margin, worse.margin)
    assumes = assumptions(run, next(iter(outlooks.values()))[0])
    if len(guesses) > 1:
        assumes.append("an enemy tactic that has not been seen is as likely to be one as another")
    own_secrets = any(game.book.secrets(game, unit) for unit in field.on_field(game, game.battle.sides[side]))
    run.report(events.Advice(army.name, book_verbs(game).RISK, choices, assumes, secret=own_secrets))


def _orders_to_try(game: AnyGame, army: Formation, side: int) -> Iterator[str]:
    if question := game.now.question:
        if question.army != army.name:
            raise Refusal(f"the battle is paused for {question.army} to choose", f"ask advise {typed(question.army)}")
        yield from question.answers
        return
    yield HOLD
    spares = [unit for unit in orders.can_take_an_order(game, side) if unit.army == army.id]
    if spares:
        spare = typed(spares[-1].name)
        ends = dict.fromkeys(orders.ends(game.battle.sides[1 - side]))
        yield from (f"flank {typed(game.units[end].name)} with {spare}" for end in ends)
        line = [game.units[member] for member in game.battle.sides[side].line]
        friends = [unit for unit in line if unit.opponent] or line[: len(game.battle.sides[1 - side].line)]
        friends.sort(key=lambda unit: game.book.score(game, [unit]))
        yield from (f"deploy {spare} to {typed(friend.name)}" for friend in friends[:_MOST_FRIENDS])
        yield f"reserve {spare}"
    yield from book_verbs(game).orders_to_try(game, army, side)
    yield f"retreat {typed(army.name)}"


def _try(run: Interpreter, text: str, army: Formation, side: int, guesses: list[str]) -> list[Outlook]:
    """An outlook for each guess at the enemy's secrets, or none if the rules forbid the order."""
    statements = () if text == HOLD else parse_script(Source(text, "<advice>"))
    try:
        return [look_ahead(run, statements, army.id, partial(_forget_secrets, 1 - side, guess)) for guess in guesses]
    except ScriptError as error:
        if error.certain:
            raise
        return []


def _forget_secrets(enemy: int, guess: str, game: AnyGame) -> None:
    game.battle.standing = [order for order in game.battle.standing if not order.secret]
    book_verbs(game).forget_secrets(game, enemy, guess)


def _weigh(game: AnyGame, text: str, outlooks: list[Outlook], army: Formation, sampler: Sampler) -> events.Choice:
    tally = Tally()
    for index, outlook in enumerate(outlooks):
        part = work_out(outlook, _EXACT_ALLOWANCE, _SAMPLES // len(outlooks), sampler, index * _SEEDS_FOR_EACH_GUESS)
        tally.add(part, Fraction(1, part.total))
    units = zip(outlooks[0].units, unit_odds(outlooks[0], tally), strict=True)
    risk = book_verbs(game).risk([odds for unit, odds in units if unit.army == army.id])
    return events.Choice(text, float(tally.chance(WIN)), risk, margin_of(tally.samples))
