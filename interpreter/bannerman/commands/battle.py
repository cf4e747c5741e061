"""Starting, choosing, fighting and leaving battles, and moving the calendar on."""

from functools import partial
from typing import Annotated

from bannerman.engine import arrivals, battles, calendar, field, names, open_lines, players, rights, rounds, spares
from bannerman.engine.game import Force, Game
from bannerman.engine.verbs import OWN, Plan, Stage, Trait, Who, command, order
from bannerman.evaluator import orders, recurring
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import Focus
from bannerman.event import Listing
from bannerman.events.field import BattleChosen
from bannerman.events.referee import TruceCalled
from bannerman.language import statements as st
from bannerman.language.errors import pointing_at
from bannerman.language.keywords import WEEKS_IN
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed

_WORK_OF_A_BATTLE = 70
_FIGHTS = Trait.PLAYS | Trait.IN_CURRENT_BATTLE


@command(
    "deploy A vs B",
    'deploy Stark vs Lannister at "Green Fork"',
    Trait.ORDER | Trait.CHANGES_TROOPS | Trait.PUBLIC,
    topic="Battle",
    who=Who.COMMANDER,
)
def deploy(context: Interpreter, statement: st.Deploy) -> None:
    """Start a battle."""
    game, scope = context.game, context.scope
    named = [scope.formation(name) for side in statement.sides for name in side]
    numbers = {battles.battle_among(game, [force]) for force in named}
    whole_armies = all(force.is_army and len(force.units) > 1 for force in named)
    is_pair = len(named) == 2 and not (whole_armies or statement.terrain or statement.place)
    # `deploy A vs B` also pairs two sub units, if they are in a battle already.
    if is_pair and numbers != {0} and (len(numbers) == 1 or not all(force.is_army for force in named)):
        _pair(context, named)
        return
    context.require(Who.HOST, "open a battle")
    if context.mid_round:
        raise Refusal("a standing order cannot open a battle")
    armies = ([scope.army(name) for name in statement.sides[0]], [scope.army(name) for name in statement.sides[1]])
    for army in (*armies[0], *armies[1]):
        battles.require_uncommitted(game, army)
    battles.require_not_paused(game, named, "deploy")
    place = scope.text_of(statement.place) if statement.place else ""
    terrain = ""
    if statement.terrain:
        with pointing_at(statement.terrain.span):
            terrain = game.book.read_terrain(game, scope.text_of(statement.terrain))
    context.meter.work += _WORK_OF_A_BATTLE
    number = context.trace.acted_in = field.deploy(game, armies, terrain, place, context.whole.settings).number
    # An earlier battle of this number may have been undone.
    context.whole.rounds_seen.pop(number, None)
    open_lines.drop_for_battle(game.at(number))
    context.focus = Focus(number, on_contest=False)


def _pair(context: Interpreter, named: list[Force]) -> None:
    """Pair two sub units. A player may name their own first or second."""
    with context.speaking(context.speaker, context.caller):
        seen = [names.same_in(context.game, force) for force in named]
        is_own = partial(rights.commands, context.game, context.speaker, context.whole.settings)
        orders.give(context, spares.pair, sorted(seen, key=lambda force: not is_own(force.formation)))


@command("battle NUMBER", "battle 1", Trait.LOOKS, who=Who.ANYONE)
def choose_battle(context: Interpreter, statement: st.Order) -> None:
    """Choose which battle your next statements are for, by its number or its "PLACE"."""
    if context.mid_round:
        raise Mistake("a standing order cannot choose another battle", "it belongs to the battle that it was given for")
    written = statement.names[0]
    text = context.scope.text_of(written) if written else str(context.current_battle())
    if text == "0" and not written:
        raise Refusal("no battle has begun", "open one with deploy ARMY vs ARMY")
    is_number = text.isdecimal() and len(text) < 19 and not (written and written.span.plain.startswith('"'))
    battle = battles.numbered(context.game, int(text)) if is_number else battles.at_place(context.game, text)
    context.focus = Focus(battle.number, on_contest=False)
    context.game.at(battle.number).report(BattleChosen(battle.title, battles.state_of(context.game, battle)))


@command("battles", "battles", Trait.LOOKS, who=Who.ANYONE)
def list_battles(context: Interpreter, statement: st.Order) -> None:
    """List the battles in progress, and who each is waiting for."""
    game, chosen = context.game, context.focus.battle
    rows = [
        [str(each.number), each.title, battles.state_of(game, each), "current" if each.number == chosen else ""]
        for each in battles.open_battles(game)
    ]
    context.meter.work += len(rows)
    note = {0: "None is open; log lists those that are over.", 1: ""}.get(len(rows), "battle NUMBER chooses one.")
    context.report(Listing("Open battles", rows, note))


