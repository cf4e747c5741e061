"""`advise`: tries each sensible order for an army, and ranks them by the chance to win."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from bannerman.analysis.estimate import Estimate
from bannerman.analysis.odds import MOST_EFFORT_WITH_RULES, assumptions, unit_odds
from bannerman.analysis.position import WIN
from bannerman.analysis.scenario import Scenario, Supposition, note_secrets, set_up
from bannerman.analysis.solving import work_out
from bannerman.engine import battles, field, names, players, spares
from bannerman.engine.game import Game
from bannerman.engine.state import Formation
from bannerman.engine.verbs import Order, Trait
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events import odds as events
from bannerman.language import statements as st
from bannerman.refusal import Refusal
from bannerman.text.names import typed

_MARGIN = 0.02
_EXACT_ALLOWANCE = 300_000
_MOST_FRIENDS = 3
_HOLD = "hold: give no new order"


def advise(context: Interpreter, statement: st.Order) -> None:
    army = context.scope.army(statement.subject) if statement.names[0] else _own_army(context)
    force = context.game.select(army)
    game = context.game.at(battles.battle_among(context.game, [force]))
    side = field.fighting(game, force)[0].side
    guesses = game.book.guesses(game, 1 - side)
    scenarios = {
        context.catalog.verbs[each.verb].spell(each) if each else _HOLD: [
            set_up(context, Supposition(order=each), army, partial(_replace_secrets, game.number, 1 - side, guess))
            for guess in guesses
        ]
        for each in _orders_to_try(game, army, side)
        if each is None or _is_legal(context, each)
    }
    if context.options.mode.dry_run:
        return
    note_secrets(context, game.battle.sides[side].deployed, game.number, (side, None))
    first = next(iter(scenarios.values()))[0]
    positions = {text: tuple(one.position for one in each) for text, each in scenarios.items()}
    effort = MOST_EFFORT_WITH_RULES / len(scenarios) if first.runs_rules else math.inf
    # Orders that lead to the same position, such as the tactic that is already in force, share their trials.
    distinct = {each: Estimate(each, _MARGIN, (WIN,), effort) for each in positions.values()}
    estimates = {text: distinct[each] for text, each in positions.items()}
    work_out(context, list(distinct.values()), _EXACT_ALLOWANCE, partial(_best_so_far, estimates))
    assumes = assumptions(context, first, next(iter(estimates.values())))
    if len(guesses) > 1:
        assumes.append("an enemy whose tactic has not been seen is equally likely to have any")
    choices = [_choice(game, text, scenarios[text][0], army, estimate) for text, estimate in estimates.items()]
    context.meter.work += 2_000 * len(choices)
    choices.sort(key=lambda choice: (-choice.win, choice.risk))
    for better, worse in pairwise(choices):
        worse.as_good_as_above = bool(worse.win) and better.win - worse.win <= math.hypot(better.margin, worse.margin)
    context.report(events.Advice(army.name, game.book.risk, choices, assumes))


def _own_army(context: Interpreter) -> Formation:
    """Return the speaker's army in the current battle."""
    game = context.game.at(context.current_battle())
    for number, name in players.fielded(game).items():
        if name == context.speaker.name and context.speaker.role == "player":
            return game.formations[game.formations[number].army]
    raise Refusal(
        "it is not clear which army the advice is for", f"name it, like advise {typed(field.first_army(game, 0).name)}"
    )


def _orders_to_try(game: Game, army: Formation, side: int) -> Iterator[Order | None]:
    """Yield the orders that are worth comparing. None stands for giving no new order."""
    if question := game.encounter.question:
        if question.army != army.name:
            problem = f"the battle is paused for {question.addressee(players.asked(game, question))} to choose"
            raise Refusal(problem, f"ask advise {typed(question.army)}")
        yield from (Order(verb, tuple(words)) for verb, *words in map(str.split, question.answers))
        return
    yield None
    own, enemy = game.battle.sides[side], game.battle.sides[1 - side]
    for spare in [unit.name for unit in spares.can_take_an_order(game, side) if unit.army == army.id][-1:]:
        ends = field.distinct_units(game, [game.units[end] for end in spares.ends(enemy)])
        yield from (Order("flank", (end.name, spare)) for end in ends)
        line = [game.units[member] for member in own.line]
        friends = [unit for unit in line if unit.opponent] or line[: len(enemy.line)]
        friends.sort(key=lambda unit: game.book.score(game.figures, [unit]))
        yield from (
            Order("reinforce", (spare, friend.name)) for friend in field.distinct_units(game, friends)[:_MOST_FRIENDS]
        )
        yield Order("reserve", (spare,))
    yield from game.book.orders_to_try(game, army, side)
    yield Order("retreat", (army.name,))


def _is_legal(context: Interpreter, given: Order) -> bool:
    verb = context.catalog.verbs[given.verb]
    if Trait.ANSWERS in verb.traits:
        return True
    # Anybody may ask what an army should do, whoever commands it.
    mode = context.options.mode
    context.options.mode = replace(mode, supposing=True)
    try:
        orders.check(context, verb, names.arguments_of(context.game.at(context.current_battle_if_clear()), verb, given))
    except Refusal:
        return False
    finally:
        context.options.mode = mode
    return True


def _replace_secrets(battle: int, enemy: int, guess: str, trial: Interpreter) -> None:
    """Take the enemy's secret orders and choices out of a trial, and put a guess in their place."""
    game, standing = trial.game.at(battle), trial.draft.standing_orders(battle)
    for key in [key for key, each in standing.items() if each.secret or each.side == enemy]:
        del standing[key]
    game.battle.held = [each for each in game.battle.held if each.side != enemy]
    for army in game.battle.sides[enemy].armies:
        game.formations[army] = game.book.without_choices(game.formations[army])
    game.book.assume(game, enemy, guess)


def _best_so_far(estimates: dict[str, Estimate]) -> str:
    text = max((text for text, each in estimates.items() if each.tally.total), key=lambda text: estimates[text].win)
    return f"{estimates[text]} to win with {text}"


def _choice(game: Game, text: str, scenario: Scenario, army: Formation, estimate: Estimate) -> events.Choice:
    units = zip(scenario.units, unit_odds(scenario, estimate.tally), strict=True)
    risk = game.book.risk_to([odds for unit, odds in units if unit.army == army.id])
    return events.Choice(text, estimate.win, risk, estimate.margin)