def _plan_round(game: Game, verb: str, *, waits: bool) -> Plan:
    if waits and game.events is not None and (silent := players.silent(game)):
        hint = f"{verb} now goes on without them; receipts shows their orders, and confirm accepts their drafts"
        raise Refusal(f"the round is waiting for {listed(silent)}", hint)
    return rounds.plan(game, to_the_end=verb == "fight")


@order("round", "round", _FIGHTS, who=Who.HOST)
def fight_round(game: Game) -> Plan:
    """Fight one round with the orders given."""
    return _plan_round(game, "round", waits=True)


@order("round now", "round now", _FIGHTS, who=Who.HOST)
def fight_round_now(game: Game) -> Plan:
    """Fight one round without waiting for players who have not answered."""
    return _plan_round(game, "round", waits=False)


@order("fight", "fight", _FIGHTS, who=Who.HOST)
def fight(game: Game) -> Plan:
    """Fight the battle to its end; troops with no orders are directed automatically."""
    return _plan_round(game, "fight", waits=True)


@order("fight now", "fight now", _FIGHTS, who=Who.HOST)
def fight_now(game: Game) -> Plan:
    """Fight the battle to its end without waiting for players who have not answered."""
    return _plan_round(game, "fight", waits=False)


@order("retreat FORMATION", "retreat Stark.1", Trait.GRAVE, who=Who.COMMANDER, stage=Stage.RETREAT)
def retreat(game: Game, force: Annotated[Force, OWN]) -> Plan:
    """Leave the battle without a roll."""
    return game.book.plan_retreat(game, field.fighting(game, force))


@order("surrender FORMATION", "surrender Lannister", Trait.GRAVE, who=Who.COMMANDER, stage=Stage.SURRENDER)
def surrender(game: Game, force: Annotated[Force, OWN]) -> Plan:
    """Surrender to the enemy."""
    units = field.fighting(game, force)
    return Plan(lambda: game.book.surrender(game, units), units)


@command("advance COUNT weeks", "advance 2 weeks", Trait.ORDER | Trait.PUBLIC, topic="Battle", who=Who.HOST)
def advance(context: Interpreter, statement: st.Valued) -> None:
    """Move the campaign's calendar on by weeks, moons or real days."""
    count = context.number_within(statement.values[0], "the time", 0, 1_000_000)
    unit = statement.word.removesuffix("s")
    if unit in WEEKS_IN:
        unit, count = "week", count * WEEKS_IN[unit]
    if unit not in ("week", "real day"):
        problem = '"days" is ambiguous here' if unit == "day" else f'time is not counted in "{statement.word}"'
        week = f"{context.game.figures.real_days_in_a_week} real days are a week"
        raise Mistake(problem, f"write weeks for the campaign's time, or real days for yours: {week}")
    if context.mid_round or context.trigger.is_recurring:
        raise Refusal("time cannot pass in the middle of a round, or of a recurring event")
    game = context.game
    if count:
        open_lines.drop_as_time_passes(context.whole_game.at(0))
    per_week = 1 if unit == "week" else game.figures.real_days_in_a_week
    while True:
        # Stop at each week in which an event is due, so that it sees the game as it is then.
        weeks = recurring.weeks_until_due(context)
        days_gone = 0 if unit == "week" else game.campaign.counters.days
        step = min(count, max(1, weeks * per_week - days_gone)) if weeks else count
        weeks_before = game.campaign.counters.weeks
        context.meter.work += len(game.campaign.recovering)
        calendar.advance(game, *((step, 0) if unit == "week" else (0, step)))
        if game.campaign.counters.weeks > weeks_before:
            recurring.run_weekly(context)
        if not (count := count - step):
            return
        context.check_limits()


@order("truce REASON", 'truce "nightfall"', Trait.IN_CURRENT_BATTLE, topic="Game master")
def truce(game: Game, reason: str | None) -> Plan:
    """End the battle as a draw, with nobody routed."""
    battle = game.battle

    def carry_out() -> None:
        game.report(TruceCalled(reason or ""))
        field.finish(game.at(battle.number), None, "truce")

    return Plan(carry_out)


VERBS = [
    deploy,
    spares.pair,
    spares.reinforce,
    arrivals.arrive,
    truce,
    spares.reserve,
    spares.flank,
    fight_round,
    fight_round_now,
    fight,
    fight_now,
    retreat,
    surrender,
    advance,
    choose_battle,
    list_battles,
]
